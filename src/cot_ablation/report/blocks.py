"""Results grouped by model and dataset, the unit within which settings are compared."""

from dataclasses import dataclass, field
from functools import cached_property

from cot_ablation.results import Cell, Missing
from cot_ablation.settings import CHAIN_OF_THOUGHT, STANDARD, TABLE_2
from cot_ablation.statistics.paired import Estimate, Matrix, estimate, holm, is_right, matrix, paired_p_value

METRIC_LABELS = {
    "inter_recall": "Inter. Recall",
    "inter_f1": "Inter. F1",
    "answer_accuracy": "Answer Acc.",
    "answer_f1": "Answer F1",
}


@dataclass(frozen=True)
class Comparison:
    """One setting against chain of thought, on one metric."""

    setting: str
    metric: str
    difference: Estimate
    p_value: float
    p_corrected: float
    only_setting: int
    only_baseline: int
    score_kept: float | None
    gain_kept: float | None


@dataclass
class Block:
    model: str
    dataset: str
    cells: dict[str, Cell] = field(default_factory=dict)
    missing: dict[str, Missing] = field(default_factory=dict)
    _matrices: dict[tuple[str, str], Matrix] = field(default_factory=dict)

    @property
    def any_cell(self) -> Cell:
        """All cells of a block share their items, scoring and metrics."""
        return next(iter(self.cells.values()))

    @property
    def answer_metric(self) -> str:
        return self.any_cell.columns[-1]

    @property
    def inter_metric(self) -> str:
        return self.any_cell.columns[-2]

    @property
    def draws(self) -> int:
        return max(cell.draws for cell in self.cells.values())

    @property
    def served(self) -> list[str]:
        return sorted({name for cell in self.cells.values() for name in cell.provenance.served})

    def has(self, setting: str, metric: str) -> bool:
        return setting in self.cells and metric in self.cells[setting].metrics

    def scores(self, setting: str, metric: str) -> Matrix:
        if (setting, metric) not in self._matrices:
            self._matrices[setting, metric] = matrix(self.cells[setting].scores[metric], self.any_cell.n)
        return self._matrices[setting, metric]

    def flips(self, setting: str, metric: str) -> tuple[list[int], list[int]]:
        """The items that only this setting gets right, and those that only chain of thought does."""
        own, baseline = (is_right(self.scores(name, metric)) for name in (setting, CHAIN_OF_THOUGHT))
        return (own & ~baseline).nonzero()[0].tolist(), (baseline & ~own).nonzero()[0].tolist()

    @cached_property
    def has_gain(self) -> bool | None:
        """Whether chain of thought is shown to beat standard prompting. None if either was not run."""
        metric = self.answer_metric
        if not (self.has(STANDARD, metric) and self.has(CHAIN_OF_THOUGHT, metric)):
            return None
        return estimate(self.scores(CHAIN_OF_THOUGHT, metric) - self.scores(STANDARD, metric)).interval()[0] > 0

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The answer metric first. Each metric is one family for Holm's correction."""
        metrics = reversed(self.any_cell.columns) if self.cells else ()
        return [found for metric in metrics if self.has(CHAIN_OF_THOUGHT, metric) for found in self._compare(metric)]

    def _compare(self, metric: str) -> list[Comparison]:
        settings = [name for name in self.cells if name != CHAIN_OF_THOUGHT and self.has(name, metric)]
        baseline, top = self.scores(CHAIN_OF_THOUGHT, metric), self.cells[CHAIN_OF_THOUGHT].metrics[metric]
        bottom = self.cells[STANDARD].metrics[metric] if self.has_gain and self.has(STANDARD, metric) else None
        p_values = [paired_p_value(self.scores(name, metric), baseline) for name in settings]
        found = []
        for setting, p_value, corrected in zip(settings, p_values, holm(p_values), strict=True):
            own = self.cells[setting].metrics[metric]
            only_setting, only_baseline = self.flips(setting, metric)
            found.append(
                Comparison(
                    setting,
                    metric,
                    estimate(self.scores(setting, metric) - baseline),
                    p_value,
                    corrected,
                    len(only_setting),
                    len(only_baseline),
                    score_kept=own / top if top else None,
                    gain_kept=None if bottom is None else (own - bottom) / (top - bottom),
                )
            )
        return found

    @property
    def answer_comparisons(self) -> list[Comparison]:
        return [found for found in self.comparisons if found.metric == self.answer_metric]


def in_table_order(settings: list[str]) -> list[str]:
    return [*(name for name in TABLE_2 if name in settings), *dict.fromkeys(s for s in settings if s not in TABLE_2)]


def group(results: list[Cell | Missing]) -> list[Block]:
    """Blocks in which nothing was attempted are left out."""
    blocks: dict[tuple[str, str], Block] = {}
    for result in results:
        setting, dataset, model = result.triple
        block = blocks.setdefault((model, dataset), Block(model, dataset))
        if isinstance(result, Cell):
            block.cells[setting] = result
        else:
            block.missing[setting] = result
    return [b for b in blocks.values() if b.cells or any(entry.status == "failed" for entry in b.missing.values())]
