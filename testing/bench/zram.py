# SPDX-License-Identifier: GPL-2.0
"""zram on a pool, beside the kernel's own zram on zsmalloc. testing/zram has the jobs."""
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from plan import KIB, ROOT
from results import Results
from tables import Cell, table


@dataclass(frozen=True)
class Boot:
    name: str  # the section of its results
    job: str  # the arguments of testing/zram/bench.sh
    memory: int
    append: str = ""


DISK = Boot("disk", "disk", 512)
UNZEROED = Boot("unzeroed", "disk", 512, "init_on_alloc=0")
SWAP = Boot("swap", "swap 1", 256)
MOVABLE = Boot("movable", "swap 1", 384, "kernelcore=160M")
BOOTS = (MOVABLE, SWAP, DISK, UNZEROED)
# The stock module that each subject needs, and the command that loads the rest.
SUBJECTS = {"zsmalloc": ("zram", "true"), "ptpool": ("lz4hc_compress", "insmod ptpool_zram.ko")}
SIZES = {"fill": "after the fill", "overwrite": "after random overwrites",
         "half": "with half discarded, compacted", "tenth": "with a tenth left, compacted"}
COSTS = ((DISK, "fill", "write a page"), (UNZEROED, "fill", "write it with `init_on_alloc=0`"),
         (DISK, "read", "read a page"), (DISK, "half", "compact, with half discarded"))


def measure(out: Path) -> str:
    """The guests count instructions, so running at the same time does not disturb them."""
    folder = subprocess.check_output([ROOT / "testing/zram/stage"], text=True).rstrip("\n")

    def run(boot: Boot, subject: str) -> str:
        module, load = SUBJECTS[subject]
        return subprocess.check_output(
            [str(ROOT / "testing/guest/run"), "--kernel", "newest", "--icount",
             "--memory", str(boot.memory), "--append", boot.append, "--modprobe", module,
             "--copy", f"{folder}/.", "--timeout", "3600",
             "--log", str(out / f"zram-{boot.name}-{subject}.log")],
            input=f"{load} && sh bench.sh {boot.name} {subject} {boot.job}\n", text=True)

    with ThreadPoolExecutor(len(BOOTS) * len(SUBJECTS)) as guests:
        runs = [guests.submit(run, boot, subject) for boot, subject in product(BOOTS, SUBJECTS)]
    return "".join(each.result() for each in runs)


def disk_table(results: Results) -> str:
    if not results.cases(DISK.name):
        return ""
    rows: list[list[Cell]] = [
        [f"KiB {title}", results.one(DISK.name, case)["compressed"] / KIB,
         *(results.one(DISK.name, case, subject)["used"] / KIB for subject in SUBJECTS)]
        for case, title in SIZES.items()]
    rows += [[f"Instructions to {title}", "",
              *(results.fastest(boot.name, case, subject) for subject in SUBJECTS)]
             for boot, case, title in COSTS]
    return table(["", "Compressed data", *SUBJECTS], rows)


def swap_table(results: Results) -> str:
    def row(boot: Boot, subject: str) -> list[Cell]:
        done = results.all(boot.name, "swap", subject)
        cells: list[Cell] = [f"`{boot.append}`" if boot.append else "Default", subject,
                             f"{len(done)} of {len(results.all(boot.name, 'tried', subject))}"]
        if not done:
            return [*cells, "", ""]
        used, compressed = (sum(job[key] for job in done) for key in ("used", "compressed"))
        return [*cells, f"{used / compressed:.2f}",
                results.typical(boot.name, "swap", subject, "total")]

    return table(
        ["Boot", "Allocator", "Jobs that finish", "Memory over data", "Instructions for a page"],
        [row(boot, subject) for boot in (SWAP, MOVABLE) for subject in results.subjects(boot.name)])
