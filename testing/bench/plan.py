# SPDX-License-Identifier: GPL-2.0
"""What is measured, and the goals."""
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/bench"
KIB = 1024
MIB = 1024 * KIB


@dataclass(frozen=True)
class Load:
    name: str
    sizes: str
    slots: int
    min_size: int
    octaves: int
    goal: float  # as a share of the best peer

    def parameters(self, scale: int = 1) -> dict[str, int]:
        slots = self.slots * scale
        return {"slots": slots, "min_size": self.min_size, "octaves": self.octaves,
                "warm_up": 4 * slots + 4000}


LOADS = (
    Load("pair", "64", 1, 64, 0, 0.30),
    Load("small", "16 to 512", 4096, 16, 5, 0.30),
    Load("mixed", "16 to 64K", 4096, 16, 12, 0.35),
    Load("medium", "8K to 64K", 1024, 8 * KIB, 3, 0.45),
    Load("large", "64K to 1M", 128, 64 * KIB, 4, 0.15),
)
KERNEL_PEERS = ("kmalloc", "kvmalloc", "gen_pool")
TRACES = [ROOT / f"testing/bench/traces/{name}.txt.xz" for name in ("sqlite", "lua", "python")]

# One block's way to 10 MiB.
GROWTH = {
    "pages": range(4 * KIB, 10 * MIB + 1, 4 * KIB),
    "doubling": [10 * MIB >> shift for shift in range(16, -1, -1)],
}

# The patterns of bound.c, and those of bound_tries.c as (size of the free chunks, arenas).
PATTERNS = {
    "shuffled": "100,000 small frees in random order, then 2 KiB",
    "one_bin": "2,048 distinct sizes in one bin",
    "many_heaps": "30,000 blocks in heaps of one page",
    "churn": "Random atomic calls from a cold pool up to its limit",
}
TRIES = ((512 * KIB, 1), (512 * KIB, 4), (8 * MIB, 4))

TRACE_GOAL = 0.5
TENFOLD_GOAL = 1.3
BOUND_GOAL = 20_000
BATCH_GOAL = 5
IDLE_GOAL = 4 * KIB


def footprint_goal(glibc_span: int) -> float:
    return 1.10 * glibc_span + 256 * KIB
