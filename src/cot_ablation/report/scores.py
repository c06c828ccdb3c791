"""The paper's own tables of scores: Table 2 for each model, and Table 5."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, TABLE_2, UNEDITED, label
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.wording import score
from cot_ablation.report.formats import Row, metric_label, plain_table, pruned

_PAPER_NUMBERS = {"text-davinci-002": "Table 2", "text-davinci-003": "Table 6"}
_CIRCLED = {0x2460 + index: f"({index + 1})" for index in range(7)}


@dataclass(frozen=True)
class ScoreTable:
    """One model's scores on all of its datasets."""

    model: str
    experiments: list[Experiment]

    @property
    def caption(self) -> str:
        scored = [experiment for experiment in self.experiments if experiment.cells]
        sizes = ", ".join(map(_size, scored))
        if any(experiment.has_unequal_rows for experiment in scored):
            sizes += "; compare a stopped row with the CoT score beside it"
        number = f"; the paper's {_PAPER_NUMBERS[self.model]}" if self.model in _PAPER_NUMBERS else ""
        return f"{scored[0].any_cell.scoring} scoring; {sizes}{number}" if scored else "no cell was scored"

    @property
    def settings(self) -> list[str]:
        every = [setting for experiment in self.experiments for setting in (*experiment.cells, *experiment.missing)]
        in_order = dict.fromkeys([*(setting for setting in TABLE_2 if setting in every), *every])
        return [setting for setting in in_order if setting != UNEDITED]

    @property
    def table_2(self) -> list[Row]:
        return pruned(self._rows(filter(self._was_attempted, self.settings)))

    @property
    def idle(self) -> list[str]:
        return [setting for setting in self.settings if not self._was_attempted(setting)]

    @property
    def table_5(self) -> list[Row]:
        return pruned(self._rows([UNEDITED, CHAIN_OF_THOUGHT])) if self._was_attempted(UNEDITED) else []

    def _was_attempted(self, setting: str) -> bool:
        return any(_entry(experiment, setting, "") != "not run" for experiment in self.experiments)

    def _rows(self, settings: Iterable[str], name: Callable[[str], str] = label, gap: str = " ") -> list[Row]:
        rows = []
        for setting in settings:
            row = {"Setting": name(setting)}
            for experiment in self.experiments:
                for metric in experiment.any_cell.roles.in_table if experiment.cells else [""]:
                    row[f"{experiment.dataset}{gap}{metric_label(metric)}"] = _entry(experiment, setting, metric)
            rows.append(row)
        return rows

    def for_terminal(self) -> str:
        """Rows go by the ids that `-k` takes, and those with nothing to show share a line."""
        shown = [setting for setting in (*self.settings, UNEDITED) if self._was_attempted(setting)]
        rows = pruned(self._rows(shown, name=str, gap="\n"))
        footer = f"not run: {len(self.idle)} other settings\n" if self.idle else ""
        return f"{self.model} ({self.caption})\n{plain_table(rows, 'simple')}\n{footer}"

    def for_latex(self) -> str:
        rows = [row | {"Setting": row["Setting"].translate(_CIRCLED)} for row in self.table_2]
        return f"% {self.model} ({self.caption}); needs booktabs\n{plain_table(rows, 'latex_booktabs')}\n"


def score_tables(experiments: list[Experiment]) -> list[ScoreTable]:
    models = dict.fromkeys(experiment.model for experiment in experiments)
    return [
        ScoreTable(model, [experiment for experiment in experiments if experiment.model == model]) for model in models
    ]


def _size(experiment: Experiment) -> str:
    if experiment.has_unequal_rows:
        return f"{experiment.dataset} n = {experiment.asked} unless stopped early"
    return f"{experiment.dataset} n = {experiment.asked}"


def _score(experiment: Experiment, setting: str, metric: str) -> str:
    cell, pair = experiment.cells[setting], (setting, CHAIN_OF_THOUGHT)
    if cell.asked == experiment.asked:
        return score(cell.metrics[metric])
    if not experiment.can_compare(pair, metric) or cell.asked == experiment.cells[CHAIN_OF_THOUGHT].asked:
        return f"{score(cell.metrics[metric])} (n = {cell.asked})"
    own, chain = experiment.means(pair, metric)
    return f"{score(own)} (CoT {score(chain)}, n = {cell.asked})"


def _entry(experiment: Experiment, setting: str, metric: str) -> str:
    if setting in experiment.cells:
        return _score(experiment, setting, metric) if experiment.has(setting, metric) else "N/A"
    return experiment.missing[setting].status if setting in experiment.missing else "not run"
