"""The figures, as SVG on their own white ground, which reads the same on light and dark pages."""

import io
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cot_ablation.ablation.settings import PAPER_ABLATIONS, label
from cot_ablation.analysis.depth import depth_scores, depth_settings
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.wording import points
from cot_ablation.report.formats import metric_label

T = TypeVar("T")

_BLUE, _ORANGE, _GREY = "#0072b2", "#d55e00", "#767676"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "cot-ablation",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def draw_figures(experiments: list[Experiment]) -> dict[str, bytes]:
    """By file name. A figure with nothing to show is left out."""
    compared = [experiment for experiment in experiments if experiment.comparisons]
    deep = [experiment for experiment in experiments if depth_settings(experiment)]
    rivals: dict[tuple[str, str], list[Experiment]] = {}
    for experiment in compared:
        if experiment.cells.keys() & set(PAPER_ABLATIONS):
            rivals.setdefault((experiment.dataset, experiment.any_cell.scoring), []).append(experiment)
    groups = [group for group in rivals.values() if len(group) > 1]
    figures = {}
    with matplotlib.rc_context(_STYLE):
        if compared:
            rows = max(len(experiment.answer_comparisons) for experiment in compared)
            ends = [
                100 * end for b in compared for found in b.answer_comparisons for end in found.difference.interval()
            ]
            forest = partial(_forest, limits=(min(*ends, 0) - 3, max(*ends, 0) + 3))
            figures["differences.svg"] = _panels(compared, forest, left=2.85, width=2.6, height=0.22 * rows + 0.1)
        if deep:
            figures["depth.svg"] = _panels(deep, _by_depth, left=0.7, width=4.2, height=1.7)
        if groups:
            margin = 0.3 + 0.075 * max(len(experiment.model) for group in groups for experiment in group)
            figures["models.svg"] = _panels(groups, _losses, left=margin, width=3.4, height=0.3 * max(map(len, groups)))
    return figures


def _panels(
    subjects: Sequence[T], draw: Callable[[Axes, T], None], *, left: float, width: float, height: float
) -> bytes:
    """A grid laid out in inches. Matplotlib's own layout engines would draw everything twice."""
    columns = min(len(subjects), 2)
    rows, top, bottom, right = math.ceil(len(subjects) / columns), 0.5, 0.6, 0.35
    across, down = left + width + right, top + height + bottom
    figure = Figure(figsize=(columns * across, rows * down), facecolor="white")
    for index, subject in enumerate(subjects):
        row, column = divmod(index, columns)
        corner = ((column + left / across) / columns, (rows - row - 1 + bottom / down) / rows)
        draw(figure.add_axes((*corner, width / across / columns, height / down / rows)), subject)
    output = io.BytesIO()
    figure.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    return output.getvalue()


def _title(experiment: Experiment) -> str:
    return f"{experiment.model}\n{experiment.dataset}, {experiment.any_cell.scoring} scoring"


def _forest(axes: Axes, experiment: Experiment, limits: tuple[float, float]) -> None:
    found = experiment.answer_comparisons
    low, high = 100 * np.array([comparison.difference.interval() for comparison in found]).T
    colours = [_GREY if bottom <= 0 <= top else _BLUE for bottom, top in zip(low, high, strict=True)]
    axes.axvline(0, color="black", linewidth=0.8)
    axes.hlines(range(len(found)), low, high, colors=colours, linewidth=2)
    axes.scatter([100 * comparison.difference.value for comparison in found], range(len(found)), 22, colours)
    axes.set_yticks(range(len(found)), [label(comparison.setting) for comparison in found])
    axes.set(xlim=limits, ylim=(len(found) - 0.4, -0.6), title=_title(experiment))
    axes.set_xlabel(f"{metric_label(experiment.answer_metric)} minus CoT's, in points")
    axes.locator_params("x", nbins=5)


def _by_depth(axes: Axes, experiment: Experiment) -> None:
    for setting, colour, marker in zip(depth_settings(experiment), (_BLUE, _ORANGE), "os", strict=False):
        scores = depth_scores(experiment, setting, experiment.inter_metric)
        axes.plot(
            list(scores), 100 * np.array(list(scores.values())), color=colour, marker=marker, label=label(setting)
        )
    ticks = list(scores)[:: math.ceil(len(scores) / 10) or 1]
    axes.set_xticks(
        ticks, [f"{depth} ({experiment.any_cell.items.depths.count(depth)})" for depth in ticks], fontsize=8
    )
    axes.set(ylim=(0, 120), yticks=(0, 50, 100), title=_title(experiment), ylabel=metric_label(experiment.inter_metric))
    axes.set_xlabel("Reasoning depth (items)")
    axes.legend(frameon=False, loc="upper center", ncols=2, fontsize=8, borderaxespad=0)


def _losses(axes: Axes, experiments: list[Experiment]) -> None:
    settings = [name for name in PAPER_ABLATIONS if any(name in experiment.cells for experiment in experiments)]
    changes = [
        {found.setting: found.difference.value for found in experiment.answer_comparisons} for experiment in experiments
    ]
    grid = np.array([[change.get(name, np.nan) for name in settings] for change in changes])
    axes.pcolormesh(grid, cmap="RdBu", vmin=-0.7, vmax=0.7, edgecolors="white")
    for (row, column), value in np.ndenumerate(grid):
        text = "" if np.isnan(value) else points(value)
        axes.text(
            column + 0.5, row + 0.5, text, ha="center", va="center", color="white" if abs(value) > 0.42 else "black"
        )
    axes.set_xticks(np.arange(len(settings)) + 0.5, [label(name)[0] for name in settings], fontsize=11)
    axes.set_yticks(np.arange(len(experiments)) + 0.5, [experiment.model for experiment in experiments])
    axes.set(ylim=(len(experiments), 0), title=f"{experiments[0].dataset}, {experiments[0].any_cell.scoring} scoring")
    axes.set_xlabel(f"{metric_label(experiments[0].answer_metric)} minus CoT's, in points")
