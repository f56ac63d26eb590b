# SPDX-License-Identifier: GPL-2.0
"""Packs the traces and cases of a run into a folder: NAME.calls to time, NAME.all to weigh."""
import os
import re
import subprocess
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from cases import CASES, GROWTH, Case
from host import make
from plan import BUILD, LOADS, SWEEP_LOADS, SWEEP_SLOTS, Load


@dataclass
class Stage:
    folder: Path
    seed: int
    loads: list[Load]
    sweep: list[Load]
    traces: list[str]
    cases: list[Case]


def name_traces(paths: list[Path]) -> dict[str, Path]:
    """The names are distinct, and harmless in scripts and tables."""
    taken = {case.name for case in (*CASES, *GROWTH)} | {load.name for load in LOADS}
    names: dict[str, Path] = {}
    for path in paths:
        name = re.sub(r"[^\w-]", "_", path.name.split(".")[0][:40], flags=re.ASCII) or "trace"
        while name in names or name in taken:
            name += "_"
        names[name] = path
    return names


def pack(kind: str, workload: Path, packed: Path) -> None:
    with workload.open("rb") as source, packed.open("wb") as target:
        subprocess.run([BUILD / "bin/pack", kind, os.fspath(workload)], stdin=source,
                       stdout=target, check=True)


def prepare(folder: Path, seed: int, paths: list[Path], patterns: list[str] | None,
            weigh: bool) -> Stage:
    """Takes the loads, traces and cases whose names match a pattern, or with None the traces."""
    def wanted(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in patterns or ())

    traces = {name: path for name, path in name_traces(paths).items()
              if patterns is None or wanted(name)}
    if traces:
        make("pack")
    for name, path in traces.items():
        if not path.is_file():
            raise OSError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        for kind in ("calls", "all")[:1 + weigh]:
            pack(kind, path, folder / f"{name}.{kind}")
    cases = [case for case in CASES if weigh and wanted(case.name)]
    for case in cases:
        (folder / f"{case.name}.all").write_bytes(case.pack(seed))
    for case in GROWTH:
        # The last op, all zeros, frees the block.
        (folder / f"{case.name}.calls").write_bytes(case.pack(seed) + bytes(8))

    sweep = [load.with_slots(slots) for load in SWEEP_LOADS for slots in SWEEP_SLOTS
             if wanted(load.name) or wanted(load.with_slots(slots).name)]
    stage = Stage(folder, seed, [load for load in LOADS if wanted(load.name)], sweep, list(traces),
                  cases + [Case(name, name) for name in traces])
    if not stage.loads and not stage.sweep and not stage.cases:
        raise OSError(f"no load, trace or case is called {' or '.join(patterns or ())}")
    return stage
