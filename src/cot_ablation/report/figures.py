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
from cot_ablation.analysis.conclusions import Assessment
from cot_ablation.analysis.depth import depth_scores, depth_settings, items_by_depth
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.wording import points
from cot_ablation.report.formats import metric_label
from cot_ablation.report.page_names import page_path

T = TypeVar("T")

_BLUE, _ORANGE, _GREY = "#0072b2", "#d55e00", "#767676"
_EFFECT_COLOURS = {"hurts": _ORANGE, "helps": _BLUE, "none": "#00795a", "unclear": _GREY, "withheld": "#cccccc"}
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


def draw_figures(assessments: list[Assessment], *, with_all_depths: bool) -> dict[str, bytes]:
    """By file name. A figure with nothing to show is left out.

    Each page has a figure of depth to itself. Only a study's own template asks for them all in one.
    """
    compared = [each for each in assessments if each.answer_effects]
    deep = [each.experiment for each in assessments if depth_settings(each.experiment)]
    rivals: dict[tuple[str, str], list[Assessment]] = {}
    for each in compared:
        if each.answer_effects.keys() & set(PAPER_ABLATIONS):
            rivals.setdefault((each.experiment.dataset, each.experiment.any_cell.scoring), []).append(each)
    groups = [group for group in rivals.values() if len(group) > 1]
    by_depth = partial(_panels, draw=_by_depth, left=0.7, width=4.2, height=1.7)
    with matplotlib.rc_context(_STYLE):
        figures = {page_path(experiment, "depth", "svg"): by_depth([experiment]) for experiment in deep}
        if deep and with_all_depths:
            figures["depth.svg"] = by_depth(deep)
        if compared:
            figures["differences.svg"] = _forests(compared)
        if groups:
            margin = 0.3 + 0.075 * max(len(each.experiment.model) for group in groups for each in group)
            figures["models.svg"] = _panels(groups, _losses, left=margin, width=3.4, height=0.3 * max(map(len, groups)))
    return figures


def _panels(
    subjects: Sequence[T],
    draw: Callable[[Axes, T], None],
    *,
    left: float,
    width: float,
    height: float,
    right: float = 0.35,
) -> bytes:
    """A grid laid out in inches. Matplotlib's own layout engines would draw everything twice."""
    columns = min(len(subjects), 2)
    rows, top, bottom = math.ceil(len(subjects) / columns), 0.5, 0.6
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


def _forests(assessments: list[Assessment]) -> bytes:
    rows = max(len(each.answer_effects) for each in assessments)
    effects = [effect for each in assessments for effect in each.answer_effects.values()]
    ends = [100 * end for effect in effects for end in effect.difference.interval()]
    forest = partial(_forest, limits=(min(*ends, 0) - 3, max(*ends, 0) + 3))
    return _panels(assessments, forest, left=2.85, width=2.3, height=0.22 * rows + 0.1, right=0.8)


def _forest(axes: Axes, assessment: Assessment, limits: tuple[float, float]) -> None:
    experiment, effects = assessment.experiment, list(assessment.answer_effects.values())
    rows, margin = range(len(effects)), experiment.any_cell.margin
    low, high = 100 * np.array([effect.difference.interval() for effect in effects]).T
    colours = [_EFFECT_COLOURS[effect.kind] for effect in effects]
    axes.axvspan(-margin, margin, color="#e8e8e8", linewidth=0, zorder=0)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.hlines(rows, low, high, colors=colours, linewidth=2)
    axes.scatter([100 * effect.difference.value for effect in effects], rows, 22, colours)
    # As plain text: a tick for each row takes several times as long to draw.
    beside = axes.get_yaxis_transform()
    for row, effect in enumerate(effects):
        axes.text(-0.03, row, label(effect.setting), transform=beside, ha="right", va="center_baseline")
        colour = _GREY if effect.withheld else colours[row]
        axes.text(1.03, row, effect.kind, transform=beside, va="center_baseline", color=colour)
    axes.set(xlim=limits, ylim=(len(effects) - 0.4, -0.6), yticks=(), title=_title(experiment))
    axes.set_xlabel(f"{metric_label(experiment.answer_metric)} minus CoT's, in points")
    axes.locator_params("x", nbins=5)


def _by_depth(axes: Axes, experiment: Experiment) -> None:
    for setting, colour, marker in zip(depth_settings(experiment), (_BLUE, _ORANGE), "os", strict=False):
        scores = depth_scores(experiment, setting, experiment.inter_metric)
        axes.plot(
            list(scores), 100 * np.array(list(scores.values())), color=colour, marker=marker, label=label(setting)
        )
    ticks = list(scores)[:: math.ceil(len(scores) / 10) or 1]
    axes.set_xticks(ticks, [f"{depth} ({items_by_depth(experiment)[depth]})" for depth in ticks], fontsize=8)
    axes.set(ylim=(0, 120), yticks=(0, 50, 100), title=_title(experiment), ylabel=metric_label(experiment.inter_metric))
    axes.set_xlabel("Reasoning depth (items)")
    axes.legend(frameon=False, loc="upper center", ncols=2, fontsize=8, borderaxespad=0)


def _losses(axes: Axes, assessments: list[Assessment]) -> None:
    experiments = [each.experiment for each in assessments]
    settings = [name for name in PAPER_ABLATIONS if any(name in experiment.cells for experiment in experiments)]
    changes = [
        {setting: effect.difference.value for setting, effect in each.answer_effects.items() if not effect.withheld}
        for each in assessments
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
