# SPDX-License-Identifier: GPL-2.0
"""The chart of docs/performance.md: a panel for each load and trace."""
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plan import LOADS, TRACE_GOAL
from results import Results

OURS, THEIRS, INK = "#1f6fb2", "#b4bac1", "#24292f"
COLUMNS = 3


def draw_panel(axes: Axes, results: Results, section: str, case: str, goal: float) -> None:
    subjects = results.subjects(section, case)
    means = [results.mean(section, case, subject) for subject in subjects]
    best = min(means[1:])
    # gen_pool would flatten the others, so its bar may be cut.
    longest = max(mean for mean in means if mean < 3 * max(best, means[0]))
    for row, (subject, mean) in enumerate(zip(subjects, means)):
        length = min(mean, 1.2 * longest)
        axes.barh(row, length, 0.7, color=OURS if subject == "ptpool" else THEIRS)
        if length < mean:
            axes.plot([0.9 * length, 0.94 * length], [row + 0.45, row - 0.45], "white", lw=4)
        end = max(length, goal * best) if subject == "ptpool" else length
        axes.text(end + 0.03 * longest, row, f"{mean:,.0f}", va="center")
    axes.vlines(goal * best, -0.5, 0.5, color="#d9480f", lw=2)

    axes.set_title(f"{case} {section}: {means[0] / best:.0%} of the best", loc="left",
                   fontsize=10, fontweight="bold")
    axes.set_yticks(range(len(subjects)), subjects)
    axes.set(xlim=(0, 1.6 * longest), ylim=(len(subjects) - 0.4, -0.6), xticks=[])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def draw(results: Results, path: Path) -> None:
    matplotlib.rcParams.update({"font.size": 9.5, "text.color": INK, "svg.hashsalt": "ptpool"})
    figure = Figure(figsize=(10, 5), layout="constrained")
    grid = figure.subplots(3, COLUMNS, height_ratios=[4, 4, 2]).flatten()
    for axes, load in zip(grid, LOADS):
        draw_panel(axes, results, "load", load.name, load.goal)
    for axes, case in zip(grid[2 * COLUMNS:], results.cases("trace")):
        draw_panel(axes, results, "trace", case, TRACE_GOAL)

    key = grid[len(LOADS)]
    key.axis("off")
    key.text(0, 0.5, "Loads: a free and an allocation.\nTraces: one call.\n"
             "The orange mark is the goal.\nEach panel has its own scale.", va="center",
             linespacing=1.5)
    figure.get_layout_engine().set(h_pad=0.08, w_pad=0.1)
    figure.suptitle("Mean instructions under emulation (fewer is better; not hardware times)",
                    fontsize=12)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
