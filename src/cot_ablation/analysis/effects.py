"""What it costs to break validity, relevance and order outright."""

from typing import Literal, NamedTuple

from cot_ablation.analysis.claims import Claim, assess
from cot_ablation.analysis.experiment import Comparison, Experiment
from cot_ablation.analysis.paired import ALPHA, Estimate

Effect = Literal["hurts", "helps", "unclear", "withheld"]
ASPECTS = {"validity": "invalid_reasoning", "relevance": "no_relevance_both", "order": "no_coherence_both"}


class Dependence(NamedTuple):
    effect: Effect
    change: Estimate


def dependence(experiment: Experiment) -> dict[str, Dependence | None]:
    """For each aspect. None where its setting was not run."""
    by_setting = {comparison.setting: comparison for comparison in experiment.answer_comparisons}
    found: dict[str, Dependence | None] = dict.fromkeys(ASPECTS)
    for aspect, setting in ASPECTS.items():
        if comparison := by_setting.get(setting):
            found[aspect] = Dependence(_effect(comparison, experiment), comparison.difference)
    return found


def _effect(comparison: Comparison, experiment: Experiment) -> Effect:
    baseline_is_better = Claim("", "", higher=(comparison.baseline,), lower=comparison.setting)
    if assess(baseline_is_better, experiment).verdict == "withheld":
        return "withheld"
    if comparison.p_corrected >= ALPHA:
        return "unclear"
    return "hurts" if comparison.difference.value < 0 else "helps"
