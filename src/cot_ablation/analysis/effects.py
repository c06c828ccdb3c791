"""What each setting does to the score, against its baseline."""

from dataclasses import dataclass, replace
from typing import Literal

from cot_ablation.analysis.caveats import Caveat, caveats
from cot_ablation.analysis.contrast import Contrast
from cot_ablation.analysis.experiment import Comparison, Experiment
from cot_ablation.analysis.paired import ALPHA, Estimate
from cot_ablation.analysis.verdicts import DIRECTED, Reading
from cot_ablation.analysis.withholding import Withheld, reason_to_withhold
from cot_ablation.analysis.wording import score


@dataclass(frozen=True)
class Effect:
    comparison: Comparison
    contrast: Contrast
    withheld: Withheld | None
    caveats: list[Caveat]

    @property
    def setting(self) -> str:
        return self.comparison.setting

    @property
    def kind(self) -> Reading | Literal["withheld"]:
        return "withheld" if self.withheld else self.contrast.reading

    @property
    def difference(self) -> Estimate:
        return self.contrast.difference

    @property
    def possible_loss(self) -> float:
        return max(0.0, -self.difference.interval()[0])

    @property
    def items_to_settle(self) -> int | None:
        return None if self.withheld else self.contrast.items_to_settle

    @property
    def note(self) -> str:
        if self.withheld:
            return self.withheld.reason
        if self.kind == "unclear":
            return f"It could lose up to {score(self.possible_loss)} points. {self.contrast.what_would_settle}"
        return " ".join(caveat.sentence for caveat in self.caveats)


def effects(experiment: Experiment) -> list[Effect]:
    return [_effect(comparison, experiment) for comparison in experiment.comparisons]


def _effect(comparison: Comparison, experiment: Experiment) -> Effect:
    contrast = Contrast(experiment, comparison.setting, comparison.baseline, comparison.metric)
    of_interval = contrast.difference.p_value
    if comparison.p_corrected < ALPHA <= of_interval:  # The stricter of the two stands, as it does for the interval.
        comparison = replace(comparison, p_value=of_interval, p_corrected=of_interval)
    withheld = reason_to_withhold(contrast)
    if withheld or contrast.reading not in DIRECTED:
        return Effect(comparison, contrast, withheld, [])
    return Effect(comparison, contrast, None, caveats(contrast))
