"""The README's chart of accuracy against time a query."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

# The background is clear, and each colour stands out from both white and near-black.
GREY, BLUE = "#737c87", "#2f81f7"
STYLE = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"], GREY),
    **dict.fromkeys(["xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right"], False),
    "font.size": 11,
    "svg.hashsalt": "the same figures give the same file",
}


class Point(NamedTuple):
    name: str
    microseconds: float
    accuracy: float


def draw(points: Sequence[Point], path: Path) -> None:
    """The first point is ours."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(7.5, 3.8), layout="constrained")
        axes = figure.add_subplot(xscale="log")
        for point in points:
            colour, weight = (BLUE, "bold") if point is points[0] else (GREY, "normal")
            place = point.microseconds, point.accuracy
            axes.scatter(*place, s=70, color=colour, zorder=3)
            label = f"{point.name}\n{point.accuracy:.1%}, {point.microseconds:,.1f} µs"
            below = {"xytext": (0, -10), "textcoords": "offset points", "ha": "center", "va": "top"}
            axes.annotate(label, place, color=colour, weight=weight, **below)
        times, accuracies = [it.microseconds for it in points], [it.accuracy for it in points]
        axes.set_xlim(min(times) / 4, max(times) * 4)
        axes.set_ylim(min(accuracies) - 0.015, max(accuracies) + 0.006)
        axes.set_xlabel("Microseconds from text to answer, on one core (log scale)")
        axes.set_ylabel("clinc150 test accuracy")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.locator_params(axis="y", steps=[1, 2, 10], nbins=6)
        axes.grid(alpha=0.2)
        figure.savefig(path, format="svg", transparent=True, metadata={"Date": None})
