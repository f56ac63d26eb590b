# SPDX-License-Identifier: GPL-2.0
"""The chart of docs/performance.md: mapped against live bytes over time."""
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plan import MIB
from results import Results
from tables import TITLES

PANELS = ("moving-32", "smaller-sizes", "shifting-sizes", "frames", "strings", "sqlite")
LINES = {"ptpool": "#1f6fb2", "kvmalloc": "#d9480f"}


def draw_panel(axes: Axes, results: Results, case: str) -> None:
    def series(subject: str, key: str) -> tuple[list[float], list[float]]:
        rows = results.all("sample", case, subject)
        return [row["calls"] / 1000 for row in rows], [row[key] / MIB for row in rows]

    axes.fill_between(*series("ptpool", "live"), color="#d5d9de", lw=0, label="live")
    for subject, color in LINES.items():
        axes.plot(*series(subject, "mapped"), color=color, lw=1.2, label=subject)
    axes.set_title(TITLES.get(case, case), loc="left", fontsize=9.5, fontweight="bold")
    axes.margins(x=0)
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)


def draw(results: Results, path: Path) -> None:
    matplotlib.rcParams.update({"font.size": 9, "svg.hashsalt": "ptpool", "svg.fonttype": "none"})
    figure = Figure(figsize=(10, 7), layout="constrained")
    grid = figure.subplots(3, 2).flatten()
    for axes, case in zip(grid, PANELS):
        draw_panel(axes, results, case)
    grid[1].legend(frameon=False)
    figure.supxlabel("Thousands of calls", fontsize=10)
    figure.supylabel("MiB", fontsize=10)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
