"""One model on one dataset: the unit within which settings are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, STANDARD, setting_of
from cot_ablation.analysis.paired import Estimate, Matrix, estimate, holm, is_right, is_scored, matrix, paired_p_value
from cot_ablation.core.results import Cell, Missing, mean


@dataclass(frozen=True)
class Comparison:
    """One setting against its baseline, on one metric."""

    setting: str
    baseline: str
    metric: str
    difference: Estimate
    p_value: float
    p_corrected: float
    only_setting: int
    only_baseline: int
    score_kept: float | None
    gain_kept: float | None


@dataclass
class Experiment:
    model: str
    dataset: str
    cells: dict[str, Cell] = field(default_factory=dict)
    missing: dict[str, Missing] = field(default_factory=dict)

    @property
    def any_cell(self) -> Cell:
        """All of the cells share their items, scoring and metrics."""
        return next(iter(self.cells.values()))

    @property
    def answer_metric(self) -> str:
        return self.any_cell.roles.answer

    @property
    def inter_metric(self) -> str:
        return self.any_cell.roles.intermediate

    @property
    def draws(self) -> int:
        return max(cell.draws_used for cell in self.cells.values())

    @property
    def asked(self) -> int:
        """The items of the setting that went furthest."""
        return max(cell.asked for cell in self.cells.values())

    @property
    def has_unequal_rows(self) -> bool:
        """Whether some settings stopped before others, so that their scores are on different items."""
        return len({cell.asked for cell in self.cells.values()}) > 1

    @property
    def served(self) -> list[str]:
        return sorted({name for cell in self.cells.values() for name in cell.provenance.served})

    def has(self, setting: str, metric: str) -> bool:
        return setting in self.cells and metric in self.cells[setting].metrics

    def can_compare(self, settings: Sequence[str], metric: str) -> bool:
        if not all(self.has(setting, metric) for setting in settings):
            return False
        return bool(self._in_common(settings, metric).any())

    def scores(self, setting: str, metric: str) -> Matrix:
        """NaN for a refused item, which a difference then leaves out of both sides."""
        return matrix(self.cells[setting].scores[metric], self.any_cell.n)

    def means(self, settings: Sequence[str], metric: str) -> list[float]:
        """Over the items that have a score in every one of the settings."""
        common = self._in_common(settings, metric)
        return [mean(self.scores(setting, metric)[:, common].ravel().tolist()) or 0.0 for setting in settings]

    def _in_common(self, settings: Sequence[str], metric: str) -> NDArray[np.bool_]:
        return is_scored(np.vstack([self.scores(setting, metric) for setting in settings]))

    def estimate(self, differences: Matrix, settings: Sequence[str]) -> Estimate:
        """`settings` are those whose scores were subtracted: their draws and their stops widen the interval."""
        cells = [self.cells[setting] for setting in settings]
        dealt = next((cell.dealt for cell in cells if cell.dealt), None)
        share = min(cells, key=lambda cell: cell.asked).alpha_share
        return estimate(differences, self.any_cell.items.groups, dealt, share)

    def difference(self, setting: str, baseline: str, metric: str) -> Estimate:
        return self.estimate(self.scores(setting, metric) - self.scores(baseline, metric), (setting, baseline))

    def flips(self, setting: str, baseline: str, metric: str) -> tuple[list[int], list[int]]:
        """The items that only the setting gets right, and those that only its baseline does."""
        common = self._in_common((setting, baseline), metric)
        own, other = (is_right(self.scores(name, metric)) & common for name in (setting, baseline))
        return (own & ~other).nonzero()[0].tolist(), (other & ~own).nonzero()[0].tolist()

    @cached_property
    def has_gain(self) -> bool | None:
        """Whether chain of thought is shown to beat standard prompting. None if either was not run."""
        metric = self.answer_metric
        if not self.can_compare((STANDARD, CHAIN_OF_THOUGHT), metric):
            return None
        low, _ = self.difference(CHAIN_OF_THOUGHT, STANDARD, metric).interval()
        return low > 0

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The answer metric first. Each metric is one family for Holm's correction."""
        metrics = reversed(self.any_cell.roles.in_table) if self.cells else ()
        return [comparison for metric in metrics for comparison in self._compare(metric)]

    @property
    def answer_comparisons(self) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.metric == self.answer_metric]

    def _compare(self, metric: str) -> list[Comparison]:
        alone = []
        for setting in self.cells:
            baseline = setting_of(setting).baseline
            if baseline and self.can_compare((setting, baseline), metric):
                alone.append(self._uncorrected(setting, baseline, metric))
        corrected = holm([comparison.p_value for comparison in alone])
        return [replace(each, p_corrected=p_value) for each, p_value in zip(alone, corrected, strict=True)]

    def _uncorrected(self, setting: str, baseline: str, metric: str) -> Comparison:
        own, top = self.means((setting, baseline), metric)
        only_setting, only_baseline = self.flips(setting, baseline, metric)
        difference = self.difference(setting, baseline, metric)
        scores = self.scores(setting, metric), self.scores(baseline, metric)
        p_value = paired_p_value(*scores, self.any_cell.items.groups, difference)
        return Comparison(
            setting=setting,
            baseline=baseline,
            metric=metric,
            difference=difference,
            p_value=p_value,
            p_corrected=p_value,
            only_setting=len(only_setting),
            only_baseline=len(only_baseline),
            score_kept=own / top if top else None,
            gain_kept=self._gain_kept(setting, metric) if baseline == CHAIN_OF_THOUGHT else None,
        )

    def holm_factor(self, settings: set[str], metric: str) -> float:
        """By how much the correction raised the p-value of this pair. It is 1 unless one is the other's baseline."""
        for each in self.comparisons:
            if {each.setting, each.baseline} == settings and each.metric == metric and each.p_value:
                return each.p_corrected / each.p_value
        return 1.0

    def _gain_kept(self, setting: str, metric: str) -> float | None:
        settings = (setting, CHAIN_OF_THOUGHT, STANDARD)
        if not (self.has_gain and self.can_compare(settings, metric)):
            return None
        own, top, bottom = self.means(settings, metric)
        return (own - bottom) / (top - bottom) if top != bottom else None


def group(results: list[Cell | Missing]) -> list[Experiment]:
    """Those in which nothing was attempted are left out."""
    experiments: dict[tuple[str, str], Experiment] = {}
    attempted = set()
    for result in results:
        setting, dataset, model = result.triple
        experiment = experiments.setdefault((model, dataset), Experiment(model, dataset))
        if isinstance(result, Cell):
            experiment.cells[setting] = result
        else:
            experiment.missing[setting] = result
        if isinstance(result, Cell) or result.status == "failed":
            attempted.add((model, dataset))
    return [experiment for key, experiment in experiments.items() if key in attempted]
