"""One setting's lead over another. Effects and claims are both made of these, and so they agree."""

from dataclasses import dataclass
from functools import cached_property

from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.paired import ALPHA, Estimate, Matrix, paired_p_value
from cot_ablation.analysis.verdicts import MOST_ITEMS, Reading, items_to_settle, read, widened


@dataclass(frozen=True)
class Contrast:
    """The score of `first`, less `share` times that of `second`."""

    experiment: Experiment
    first: str
    second: str
    metric: str
    share: float = 1.0
    rivals: int = 1
    """How many contrasts its claim has."""

    @property
    def margin(self) -> float:
        """A share draws a line of its own."""
        return self.experiment.any_cell.margin / 100 if self.share == 1 else 0.0

    @cached_property
    def scores(self) -> dict[str, Matrix]:
        return {setting: self.experiment.scores(setting, self.metric) for setting in (self.first, self.second)}

    @cached_property
    def difference(self) -> Estimate:
        return self.difference_of(self.scores)

    @cached_property
    def reading(self) -> Reading:
        return self.read(self.difference)

    def read(self, difference: Estimate) -> Reading:
        return read(difference, self.margin, self.rivals)

    def difference_of(self, scores: dict[str, Matrix]) -> Estimate:
        first, second = scores[self.first], scores[self.second]
        found = self.experiment.estimate(first - self.share * second, (self.first, self.second))
        if found.p_value >= ALPHA:
            return found
        # However large the differences, chance alone gives them all one sign this often.
        p_value = 2 ** (1 - found.items / found.items_per_unit)
        if self.share == 1 or found.value < 0:  # To fall short of a share of a score is to fall short of the score.
            groups = self.experiment.any_cell.items.groups
            plain = found if self.share == 1 else self.experiment.estimate(first - second, (self.first, self.second))
            p_value = max(p_value, paired_p_value(first, second, groups, plain))
        correction = self.experiment.holm_factor({self.first, self.second}, self.metric) if self.share == 1 else 1
        return widened(found, max(p_value, found.p_value), correction)

    @cached_property
    def items_to_settle(self) -> int | None:
        return items_to_settle(self.difference, self.rivals, self.margin) if self.reading == "unclear" else None

    @property
    def what_would_settle(self) -> str:
        if self.items_to_settle:
            grouped = ", in new groups of the present size," if self.difference.items_per_unit > 1 else ""
            return f"About {self.items_to_settle:,} items{grouped} would settle it."
        if self.difference.draw_variance:
            return "More items alone would not settle it; add draws."
        return f"It would take over {MOST_ITEMS:,} items to settle."
