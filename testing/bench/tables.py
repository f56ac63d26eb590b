# SPDX-License-Identifier: GPL-2.0
"""Markdown tables of results. One whose results are missing comes out empty."""
import plan
from plan import KIB, LOADS, MIB
from results import Results

Cell = str | float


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


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def share(results: Results, section: str, case: str, goal: float | None) -> list[Cell]:
    best = results.best_peer(section, case)
    if best is None:
        return [] if goal is None else ["", f"{goal:.0%}", ""]
    part = results.mean(section, case) / best
    if goal is None:
        return [f"{part:.1%}"]
    return [f"{part:.1%}", f"{goal:.0%}", verdict(part <= goal)]


def loads(results: Results, goals: bool = True) -> str:
    if not results.cases("load"):
        return ""
    subjects = results.subjects("load", LOADS[0].name)
    return table(
        ["Load", "Slots", "Sizes", *subjects, "Share of the best", *["Goal", ""] * goals],
        [[load.name, load.slots, load.sizes,
          *(results.mean("load", load.name, subject) for subject in subjects),
          *share(results, "load", load.name, load.goal if goals else None)] for load in LOADS])


def traces(results: Results, goals: bool = True) -> str:
    return table(
        ["Trace", "Calls", "ptpool", "kvmalloc", "Share", *["Goal", ""] * goals],
        [[case, results.one("trace", case)["steps"], results.mean("trace", case),
          results.mean("trace", case, "kvmalloc"),
          *share(results, "trace", case, plan.TRACE_GOAL if goals else None)]
         for case in results.cases("trace")])


def spread(results: Results) -> str:
    if not results.cases("load"):
        return ""
    subjects = results.subjects("load", LOADS[0].name)
    return table(["", *subjects], [
        [case, *(" / ".join(f"{n:,}" for n in results.spread(section, case, subject))
                 if subject in results.subjects(section, case) else "" for subject in subjects)]
        for section in ("load", "trace") for case in results.cases(section)])


def copying(results: Results) -> str:
    return table(["For each KiB", "memcpy", "memset"], [
        ["Cost", row["copy"] * KIB / row["bytes"], row["zero"] * KIB / row["bytes"]]
        for case in results.cases("copy") for row in results.all("copy", case)])


def tenfold(results: Results) -> str:
    rows: list[list[Cell]] = []
    for case in results.cases("tenfold"):
        usual, many = results.mean("load", case), results.mean("tenfold", case)
        rows.append([case, usual, many, f"{many / usual:.2f}", f"{plan.TENFOLD_GOAL:.2f}",
                     verdict(many / usual <= plan.TENFOLD_GOAL)])
    return table(["Load", "Usual slots", "Ten times", "Ratio", "Goal", ""], rows)


def footprint(results: Results, spans: Results) -> str:
    rows: list[list[Cell]] = []
    for case in results.cases("trace"):
        glibc, peak = spans.one("span", case, "glibc"), results.one("trace", case)["peak_mapped"]
        goal = plan.footprint_goal(glibc["span"])
        rows.append([case, glibc["peak_requested"] / KIB, glibc["span"] / KIB, peak / KIB,
                     goal / KIB, verdict(peak <= goal)])
    return table(["Trace", "Peak requested", "glibc's span", "Peak mapped", "Goal", ""], rows)


def growth(results: Results, spans: Results) -> str:
    names = {"pages": "4 KiB at a time", "doubling": "By doubling"}
    return table(["Grown to 10 MiB", "glibc's span", "Peak mapped", "Heaps mapped in all"], [
        [names[case], spans.one("span", case, "glibc")["span"] / KIB,
         row["peak_mapped"] / KIB, row["heap_maps"]]
        for case in results.cases("growth") for row in results.all("growth", case)])


def phases(results: Results) -> str:
    if not results.cases("phases"):
        return ""
    return table(
        ["Sizes", "Requested", "Mapped", "Freed, after a pause", "",
         "Mapped if phases overlap"],
        [[f"{row['min_size']:,} to {row['max_size']:,}", row["requested"] / KIB,
          row["mapped"] / KIB, row["mapped_later"] / KIB, verdict(not row["mapped_later"]),
          overlapping["mapped_later"] / KIB]
         for row, overlapping in zip(results.all("phases", "phases"),
                                     results.all("phases", "overlapping_phases"))])


def idle(*boots: Results) -> str:
    """The bytes that do not depend on the CPUs are told apart only if there are two boots."""
    weights = [boot.one("idle", "idle") for boot in boots if boot.cases("idle")]
    rows: list[list[Cell]] = [
        [f"A pool, with {row['cpus']} possible CPU{'s' * (row['cpus'] > 1)}", row["mapped"],
         row["bytes"], "", ""] for row in weights]
    if len(weights) == 2:
        few, many = weights
        each = (many["bytes"] - few["bytes"]) / (many["cpus"] - few["cpus"])
        rows.append(["Each CPU", "", each, plan.IDLE_GOAL,
                     verdict(each < plan.IDLE_GOAL and not few["mapped"] + many["mapped"])])
    return table(["", "Heaps", "Other bytes", "Goal", ""], rows)


def bound(results: Results, goals: bool = True) -> str:
    patterns = [(plan.PATTERNS[case], results.one("bound", case))
                for case in results.cases("bound")]
    for case in results.cases("tries"):
        size, arenas = map(int, case.split("x"))
        patterns.append((f"Deepest tries of {size / MIB:g} MiB chunks, in {arenas} "
                         f"arena{'s' * (arenas > 1)}", results.one("tries", case)))
    rows: list[list[Cell]] = []
    for name, row in patterns:
        worst = [row["alloc"], row["aligned"], row["free"]]
        judged: list[Cell] = [plan.BOUND_GOAL, verdict(max(worst) <= plan.BOUND_GOAL)]
        rows.append([name, *worst, *judged * goals])
    return table(["Pattern", "Alloc", "Aligned alloc", "Free", *["Goal", ""] * goals], rows)


def throughput(results: Results) -> str:
    rows: list[list[Cell]] = []
    for case in results.cases("one"):
        for subject in results.subjects("one", case):
            one, two, handover = (1000 / results.fastest(section, case, subject)
                                  for section in ("one", "two", "handover"))
            rows.append([case, subject, *(f"{n:.2f}" for n in (one, two, two / one, handover))])
    return table(["Load", "Allocator", "One CPU", "Two CPUs", "Ratio", "Producer and consumer"],
                 rows)


def ioctls(clocks: dict[str, Results]) -> str:
    rows: list[list[Cell]] = []
    for unit, results in clocks.items():
        if results.cases("ioctl"):
            single, batch = results.fastest("ioctl", "single"), results.fastest("ioctl", "batch")
            rows.append([unit, single, batch, f"{single / batch:.1f}", plan.BATCH_GOAL,
                         verdict(single / batch >= plan.BATCH_GOAL)])
    return table(["For each operation", "Single", "In a batch", "Ratio", "Goal", ""], rows)


def native(results: Results) -> str:
    rows: list[list[Cell]] = []
    for section in ("native-load", "native-trace"):
        for case in results.cases(section):
            times = [results.fastest(section, case, subject)
                     for subject in ("ptpool", "glibc-no-tcache", "glibc", "mimalloc", "empty")]
            rows.append([case, *(f"{ns:.1f}" for ns in times), f"{times[0] / times[1]:.2f}",
                         verdict(times[0] <= times[1])])
    return table(["", "ptpool", "glibc, no tcache", "glibc", "mimalloc", "Empty loop",
                  "ptpool / no tcache", "Goal: 1"], rows)
