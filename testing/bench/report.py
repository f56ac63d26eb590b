# SPDX-License-Identifier: GPL-2.0
"""Raw results as text for the terminal, and as the tables of docs/performance.md."""
import re
from collections import defaultdict
from pathlib import Path

import tables
from plan import ROOT
from results import Results

PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"

# By the name of its marker in the page: a title and a table.
Report = dict[str, tuple[str, str]]


def read_parts(directory: Path) -> defaultdict[str, Results]:
    return defaultdict(Results, {path.stem: Results(path.read_text())
                                 for path in directory.glob("*.results")})


def compose(directory: Path) -> Report:
    parts = read_parts(directory)
    spans, zeroed = parts["spans"], parts["zeroed"]
    emulated = "hardware" not in parts
    if emulated:
        unit = "Instructions"
        main = parts["quick" if "quick" in parts else "count"]
        bound, threads = parts["bound"], parts["threads"]
        idle = tables.idle(main, bound)
        clocks = {unit: main, "Nanoseconds under emulation": threads}
    else:
        unit = "Nanoseconds"
        main = bound = threads = parts["hardware"]
        idle = tables.idle(main)
        clocks = {unit: main}
    machine = (directory / "machine.txt").read_text().splitlines()

    return {
        "machine": ("Measured on", tables.table(["", ""], [[*line.split("\t")]
                                                           for line in machine])),
        "loads": (f"{unit} for a free and an allocation", tables.loads(main, emulated)),
        "traces": (f"{unit} for a call of a trace", tables.traces(main, emulated)),
        "spread": (f"{unit}: median / 99.9th percentile / worst", tables.spread(main)),
        "copying": (f"{unit} for copying and zeroing", tables.copying(main)),
        "tenfold": (f"{unit} with ten times the live blocks", tables.tenfold(main)),
        "zeroed-loads": ("Loads with init_on_alloc=1", tables.loads(zeroed, False)),
        "zeroed-traces": ("Traces with init_on_alloc=1", tables.traces(zeroed, False)),
        "bound": (f"{unit} of the worst atomic call", tables.bound(bound, emulated)),
        "footprint": ("Footprint in KiB", tables.footprint(main, spans)),
        "growth": ("One block grown by realloc, in KiB", tables.growth(main, spans)),
        "phases": ("A shifting mix of sizes, in KiB", tables.phases(main)),
        "idle": ("An idle pool", idle),
        "throughput": ("Millions of steps a second", tables.throughput(threads)),
        "ioctls": ("Single ioctls and batches", tables.ioctls(clocks)),
        "native": ("Nanoseconds in userspace", tables.native(parts["native"])),
    }


def as_text(report: Report) -> str:
    return "\n".join(f"{title}\n\n{table}" for title, table in report.values() if table)


def update_docs(directory: Path) -> None:
    # Nothing else needs matplotlib.
    import chart

    page = PAGE.read_text()
    for name, (title, table) in compose(directory).items():
        if not table:
            raise OSError(f"{directory} has no results for '{title}'; run every part first")
        start, end = f"<!-- bench: {name} -->\n", "<!-- end -->"
        page, found = re.subn(f"{start}.*?{end}", lambda _: f"{start}\n{table}\n{end}", page,
                              flags=re.DOTALL)
        if found != 1:
            raise OSError(f"{PAGE} must have one '{start.strip()}' and its '{end}'")
    chart.draw(read_parts(directory)["count"], CHART)
    PAGE.write_text(page)
