# SPDX-License-Identifier: GPL-2.0
"""Raw results as text for the terminal, and as the tables of docs/performance.md."""
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import tables
import zram
from plan import ROOT
from results import Results

PAGE = ROOT / "docs/performance.md"
SWEEP_CHART = "![ptpool's time over kmalloc's, from 1 to 65,536 live blocks](sweep.svg)\n"


@dataclass(frozen=True)
class Section:
    title: str
    table: str
    needs: tuple[str, ...] = ()  # the page keeps its table unless all these parts have run


# By the name of its marker in the page.
Report = dict[str, Section]


def read_parts(directory: Path) -> defaultdict[str, Results]:
    return defaultdict(Results, {path.stem: Results(path.read_text())
                                 for path in directory.glob("*.results")})


def facts(path: Path) -> str:
    return tables.table(["", ""], [[*line.split("\t")] for line in path.read_text().splitlines()])


def clock_sections(parts: defaultdict[str, Results]) -> Report:
    report: Report = {}
    for suffix, boot in (("", "init_on_alloc=0"), ("-zeroed", "init_on_alloc=1")):
        warm, cold = parts[f"clock{suffix}"], parts[f"cold{suffix}"]
        report |= {
            f"clock{suffix}": Section(f"Nanoseconds for a step, with {boot}", tables.clock(warm)),
            f"cold{suffix}": Section(f"Nanoseconds for a call of a cold pass, with {boot}",
                                     tables.cold(cold)),
            f"mapping{suffix}": Section(f"Nanoseconds to get and free an area, with {boot}",
                                        tables.mapping(cold)),
        }
    return report | {
        "sweep": Section("Time over kmalloc's, with its quartiles", tables.sweep(parts["sweep"])),
        "check": Section("Every block kept its data", tables.checked(
            {"init_on_alloc=0": parts["check"], "init_on_alloc=1": parts["check-zeroed"]})),
    }


def kernel_sections(parts: defaultdict[str, Results]) -> Report:
    counted = "timed" not in parts
    if counted:
        unit = "Instructions"
        main, zeroed = parts["count"], parts["count-zeroed"]
        bound, threads = parts["bound"], parts["threads"]
        idle = tables.idle(main, bound)
        clocks = {unit: main, "Nanoseconds under emulation": threads}
    else:
        unit = "Nanoseconds"
        main = bound = threads = parts["timed"]
        zeroed = parts["timed-zeroed"]
        idle = tables.idle(main)
        clocks = {unit: main}
    return {
        "count": Section(f"{unit} in the kernel", tables.speeds(main, counted)),
        "count-zeroed": Section(f"{unit} in the kernel, with init_on_alloc=1",
                                tables.speeds(zeroed, counted)),
        "spread": Section(f"{unit}: median / 99.9th percentile / worst", tables.spread(main)),
        "copying": Section(f"{unit} for copying and zeroing", tables.copying(main)),
        "growth": Section(f"Thousands of {unit.lower()} to grow one block by 4 KiB at a time",
                          tables.growth(main, zeroed), ("count",)),
        "bound": Section(f"{unit} of the worst atomic call", tables.bound(bound)),
        "mistakes": Section(f"{unit} of a call that meets a mistake", tables.mistakes(bound)),
        "latency": Section(f"{unit} with interrupts off", tables.latency(bound)),
        "holes": Section(f"{unit} of an aligned call among holes", tables.holes(bound)),
        "footprint": Section("Footprint in the kernel, in KiB: peak / end",
                             tables.footprint(parts["footprint"])),
        "cgroup": Section("A pool in a cgroup at its limit, in KiB",
                          tables.cgroup(parts["footprint"])),
        "idle": Section("An idle pool", idle, ("count", "bound")),
        "throughput": Section("Millions of steps a second", tables.throughput(threads)),
        "ioctls": Section("Single ioctls and batches", tables.ioctls(clocks), ("count", "threads")),
    }


def compose(directory: Path) -> Report:
    parts = read_parts(directory)
    return {
        "machine": Section("Measured on", facts(directory / "machine.txt"), ("clock",)),
        "guest": Section("The guest", facts(directory / "guest.txt")),
        **clock_sections(parts),
        **kernel_sections(parts),
        "span": Section("Footprint in the simulator, in KiB: peak / end",
                        tables.footprint(parts["span"])),
        "zram-disk": Section("zram as a disk", zram.disk_table(parts["zram"])),
        "zram-swap": Section("zram as swap", zram.swap_table(parts["zram"])),
    }


def as_text(report: Report) -> str:
    return "\n".join(f"{section.title}\n\n{section.table}"
                     for section in report.values() if section.table)


def update_docs(directory: Path) -> None:
    """Rewrites the tables and charts of the parts that have results."""
    # Nothing else needs matplotlib.
    import chart

    parts = read_parts(directory)
    texts = {name: section.table for name, section in compose(directory).items()
             if section.table and all(part in parts for part in section.needs)}
    if "footprint" in parts:
        chart.draw_footprint(parts["footprint"], PAGE.with_suffix(".svg"))
    if "sweep" in parts:
        chart.draw_sweep(parts["sweep"], PAGE.with_name("sweep.svg"))
        texts["sweep"] = SWEEP_CHART

    def fill(marker: re.Match[str]) -> str:
        name = marker[1]
        return f"<!-- bench: {name} -->\n\n{texts[name]}\n<!-- end -->" if name in texts \
            else marker[0]

    PAGE.write_text(re.sub(r"<!-- bench: (\S+) -->\n.*?<!-- end -->", fill, PAGE.read_text(),
                           flags=re.DOTALL))
