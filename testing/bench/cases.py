# SPDX-License-Identifier: GPL-2.0
"""The sequences of calls whose footprint is measured, as op.h packs them."""
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from random import Random

from plan import KIB, MIB

# A slot and a size, or one of these directives and its argument.
Ops = Iterator[tuple[int, int]]
CPU, PAUSE, TRIM, ATOMIC = range(0x7ffffff0, 0x7ffffff4)


def moving_task(cpus: int, dice: Random) -> Ops:
    """On each CPU in turn, hold 16 MiB briefly and keep 1% of the blocks."""
    blocks = 8192
    kept = blocks
    for cpu in range(cpus):
        yield CPU, cpu
        brief = 0
        for _ in range(blocks):
            keep = dice.random() < 0.01
            yield kept if keep else brief, dice.randrange(64, 4032)
            kept += keep
            brief += not keep
        yield from ((slot, 0) for slot in reversed(range(brief)))


def tiny_blocks(cpus: int) -> Ops:
    for cpu in range(cpus):
        yield CPU, cpu
        yield cpu, 32


def tiny_then_large(dice: Random) -> Ops:
    yield from tiny_blocks(32)
    yield 32, MIB


def distant_cpu(dice: Random) -> Ops:
    yield from tiny_blocks(8)
    yield from ((CPU, 20), (ATOMIC, 1))
    for _ in range(50):
        yield from ((8, 64), (8, 0), (PAUSE, 100))


def churn(slots: int, steps: int, sizes: range, dice: Random) -> Ops:
    for step in range(1, steps + 1):
        slot = dice.randrange(slots)
        yield from ((slot, 0), (slot, dice.choice(sizes)))
        if step % 10_000 == 0:
            yield PAUSE, 100


def smaller_sizes(dice: Random) -> Ops:
    yield from ((slot, dice.randrange(1000, 6000)) for slot in range(15_000))
    yield from churn(15_000, 600_000, range(16, 100), dice)


def shifting_sizes(dice: Random) -> Ops:
    yield from ((slot, 64) for slot in range(10_000))
    for low, high in ((512, 4096), (32, 256), (16, 8192), (128, 1024), (16, 64)):
        yield from churn(10_000, 150_000, range(low, high), dice)


def shrink_to_fit(count: int, first: int, then: int, dice: Random) -> Ops:
    for slot in range(count):
        yield from ((slot, first), (slot, then))


def frames(dice: Random) -> Ops:
    for frame in range(60):
        yield from ((0, 2_000_000 + 20_000 * frame), (0, 0))
        yield from ((1 + 100 * frame + i, 400) for i in range(100))


def buffers(dice: Random) -> Ops:
    """A few dozen buffers of up to 1 MiB with short and long lives, as a compute graph has."""
    deaths: dict[int, int] = {}
    for step in range(600):
        for slot in [slot for slot, death in deaths.items() if death <= step]:
            del deaths[slot]
            yield slot, 0
        deaths[step] = step + int(2 ** dice.uniform(0, 8))
        yield step, int(2 ** dice.uniform(0, 10)) * KIB


def strings(dice: Random) -> Ops:
    """Append to random strings, and now and then start one afresh."""
    lengths = [0] * 2000
    for _ in range(200_000):
        slot = dice.randrange(len(lengths))
        ended = lengths[slot] and dice.random() < 0.01
        lengths[slot] = 0 if ended else lengths[slot] + dice.randrange(1, 80)
        yield slot, lengths[slot]


def growth(step: int, size: int, dice: Random) -> Ops:
    yield from ((0, now) for now in range(step, size + 1, step))


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    ops: Callable[[Random], Ops] | None = None  # None for a recorded trace
    cpus: int = 1
    limit: int = 0
    in_guest: bool = True

    def pack(self, seed: int) -> bytes:
        assert self.ops
        return array("I", chain.from_iterable(self.ops(Random(seed)))).tobytes()


GUEST_CPUS = 32
CASES = (
    *(Case(f"moving-{cpus}", f"A task moves over {cpus} CPUs", partial(moving_task, cpus), cpus,
           in_guest=cpus == GUEST_CPUS) for cpus in (24, GUEST_CPUS, 64)),
    Case("tiny-blocks", "32 bytes on each of 32 CPUs, then 1 MiB; limit 4 MiB", tiny_then_large,
         32, 4 * MIB),
    Case("distant-cpu", "32 bytes on 8 CPUs, then 50 atomic calls on another; limit 1 MiB",
         distant_cpu, 32, MIB),
    Case("smaller-sizes", "Blocks of 1 to 6 KB give way to ones under 100 bytes", smaller_sizes),
    Case("shifting-sizes", "Five ranges of sizes replace each other", shifting_sizes),
    Case("shrink-1m", "100 buffers of 1 MiB shrink to 5,000 bytes; limit 16 MiB",
         partial(shrink_to_fit, 100, MIB, 5000), limit=16 * MIB),
    Case("shrink-64k", "1,000 buffers of 64 KiB shrink to 300 bytes",
         partial(shrink_to_fit, 1000, 64 * KIB, 300)),
    Case("frames", "Ever larger frames between small survivors", frames),
    Case("buffers", "Buffers of 1 KiB to 1 MiB come and go", buffers),
    Case("strings", "2,000 strings grow", strings),
    # kvrealloc() copies the block at every step, which an emulator would take minutes for.
    Case("growth-4k", "One block grows to 12 MiB by 4 KiB", partial(growth, 4 * KIB, 12 * MIB),
         in_guest=False),
    Case("growth-64k", "One block grows to 12 MiB by 64 KiB", partial(growth, 64 * KIB, 12 * MIB)),
)
# These are timed, to show how the cost of growing a block follows its size.
GROWTH = tuple(Case(f"grow-{mib}m", f"{mib} MiB", partial(growth, 4 * KIB, mib * MIB))
               for mib in (3, 6, 12))
