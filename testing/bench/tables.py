# SPDX-License-Identifier: GPL-2.0
"""Markdown tables of results. One whose results are missing comes out empty."""
from statistics import geometric_mean

import plan
from cases import CASES, GROWTH
from plan import KIB, MIB
from results import Results

Cell = str | float
# For each row of a table of speeds: the section, what follows the case's name, and the key.
PASSES = (("load", "", "total"), ("trace", ", warm", "total"), ("trace", ", cold", "cold"))
TITLES = {case.name: case.title for case in (*CASES, *GROWTH)}


def table(heads: list[str], rows: list[list[Cell]]) -> str:
    """After the first column, numbers are aligned right."""
    if not rows:
        return ""
    cells = [[cell if isinstance(cell, str) else f"{cell:,.0f}" for cell in row] for row in rows]
    columns: list[list[str]] = []
    for head, *column in zip(heads, *cells):
        width = max(3, len(head), *map(len, column))
        right = bool(columns) and all(cell[0].isdigit() for cell in column if cell)
        pad = str.rjust if right else str.ljust
        rule = "-" * (width - 1) + (":" if right else "-")
        columns.append([pad(head, width), rule, *(pad(cell, width) for cell in column)])
    return "".join(f"| {' | '.join(line)} |\n" for line in zip(*columns))


def nanoseconds(results: Results, section: str, case: str, *sides: str) -> list[Cell]:
    return [f"{results.median(section, case, side) / 1000:,.1f}" for side in sides]


def ratio_cells(results: Results, case: str) -> list[Cell]:
    lower, middle, upper = results.ratios(case)
    return [f"{middle:.2f}", f"{lower:.2f} - {upper:.2f}"]


def clock(results: Results) -> str:
    def row(case: str) -> list[Cell]:
        return [case, *nanoseconds(results, "time", case, "ptpool", "kmalloc", "loop"),
                *ratio_cells(results, case),
                f"{results.median('time', case, 'peak_mapped') / MIB:,.1f}"]

    variants = [load.name for load in plan.VARIANTS if load.name in results.cases("time")]
    cases = [case for case in results.cases("time") if case not in variants]
    rows = [*map(row, cases)]
    if len(cases) > 1:
        mean = geometric_mean(results.ratios(case)[1] for case in cases)
        rows.append([f"Geometric mean of {len(cases)}", "", "", "", f"{mean:.2f}", "", ""])
    return table(["", "ptpool", "kmalloc", "Loop", "Ratio", "Quartiles", "Pool MiB"],
                 [*rows, *map(row, variants)])


def cold(results: Results) -> str:
    return table(["", "ptpool", "kmalloc", "Ratio", "Quartiles", "Areas mapped"], [
        [case, *nanoseconds(results, "time", case, "ptpool", "kmalloc"),
         *ratio_cells(results, case), results.median("time", case, "mappings")]
        for case in results.cases("time")])


def mapping(results: Results) -> str:
    """In this load, vmalloc takes ptpool's side."""
    return table(["Size", "vmalloc", "kmalloc"], [
        [case, *(results.median("map", case, side) / 1000 for side in ("ptpool", "kmalloc"))]
        for case in results.cases("map")])


def sweep(results: Results) -> str:
    def cell(case: str) -> str:
        return "{} ({})".format(*ratio_cells(results, case)) if results.all("time", case) else ""

    rows = {slots: [cell(load.with_slots(slots).name) for load in plan.SWEEP_LOADS]
            for slots in plan.SWEEP_SLOTS}
    return table(["Live blocks", *(load.name for load in plan.SWEEP_LOADS)],
                 [[slots, *cells] for slots, cells in rows.items() if any(cells)])


def checked(boots: dict[str, Results]) -> str:
    return table(["", "Loads and traces"], [[title, len(results.cases("check"))]
                                            for title, results in boots.items() if results.rows])


def speeds(results: Results, counted: bool) -> str:
    """A count has the loop subtracted. A time has not, as the loop overlaps the calls."""
    subjects = results.subjects("load", "trace")
    measure = results.mean if counted else results.typical
    rows: list[list[Cell]] = []
    for section, suffix, key in PASSES:
        for case in results.cases(section):
            costs = {subject: measure(section, case, subject, key)
                     for subject in subjects + ["empty"] * (not counted)
                     if results.all(section, case, subject)}
            row: list[Cell] = [case + suffix]
            row += [f"{costs[subject]:,.{int(not counted)}f}" if subject in costs else ""
                    for subject in subjects + ["empty"] * (not counted)]
            peer = costs["kmalloc" if "kmalloc" in costs else "kvmalloc"]
            rows.append([*row, f"{costs['ptpool'] / peer:.2f}"])
    return table(["", *subjects, *["Empty loop"] * (not counted), "Over kmalloc's"], rows)


