"""The items on which a setting and its baseline disagree, and what went wrong on them."""

from collections import Counter
from typing import NamedTuple

from cot_ablation.ablation.settings import STANDARD
from cot_ablation.analysis.experiment import Comparison, Experiment
from cot_ablation.core.results import Cell

ERROR_TYPES = ("calculation", "missing step", "semantic", "no answer")
_EXAMPLES_EACH_WAY = 3


class Flip(NamedTuple):
    item: int
    only_setting_is_right: bool
    setting_sample: int
    baseline_sample: int


def examples(experiment: Experiment, comparison: Comparison) -> list[Flip]:
    """The first few that only the baseline gets right, then the first few that only the setting does."""
    own, baseline = experiment.cells[comparison.setting], experiment.cells[comparison.baseline]
    gained, lost = experiment.flips(comparison.setting, comparison.baseline, comparison.metric)
    return [
        Flip(item, is_gained, _first_sample(own, item, is_gained), _first_sample(baseline, item, not is_gained))
        for items, is_gained in ((lost, False), (gained, True))
        for item in items[:_EXAMPLES_EACH_WAY]
    ]


def error_shares(cell: Cell, wrong_items: list[int]) -> dict[str, float] | None:
    """The paper's Table 3, by automatic rules. None where there is no rationale or no item."""
    if cell.triple.setting == STANDARD or not wrong_items:
        return None
    counts = Counter(_error_type(cell, _first_sample(cell, item, right=False)) for item in wrong_items)
    return {kind: counts[kind] / len(wrong_items) for kind in ERROR_TYPES}


def _first_sample(cell: Cell, item: int, right: bool) -> int:
    scores = cell.scores[cell.roles.answer]
    return next(sample for sample in range(item, len(scores), cell.n) if (scores[sample] == 1) == right)


def _error_type(cell: Cell, sample: int) -> str:
    if cell.samples.extracted[sample] is None:
        return "no answer"
    if sample in cell.samples.miscalculated:
        return "calculation"
    if "inter_precision" not in cell.scores:
        return "semantic"
    is_on_track = cell.scores["inter_precision"][sample] == 1 and cell.scores["inter_recall"][sample] != 1
    return "missing step" if is_on_track else "semantic"
