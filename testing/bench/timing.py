# SPDX-License-Identifier: GPL-2.0
"""The parts that run on the clock, which times ptpool beside Linux's kmalloc in a process."""
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from host import call
from plan import COLD_LOADS, MAPPINGS, ROOT, Load
from stage import Stage

PERF_EVENTS = "task-clock,page-faults,cycles,instructions,branch-misses,cache-misses"

# By the name of a load or trace, the clock's arguments for it.
Jobs = dict[str, list[object]]


@cache
def build_clock() -> str:
    """Returns the program's path."""
    return subprocess.check_output([ROOT / "testing/bench/clock/build"], text=True).strip()


def load_jobs(loads: Iterable[Load]) -> Jobs:
    jobs: Jobs = {}
    for load in loads:
        if load.handover and len(os.sched_getaffinity(0)) < 2:
            print(f"bench: {load.name} is left out, as it needs two processors", file=sys.stderr)
            continue
        jobs[load.name] = ["-h", load.heap_size, load.shape, load.slots, load.min_size,
                           load.octaves]
    return jobs


@dataclass(frozen=True)
class Clock:
    stage: Stage
    zeroed: bool
    quick: bool

    def with_traces(self, loads: Iterable[Load]) -> Jobs:
        return load_jobs(loads) | {name: ["trace", self.stage.folder / f"{name}.calls"]
                                   for name in self.stage.traces}

    def command(self, *arguments: object) -> list[object]:
        return [build_clock(), *["-z"] * self.zeroed, *arguments]

    def repeat(self, section: str, jobs: Jobs, processes: int, *options: object) -> str:
        """The layout of a process moves a ratio, so each job gets several, at different times."""
        return "".join(f"{section} {name} ptpool {turn}\n"
                       for seed in range(self.stage.seed, self.stage.seed + processes)
                       for name, job in jobs.items()
                       for turn in call(self.command("-s", seed, *options, *job)).splitlines())

    def warm(self) -> str:
        processes, turns = (2, 3) if self.quick else (7, 5)
        return self.repeat("time", self.with_traces(self.stage.loads), processes, "-n", turns)

    def cold(self) -> str:
        jobs = self.with_traces(load for load in self.stage.loads if load in COLD_LOADS)
        return (self.repeat("time", jobs, 4 if self.quick else 16, "-c")
                + self.repeat("map", load_jobs(MAPPINGS), 1 if self.quick else 3))

    def sweep(self) -> str:
        return self.repeat("time", load_jobs(self.stage.sweep), 1 if self.quick else 3, "-n", 3)

    def check(self) -> str:
        return self.repeat("check", self.with_traces(self.stage.loads), 1, "-k", "-n", 1)

    def profile(self, out: Path) -> str:
        """perf uses the processor's counters where there are any, and a timer elsewhere."""
        for name, job in self.with_traces(self.stage.loads).items():
            turns = 50 if self.zeroed or name in self.stage.traces else 500
            command, data = self.command("-p", "-n", turns, *job), out / f"perf.{name}"
            call(["perf", "stat", "-e", PERF_EVENTS, "--", *command])
            call(["perf", "record", "-q", "-o", data, "--", *command])
            print(f"{name}:\n" + call(["perf", "report", "-q", "--stdio", "--percent-limit", "1",
                                       "--sort", "symbol", "-i", data]))
        return ""
