"""The figures: effects with their intervals, scores by depth, and models side by side."""

import math

from cot_ablation.ablation.settings import PAPER_ABLATIONS, label
from cot_ablation.analysis.conclusions import Assessment
from cot_ablation.analysis.depth import depth_scores, depth_settings, items_by_depth
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.wording import points
from cot_ablation.report.formats import metric_label
from cot_ablation.report.page_names import page_path
from cot_ablation.report.svg import LETTER_WIDTH, Panel, Span, figure

_BLUE, _ORANGE, _GREY, _PALE = "#0072b2", "#d55e00", "#767676", "#e8e8e8"
_EFFECT_COLOURS = {"hurts": _ORANGE, "helps": _BLUE, "none": "#00795a", "unclear": _GREY, "withheld": "#cccccc"}
_TICK_STEPS = (1, 2, 5, 10, 20, 50)
_MOST_TICKS = 6
_DARKEST_CHANGE = 0.7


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
    figures = {page_path(experiment, "depth", "svg"): _depths([experiment]) for experiment in deep}
    if deep and with_all_depths:
        figures["depth.svg"] = _depths(deep)
    if compared:
        figures["differences.svg"] = _forests(compared)
    if groups := [group for group in rivals.values() if len(group) > 1]:
        names = [each.experiment.model for group in groups for each in group]
        figures["models.svg"] = figure([_losses(group) for group in groups], left=_room_for(names), right=30)
    return figures


def _room_for(labels: list[str]) -> float:
    return 20 + LETTER_WIDTH * max(map(len, labels))


def _scope(experiment: Experiment) -> str:
    return f"{experiment.dataset}, {experiment.any_cell.scoring} scoring"


def _against_cot(experiment: Experiment) -> str:
    return f"{metric_label(experiment.answer_metric)} minus CoT's, in points"


def _forests(assessments: list[Assessment]) -> bytes:
    effects = [effect for each in assessments for effect in each.answer_effects.values()]
    ends = [100 * end for effect in effects for end in effect.difference.interval()]
    limits = (min(*ends, 0) - 3, max(*ends, 0) + 3)
    labels = [label(effect.setting) for effect in effects]
    return figure([_forest(each, limits) for each in assessments], left=_room_for(labels), right=76)


def _forest(assessment: Assessment, limits: Span) -> Panel:
    experiment, effects = assessment.experiment, assessment.answer_effects.values()
    (left, right), (top, bottom) = limits, (-0.6, len(effects) - 0.4)
    panel = Panel(220, 21 * len(effects) + 10, limits, (top, bottom))
    margin = experiment.any_cell.margin
    panel.box((max(-margin, left), top), (min(margin, right), bottom), _PALE)
    panel.line([(0, top), (0, bottom)])
    for row, effect in enumerate(effects):
        colour = _EFFECT_COLOURS[effect.kind]
        panel.line([(100 * end, row) for end in effect.difference.interval()], colour, weight=2.5)
        panel.dot((100 * effect.difference.value, row), colour)
        panel.text((left, row), label(effect.setting), "end", shift=(-8, 0))
        panel.text((right, row), effect.kind, "start", shift=(8, 0), colour=_GREY if effect.withheld else colour)
    step = next(step for step in _TICK_STEPS if right - left < step * _MOST_TICKS)
    ticks = range(math.ceil(left / step) * step, math.floor(right) + 1, step)
    panel.bottom_axis({tick: str(tick) for tick in ticks}, _against_cot(experiment))
    panel.title(experiment.model, _scope(experiment))
    return panel


def _depths(experiments: list[Experiment]) -> bytes:
    return figure([_by_depth(experiment) for experiment in experiments], left=68, right=30)


def _by_depth(experiment: Experiment) -> Panel:
    items = items_by_depth(experiment)
    depths = sorted(items.keys() - {0}) or [1]
    left, right = depths[0] - 0.4, depths[-1] + 0.4
    panel = Panel(420, 165, (left, right), (120, 0))
    for place, (setting, colour) in enumerate(zip(depth_settings(experiment), (_BLUE, _ORANGE), strict=False)):
        scores = depth_scores(experiment, setting, experiment.inter_metric)
        marks = [(depth, 100 * score) for depth, score in scores.items()]
        in_legend = (left + (right - left) * (0.04 + 0.58 * place), 113)
        panel.line(marks, colour, weight=2)
        for mark in (*marks, in_legend):
            panel.dot(mark, colour, square=place == 1)
        panel.text(in_legend, label(setting), "start", shift=(8, 0))
    ticks = depths[:: math.ceil(len(depths) / 8)]
    panel.bottom_axis({depth: f"{depth} ({items[depth]})" for depth in ticks}, "Reasoning depth (items)")
    panel.left_axis({score: str(score) for score in (0, 50, 100)}, metric_label(experiment.inter_metric))
    panel.title(experiment.model, _scope(experiment))
    return panel


def _losses(assessments: list[Assessment]) -> Panel:
    experiments = [each.experiment for each in assessments]
    settings = [name for name in PAPER_ABLATIONS if any(name in experiment.cells for experiment in experiments)]
    panel = Panel(330, 29 * len(experiments), (0, len(settings)), (0, len(experiments)))
    for row, assessment in enumerate(assessments):
        for column, setting in enumerate(settings):
            effect = assessment.answer_effects.get(setting)
            if effect and not effect.withheld:
                change = effect.difference.value
                darkness = min(abs(change) / _DARKEST_CHANGE, 1)
                panel.box((column, row), (column + 1, row + 1), _ORANGE if change < 0 else _BLUE, darkness)
                panel.text((column + 0.5, row + 0.5), points(change))
    symbols = {column + 0.5: label(setting)[0] for column, setting in enumerate(settings)}
    panel.bottom_axis(symbols, _against_cot(experiments[0]))
    panel.left_axis({row + 0.5: experiment.model for row, experiment in enumerate(experiments)})
    panel.title(_scope(experiments[0]))
    return panel
