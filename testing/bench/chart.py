# SPDX-License-Identifier: GPL-2.0
"""The charts of docs/performance.md."""
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plan import MIB, SWEEP_LOADS, SWEEP_SLOTS, Load
from results import Results
from tables import TITLES

PANELS = ("moving-32", "smaller-sizes", "shifting-sizes", "frames", "strings", "sqlite")
LINES = {"ptpool": "#1f6fb2", "kvmalloc": "#d9480f"}


def new_figure(height: float) -> Figure:
    matplotlib.rcParams.update({"font.size": 9, "svg.hashsalt": "ptpool", "svg.fonttype": "none",
                                "axes.spines.top": False, "axes.spines.right": False,
                                "axes.titlelocation": "left", "axes.titlesize": 9.5,
                                "axes.titleweight": "bold", "figure.labelsize": 10})
    return Figure(figsize=(10, height), layout="constrained")


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_footprint_panel(axes: Axes, results: Results, case: str) -> None:
    """A sample has the highest values since the one before, so no peak falls between two."""
    def series(subject: str, key: str) -> tuple[list[float], list[float]]:
        rows = results.all("sample", case, subject)
        return [row["calls"] / 1000 for row in rows], [row[key] / MIB for row in rows]

    axes.fill_between(*series("ptpool", "high_live"), color="#d5d9de", lw=0, label="live")
    for subject, color in LINES.items():
        axes.plot(*series(subject, "high_mapped"), color=color, lw=1.2, label=subject)
    axes.set_title(TITLES.get(case, case))
    axes.margins(x=0)
    axes.set_ylim(bottom=0)


def draw_footprint(results: Results, path: Path) -> None:
    figure = new_figure(7)
    grid = figure.subplots(3, 2).flatten()
    for axes, case in zip(grid, PANELS):
        draw_footprint_panel(axes, results, case)
    grid[1].legend(frameon=False)
    figure.supxlabel("Thousands of calls")
    figure.supylabel("MiB")
    save(figure, path)


def draw_sweep_panel(axes: Axes, results: Results, load: Load) -> None:
    lower, middle, upper = zip(*(results.ratios(load.with_slots(slots).name)
                                 for slots in SWEEP_SLOTS))
    axes.axhline(1, color=LINES["kvmalloc"], lw=1.2, label="kmalloc")
    axes.plot(SWEEP_SLOTS, middle, color=LINES["ptpool"], lw=1.2, marker=".", label="ptpool")
    axes.fill_between(SWEEP_SLOTS, lower, upper, color=LINES["ptpool"], alpha=0.2, lw=0,
                      label="its quartiles")
    axes.set_title(f"{load.name}: {load.min_size:,} to {load.min_size << load.octaves:,} bytes")
    axes.set_xscale("log", base=2)
    axes.set_xticks(SWEEP_SLOTS[::4], [f"{slots:,}" for slots in SWEEP_SLOTS[::4]])


def draw_sweep(results: Results, path: Path) -> None:
    figure = new_figure(3.4)
    grid = figure.subplots(1, len(SWEEP_LOADS), sharey=True)
    for axes, load in zip(grid, SWEEP_LOADS):
        draw_sweep_panel(axes, results, load)
    grid[0].set_ylim(bottom=0)
    grid[0].legend(frameon=False)
    figure.supxlabel("Live blocks")
    figure.supylabel("Time over kmalloc's")
    save(figure, path)
