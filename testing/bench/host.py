# SPDX-License-Identifier: GPL-2.0
"""The measurements in userspace, on the module's code as native/ compiles it."""
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from plan import BUILD, ROOT
from stage import Stage

# A pool keeps its heaps while it is timed, so the others may keep theirs.
KEEP_MEMORY = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x7fffffffffff"
NO_TCACHE = "glibc.malloc.tcache_count=0"
TURNS = 25
TURN_MS = 25
PROFILE_MS = 2000
EVENTS = "task-clock,page-faults,cycles,instructions,branch-misses,cache-misses"


@dataclass(frozen=True)
class Subject:
    label: str
    name: str  # as speed.c knows it
    programs: Path = BUILD / "bin"
    environment: dict[str, str] = field(default_factory=dict)


EMPTY = Subject("empty", "empty")
PTPOOL = Subject("ptpool", "ptpool")
PEERS = [
    Subject("glibc", "libc.so", environment={"GLIBC_TUNABLES": KEEP_MEMORY}),
    Subject("mimalloc", "libmimalloc",
            environment={"LD_PRELOAD": "libmimalloc.so", "MIMALLOC_PURGE_DELAY": "-1"}),
]


def make(*targets: str, tree: Path = ROOT, programs: Path = BUILD / "bin") -> None:
    subprocess.run(["make", "-s", f"-j{os.cpu_count()}", "-C", ROOT / "testing/bench/native",
                    f"TREE={tree}", f"BUILD={programs}", *targets], check=True)


def git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", ROOT, *arguments])


def build_commit(revision: str) -> Subject:
    """Today's benchmark programs, linked with the module of an earlier commit."""
    commit = git("rev-parse", "--short", "--verify", "--end-of-options",
                 f"{revision}^{{commit}}").decode().strip()
    tree = BUILD / "commits" / commit
    if not (tree / "native").exists():
        # The first native/ also fits the commits before it.
        stubs = commit if git("ls-tree", commit, "native") else \
            git("log", "--format=%h", "--", "native").split()[-1].decode()
        tree.mkdir(parents=True, exist_ok=True)
        for source, folder in ((commit, "module"), (stubs, "native")):
            subprocess.run(["tar", "-xC", tree], input=git("archive", source, folder), check=True)
    make("speed", "footprint", tree=tree, programs=tree / "bin")
    return Subject(f"@{commit}", "ptpool", tree / "bin")


def call(command: list[object], environment: dict[str, str] | None = None) -> str:
    return subprocess.check_output([*map(str, command)], text=True,
                                   env={"PATH": os.environ["PATH"], **(environment or {})})


def jobs(stage: Stage) -> Iterator[tuple[str, str, list[object]]]:
    for load in stage.loads:
        yield "load", load.name, ["handover" if load.handover else "load",
                                  *load.parameters().values(), stage.seed]
    for name in stage.traces:
        yield "trace", name, ["trace", stage.folder / f"{name}.calls"]


def speed(subject: Subject, zeroed: bool, ms: int, job: list[object]) -> list[object]:
    return [subject.programs / "speed", subject.name, int(zeroed), ms, *job]


def time_subjects(stage: Stage, subjects: list[Subject], zeroed: bool) -> str:
    """The subjects take turns, so that a busy spell of the machine hits them all."""
    alone = len(os.sched_getaffinity(0)) < 2
    if alone:
        print("bench: one processor cannot time a handover", file=sys.stderr)
    return "".join(
        f"{section} {case} {subject.label} "
        + call(speed(subject, zeroed, TURN_MS, job), subject.environment)
        for _ in range(TURNS)
        for section, case, job in jobs(stage) if not (alone and job[0] == "handover")
        for subject in (*subjects, EMPTY))


def count_instructions(stage: Stage, subjects: list[Subject], zeroed: bool, out: Path) -> str:
    """Keeps callgrind's profiles in out: the warm-up or cold pass in *.1, the rest in *.2."""
    lines = []
    for section, case, job in jobs(stage):
        for subject in (*subjects, EMPTY):
            profile = out / f"callgrind.{case}.{subject.label}"
            result = call(["valgrind", "-q", "--tool=callgrind", "--dump-instr=yes",
                           f"--callgrind-out-file={profile}", *speed(subject, zeroed, 0, job)],
                          subject.environment)
            cold, total = (re.findall(r"^totals: (\d+)", Path(f"{profile}.{dump}").read_text(),
                                      re.MULTILINE)[0] for dump in (1, 2))
            lines.append(f"{section} {case} {subject.label} {result.split()[0]} total={total} "
                         f"cold={cold}\n")
    return "".join(lines)


def profile(stage: Stage, zeroed: bool, out: Path) -> str:
    """perf uses the processor's counters where there are any, and a timer elsewhere."""
    for _, case, job in jobs(stage):
        command, data = speed(PTPOOL, zeroed, PROFILE_MS, job), out / f"perf.{case}"
        call(["perf", "stat", "-e", EVENTS, "--", *command])
        call(["perf", "record", "-q", "-o", data, "--", *command])
        print(f"{case}:\n" + call(["perf", "report", "-q", "--stdio", "--percent-limit", "1",
                                   "--sort", "symbol", "-i", data]))
    return ""


def weigh(stage: Stage, subjects: list[Subject]) -> str:
    lines = []
    for case in stage.cases:
        packed = stage.folder / f"{case.name}.all"
        lines.append(f"footprint {case.name} glibc "
                     + call([BUILD / "bin/span", packed], {"GLIBC_TUNABLES": NO_TCACHE}))
        runs = [(subject.label, subject, 0) for subject in subjects]
        for label, subject, arenas in runs + [("one-arena", PTPOOL, 1)] * (case.cpus > 1):
            # A recorded trace may name CPUs.
            cpus = case.cpus if case.ops else 64
            lines.append(f"footprint {case.name} {label} " + call(
                [subject.programs / "footprint", packed, cpus, arenas, case.limit]))
    return "".join(lines)
