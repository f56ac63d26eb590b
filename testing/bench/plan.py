# SPDX-License-Identifier: GPL-2.0
"""What is measured."""
import os
from dataclasses import dataclass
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
    sizes: str
    slots: int
    min_size: int
    octaves: int
    handover: bool = False  # one CPU allocates, and another frees

    def parameters(self, scale: int = 1) -> dict[str, int]:
        slots = self.slots * scale
        return {"slots": slots, "min_size": self.min_size, "octaves": self.octaves,
                "warm_up": 4 * slots + 4096}


LOADS = (
    Load("pair", "64", 1, 64, 0),
    Load("small", "16 to 512", 4096, 16, 5),
    Load("packet", "1K to 8K", 4096, KIB, 3),
    Load("mixed", "16 to 64K", 4096, 16, 12),
    Load("medium", "8K to 64K", 1024, 8 * KIB, 3),
    Load("large", "64K to 1M", 128, 64 * KIB, 4),
    Load("handover-small", "16 to 512", 4096, 16, 5, handover=True),
    Load("handover-mixed", "16 to 64K", 4096, 16, 12, handover=True),
)
TRACES = [ROOT / f"testing/bench/traces/{name}.txt.xz" for name in ("sqlite", "lua", "python")]

# The patterns of bound.c, and those of bound_tries.c as (size of the free chunks, arenas).
PATTERNS = {
    "shuffled": "100,000 small frees in random order, then 2 KiB",
    "one_bin": "2,048 distinct sizes in one bin",
    "many_heaps": "30,000 blocks in heaps of one page",
    "churn": "Random atomic calls from a cold pool up to its limit",
    "bursts": "Bursts of each size, which refill and flush magazines",
}
TRIES = ((512 * KIB, 1), (512 * KIB, 4), (8 * MIB, 4))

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
