# SPDX-License-Identifier: GPL-2.0
"""The work in userspace: packing traces, glibc's spans and the native timings."""
import lzma
import os
import re
import subprocess
from pathlib import Path

from plan import BUILD, GROWTH, LOADS

# The core keeps its heaps while it is timed, so the others may keep theirs.
KEEP_MEMORY = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x7fffffffffff"
NO_TCACHE = "glibc.malloc.tcache_count=0"
# For each: wallclock's name for it, and its environment.
NATIVE_SUBJECTS: dict[str, tuple[str, dict[str, str]]] = {
    "empty": ("empty", {}),
    "ptpool": ("ptpool", {}),
    "glibc-no-tcache": ("libc.so", {"GLIBC_TUNABLES": f"{KEEP_MEMORY}:{NO_TCACHE}"}),
    "glibc": ("libc.so", {"GLIBC_TUNABLES": KEEP_MEMORY}),
    "mimalloc": ("libmimalloc", {"LD_PRELOAD": "libmimalloc.so.2", "MIMALLOC_ALLOW_DECOMMIT": "0",
                                 "MIMALLOC_PAGE_RESET": "0"}),
}
NATIVE_PROCESSES = 7


def call(program: str, arguments: list[object], environment: dict[str, str]) -> str:
    return subprocess.check_output([str(BUILD / "bin" / program), *map(str, arguments)],
                                   env=environment, text=True)


def pack(label: str, workload: bytes, packed: Path) -> None:
    packed.write_bytes(subprocess.check_output([BUILD / "bin/pack", label], input=workload))


def read_workload(path: Path) -> bytes:
    data = path.read_bytes()
    try:
        return lzma.decompress(data) if data.startswith(b"\xfd7zXZ") else data
    except lzma.LZMAError as error:
        raise OSError(f"{path}: {error}") from error


def pack_traces(paths: list[Path], stage: Path) -> list[str]:
    """Returns their names, which are distinct, and harmless in scripts and tables."""
    for name, sizes in GROWTH.items():
        lines = [f"{'realloc' if i else 'alloc'} block {size}\n" for i, size in enumerate(sizes)]
        pack(name, "".join(lines).encode(), stage / f"{name}.packed")

    names = []
    for path in paths:
        name = re.sub(r"[^\w-]", "_", path.name.split(".")[0][:40], flags=re.ASCII) or "trace"
        while (stage / f"{name}.packed").exists():
            name += "_"
        pack(os.fspath(path), read_workload(path), stage / f"{name}.packed")
        names.append(name)
    return names


def measure_spans(traces: list[str], stage: Path) -> str:
    return "".join(
        f"span {name} glibc " + call("span", [stage / f"{name}.packed"],
                                     {"GLIBC_TUNABLES": NO_TCACHE})
        for name in (*traces, *GROWTH))


def time_natively(traces: list[str], stage: Path, seed: int) -> str:
    """The subjects take turns, so that a busy spell of the machine hits them all."""
    jobs: list[tuple[str, str, list[object]]] = [
        ("native-load", load.name, [*load.parameters().values(), seed]) for load in LOADS]
    jobs += [("native-trace", name, [stage / f"{name}.packed"]) for name in traces]
    return "".join(
        f"{section} {case} {subject} " + call("wallclock", [name, *arguments], environment)
        for _ in range(NATIVE_PROCESSES)
        for section, case, arguments in jobs
        for subject, (name, environment) in NATIVE_SUBJECTS.items())
