# SPDX-License-Identifier: GPL-2.0
"""Raw results as text for the terminal, and as the tables of docs/performance.md."""
import re
from collections import defaultdict
from pathlib import Path

import tables
from plan import ROOT
from results import Results

PAGE = ROOT / "docs/performance.md"

# By the name of its marker in the page: a title and a table.
Report = dict[str, tuple[str, str]]


def read_parts(directory: Path) -> defaultdict[str, Results]:
    return defaultdict(Results, {path.stem: Results(path.read_text())
                                 for path in directory.glob("*.results")})


def compose(directory: Path) -> Report:
    parts = read_parts(directory)
    counted = "timed" not in parts
    if counted:
        unit = "Instructions"
        main = parts["quick" if "quick" in parts else "count"]
        bound, threads = parts["bound"], parts["threads"]
        idle = tables.idle(main, bound)
        clocks = {unit: main, "Nanoseconds under emulation": threads}
    else:
        unit = "Nanoseconds"
        main = bound = threads = parts["timed"]
        idle = tables.idle(main)
        clocks = {unit: main}
    machine = (directory / "machine.txt").read_text().splitlines()
    zeroed = ", with init_on_alloc=1"

    def speeds(title: str, part: str, counted: bool = True) -> tuple[str, str]:
        return title, tables.speeds(parts[part], counted)

    return {
        "machine": ("Measured on", tables.table(["", ""], [[*line.split("\t")]
                                                           for line in machine])),
        "native": speeds("Nanoseconds in userspace", "native", False),
        "native-zeroed": speeds(f"Nanoseconds in userspace{zeroed}", "native-zeroed", False),
        "callgrind": speeds("Instructions in userspace", "callgrind"),
        "callgrind-zeroed": speeds(f"Instructions in userspace{zeroed}", "callgrind-zeroed"),
        "count": (f"{unit} in the kernel", tables.speeds(main, counted)),
        "zeroed": speeds(f"{unit} in the kernel{zeroed}", "zeroed"),
        "timed-zeroed": speeds(f"{unit} in the kernel{zeroed}", "timed-zeroed", False),
        "newest": speeds(f"{unit} in the newest kernel", "newest"),
        "newest-zeroed": speeds(f"{unit} in the newest kernel{zeroed}", "newest-zeroed"),
        "spread": (f"{unit}: median / 99.9th percentile / worst", tables.spread(main)),
        "copying": (f"{unit} for copying and zeroing", tables.copying(main)),
        "tenfold": (f"{unit} with ten times the live blocks", tables.tenfold(main)),
        "growth": (f"Thousands of {unit.lower()} to grow one block by 4 KiB at a time",
                   tables.growth(main, parts["zeroed" if counted else "timed-zeroed"])),
        "bound": (f"{unit} of the worst atomic call", tables.bound(bound)),
        "mistakes": (f"{unit} of a call that meets a mistake", tables.mistakes(bound)),
        "latency": (f"{unit} with interrupts off", tables.latency(bound)),
        "holes": (f"{unit} of an aligned call among holes", tables.holes(bound)),
        "span": ("Footprint in userspace, in KiB: peak / end", tables.footprint(parts["span"])),
        "footprint": ("Footprint in the kernel, in KiB: peak / end",
                      tables.footprint(parts["footprint"])),
        "cgroup": ("A pool in a cgroup at its limit, in KiB", tables.cgroup(parts["footprint"])),
        "idle": ("An idle pool", idle),
        "throughput": ("Millions of steps a second", tables.throughput(threads)),
        "ioctls": ("Single ioctls and batches", tables.ioctls(clocks)),
    }


def as_text(report: Report) -> str:
    return "\n".join(f"{title}\n\n{table}" for title, table in report.values() if table)


def update_docs(directory: Path) -> None:
    # Nothing else needs matplotlib.
    import chart

    report = compose(directory)

    def fill(marker: re.Match[str]) -> str:
        title, table = report[marker[1]]
        if not table:
            raise OSError(f"{directory} has no results for '{title}'; run every part first")
        return f"<!-- bench: {marker[1]} -->\n\n{table}\n<!-- end -->"

    page = re.sub(r"<!-- bench: (\S+) -->\n.*?<!-- end -->", fill, PAGE.read_text(),
                  flags=re.DOTALL)
    chart.draw(read_parts(directory)["footprint"], PAGE.with_suffix(".svg"))
    PAGE.write_text(page)
