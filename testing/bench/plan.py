# SPDX-License-Identifier: GPL-2.0
"""What is measured."""
import os
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IN_ROOT = "PTPOOL_IN_ROOT" in os.environ
# The host and testing/root have different compilers.
BUILD = ROOT / ("build/bench" if IN_ROOT else "build/bench-host")
KIB = 1024
MIB = 1024 * KIB


@dataclass(frozen=True)
class Load:
    name: str
    slots: int
    min_size: int
    octaves: int  # sizes stay below min_size << octaves; with 0, all are min_size
    shape: str = "random"  # one of the loops of clock/loads.c
    heap_size: int = 0

    @property
    def handover(self) -> bool:
        return self.shape.startswith("handover")

    def parameters(self) -> dict[str, int]:
        return {"slots": self.slots, "min_size": self.min_size, "octaves": self.octaves,
                "warm_up": 4 * self.slots + 4096}

    def with_slots(self, slots: int) -> "Load":
        return replace(self, name=f"{self.name}-{slots}", slots=slots)


SMALL = Load("small", 4096, 16, 5)
PACKET = Load("packet", 4096, KIB, 3)
MEDIUM = Load("medium", 1024, 8 * KIB, 3)
LARGE = Load("large", 128, 64 * KIB, 4)
TOUCH = Load("touch", 65536, 64, 5, "touch")

GUEST_LOADS = (
    Load("pair", 1, 64, 0), SMALL, PACKET, Load("mixed", 4096, 16, 12), MEDIUM, LARGE,
    Load("handover-small", 1024, 16, 5, "handover"),
    Load("handover-mixed", 1024, 16, 12, "handover"),
)
# These are for a pool with settings or calls of its own, and stay out of the geometric mean.
VARIANTS = (
    replace(TOUCH, name="touch-2M", heap_size=2 * MIB),
    Load("bulk-16", 16, 192, 0, "bulk"),
    Load("bulk-256", 256, 192, 0, "bulk"),
)
LOADS = (
    *GUEST_LOADS,
    Load("handover-read", 1024, 16, 5, "handover-read"),
    SMALL.with_slots(64), PACKET.with_slots(16), PACKET.with_slots(256), MEDIUM.with_slots(32),
    Load("constant", 1, 64, 0, "constant"),
    Load("burst", 256, 192, 0, "burst"),
    TOUCH, *VARIANTS,
)
COLD_LOADS = (SMALL, PACKET, MEDIUM, LARGE)
MAPPINGS = tuple(Load(f"{size // KIB}K", 16, size, 0, "map")
                 for size in (64 * KIB, 512 * KIB, 2 * MIB))
SWEEP_LOADS = (SMALL, PACKET, MEDIUM)
SWEEP_SLOTS = tuple(2**power for power in range(17))
TRACES = [ROOT / f"testing/bench/traces/{name}.txt.xz" for name in ("sqlite", "lua", "python")]

# The patterns of bound.c and bound_tries.c.
PATTERNS = {
    "shuffled": "100,000 small frees in random order, then 2 KiB",
    "one_bin": "2,048 distinct sizes in one bin",
    "many_heaps": "30,000 blocks in heaps of one page",
    "churn": "Random atomic calls from a cold pool up to its limit",
    "bursts": "Bursts of each size, which refill and flush the caches",
    "tries": "Small chunks merge with 2 MiB chunks in the deepest tries",
}

# The mistakes of bound_damage.c.
MISTAKES = {
    "foreign": "Free of an address outside the pool",
    "twice": "Second free of a block",
    "interior_large": "Free of a pointer 1 MiB into a block",
    "interior_small": "Free of a pointer into a small block",
    "overflow": "Calls after a one-byte overflow into a header",
    "cached_link": "Calls after a write to a cached block",
    "bin_link": "Calls after a write to a block in a bin",
}
HOLES = (2_000, 20_000, 200_000)
