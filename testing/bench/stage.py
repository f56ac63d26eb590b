# SPDX-License-Identifier: GPL-2.0
"""Packs the traces and cases of a run into a folder: NAME.calls to time, NAME.all to weigh."""
import lzma
import os
import re
import subprocess
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from cases import CASES, GROWTH, Case
from plan import BUILD, LOADS, Load


@dataclass
class Stage:
    folder: Path
    seed: int
    loads: list[Load]
    traces: list[str]
    cases: list[Case]


def read_workload(path: Path) -> bytes:
    data = path.read_bytes()
    try:
        return lzma.decompress(data) if data.startswith(b"\xfd7zXZ") else data
    except lzma.LZMAError as error:
        raise OSError(f"{path}: {error}") from error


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


def prepare(folder: Path, seed: int, paths: list[Path], patterns: list[str], weigh: bool) -> Stage:
    """Takes the loads, traces and cases whose names match one of the patterns."""
    def wanted(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    traces = {name: path for name, path in name_traces(paths).items() if wanted(name)}
    for name, path in traces.items():
        workload = read_workload(path)
        for kind in ("calls", "all")[:1 + weigh]:
            (folder / f"{name}.{kind}").write_bytes(subprocess.check_output(
                [BUILD / "bin/pack", kind, os.fspath(path)], input=workload))
    cases = [case for case in CASES if weigh and wanted(case.name)]
    for case in cases:
        (folder / f"{case.name}.all").write_bytes(case.pack(seed))
    for case in GROWTH:
        # The last op, all zeros, frees the block.
        (folder / f"{case.name}.calls").write_bytes(case.pack(seed) + bytes(8))

    stage = Stage(folder, seed, [load for load in LOADS if wanted(load.name)], list(traces),
                  cases + [Case(name, name) for name in traces])
    if not stage.loads and not stage.cases:
        raise OSError(f"no load, trace or case is called {' or '.join(patterns)}")
    return stage