def spread(results: Results) -> str:
    subjects = results.subjects("load", "trace")
    return table(["", *subjects], [
        [case, *(" / ".join(f"{n:,}" for n in results.spread(section, case, subject))
                 if results.all(section, case, subject) else "" for subject in subjects)]
        for section in ("load", "trace") for case in results.cases(section)
        if "median" in results.one(section, case)])


def copying(results: Results) -> str:
    return table(["For each KiB", "memcpy", "memset"], [
        ["Cost", row["copy"] * KIB / row["bytes"], row["zero"] * KIB / row["bytes"]]
        for row in results.all("copy", "-")])


def growth(plain: Results, zeroed: Results) -> str:
    boots = {title: results for title, results in
             (("init_on_alloc=0", plain), ("init_on_alloc=1", zeroed)) if results.cases("growth")}
    return table(["Grown to", *boots], [
        [case.title, *(results.one("growth", case.name)["cold"] / 1000
                       for results in boots.values())] for case in GROWTH if boots])


def footprint(results: Results) -> str:
    """A subject's cell is its peak, and then what it holds at the end."""
    others = [subject for subject in results.subjects("footprint")
              if subject not in ("ptpool", "glibc")]

    def held(case: str, subject: str, mapped: tuple[str, str] = ("peak_mapped", "mapped")) -> str:
        return "".join(" / ".join(f"{row[key] / KIB:,.0f}" for key in mapped)
                       for row in results.all("footprint", case, subject))

    rows: list[list[Cell]] = []
    for case in results.cases("footprint"):
        ours = results.one("footprint", case)
        row: list[Cell] = [TITLES.get(case, case), held(case, "ptpool", ("peak_live", "live")),
                           held(case, "ptpool"), ours["failed"] or "",
                           *(held(case, subject) for subject in others)]
        for glibc in results.all("footprint", case, "glibc"):
            row += [glibc["span"] / KIB, f"{ours['peak_mapped'] / glibc['span']:,.2f}"]
        rows.append(row)
    spans = ["glibc's span", "Peak over span"] * ("glibc" in results.subjects("footprint"))
    return table(["", "Live", "ptpool", "Failed", *others, *spans], rows)


def cgroup(results: Results) -> str:
    return table(["Empty heaps before", "After", "Tasks killed"], [
        [row["before"] / KIB, row["after"] / KIB, row["killed"]]
        for row in results.all("cgroup", "-")])


def idle(*boots: Results) -> str:
    """The bytes that do not depend on the CPUs are told apart only if there are two boots."""
    weights = [row for boot in boots for row in boot.all("idle", "idle")]
    rows: list[list[Cell]] = [
        [f"A pool, with {row['cpus']} possible CPU{'s' * (row['cpus'] > 1)}", row["mapped"],
         row["bytes"]] for row in weights]
    if len(weights) == 2:
        few, many = weights
        rows.append(["Each CPU", "", (many["bytes"] - few["bytes"]) / (many["cpus"] - few["cpus"])])
    return table(["", "Heaps", "Other bytes"], rows)


def bound(results: Results) -> str:
    return table(["Pattern", "Alloc", "Aligned alloc", "Free", "Adding a heap"], [
        [plan.PATTERNS[case], row["alloc"], row["aligned"], row["free"], row["growth"] or ""]
        for case in results.cases("bound") for row in results.all("bound", case)])


def mistakes(results: Results) -> str:
    return table(["Mistake", "Worst call"], [
        [plan.MISTAKES[case], max(row["alloc"], row["free"], row["growth"])]
        for case in results.cases("mistake") for row in results.all("mistake", case)])


def latency(results: Results) -> str:
    names = {"idle": "No pool at work", "check": "ptpool_check()", "trim": "ptpool_trim()",
             "repair": "A worker repairs an arena"}
    return table(["While", "Longest delay"], [
        [title, row[key]] for row in results.all("latency", "-") for key, title in names.items()])


def holes(results: Results) -> str:
    return table(["Holes", "Median", "Mean", "Worst"], [
        [int(case), row["median"], row["mean"], row["worst"]]
        for case in results.cases("holes") for row in results.all("holes", case)])


def throughput(results: Results) -> str:
    rows: list[list[Cell]] = []
    for case in results.cases("one"):
        for subject in results.subjects("one"):
            one, two = (1000 / results.fastest(cpus, case, subject) for cpus in ("one", "two"))
            rows.append([case, subject, *(f"{n:.2f}" for n in (one, two, two / one))])
    return table(["Load", "Allocator", "One CPU", "Two CPUs", "Ratio"], rows)


def ioctls(clocks: dict[str, Results]) -> str:
    rows: list[list[Cell]] = []
    for unit, results in clocks.items():
        if results.cases("ioctl"):
            single, batch = results.fastest("ioctl", "single"), results.fastest("ioctl", "batch")
            rows.append([unit, single, batch, f"{single / batch:.1f}"])
    return table(["For each operation", "Single", "In a batch", "Ratio"], rows)
