"""The paper's own tables of scores: Table 2 for each model, and Table 5."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cot_ablation.report.blocks import METRIC_LABELS, Block, in_table_order
from cot_ablation.report.formats import Row, plain_table, score
from cot_ablation.settings import CHAIN_OF_THOUGHT, UNEDITED, label

_PAPER_NUMBERS = {"text-davinci-002": "Table 2", "text-davinci-003": "Table 6"}
_CIRCLED = {0x2460 + index: f"({index + 1})" for index in range(7)}


@dataclass(frozen=True)
class ScoreTable:
    """One model's scores on all of its datasets."""

    model: str
    blocks: list[Block]

    @property
    def caption(self) -> str:
        scored = [block for block in self.blocks if block.cells]
        sizes = ", ".join(f"{block.dataset} n = {block.any_cell.n}" for block in scored)
        number = f"; the paper's {_PAPER_NUMBERS[self.model]}" if self.model in _PAPER_NUMBERS else ""
        return f"{scored[0].any_cell.scoring} scoring; {sizes}{number}" if scored else "no cell was scored"

    @property
    def settings(self) -> list[str]:
        every = [setting for block in self.blocks for setting in (*block.cells, *block.missing)]
        return [setting for setting in in_table_order(every) if setting != UNEDITED]

    @property
    def table_2(self) -> list[Row]:
        return self._rows(self.settings)

    @property
    def table_5(self) -> list[Row]:
        states = {_entry(block, UNEDITED, "") for block in self.blocks} - {"not run"}
        return self._rows([UNEDITED, CHAIN_OF_THOUGHT]) if states else []

    def _rows(self, settings: Iterable[str], name: Callable[[str], str] = label, gap: str = " ") -> list[Row]:
        columns = [
            (block, metric) for block in self.blocks for metric in (block.any_cell.columns if block.cells else [""])
        ]
        return [
            {"Setting": name(setting)}
            | {f"{b.dataset}{gap}{METRIC_LABELS.get(metric, '')}": _entry(b, setting, metric) for b, metric in columns}
            for setting in settings
        ]

    def for_terminal(self) -> str:
        """Rows go by the ids that `-k` takes, and those with nothing to show share a line."""
        idle = [s for s in self.settings if all(_entry(block, s, "") == "not run" for block in self.blocks)]
        rows = self._rows([s for s in self.settings if s not in idle] + [UNEDITED] * bool(self.table_5), str, "\n")
        footer = f"not run: {len(idle)} other settings\n" if idle else ""
        return f"{self.model} ({self.caption})\n{plain_table(rows, 'simple')}\n{footer}"

    def for_latex(self) -> str:
        rows = self._rows(self.settings, lambda setting: label(setting).translate(_CIRCLED))
        return f"% {self.model} ({self.caption}); needs booktabs\n{plain_table(rows, 'latex_booktabs')}\n"


def score_tables(blocks: list[Block]) -> list[ScoreTable]:
    models = dict.fromkeys(block.model for block in blocks)
    return [ScoreTable(model, [block for block in blocks if block.model == model]) for model in models]


def _entry(block: Block, setting: str, metric: str) -> str:
    if setting in block.cells:
        return score(block.cells[setting].metrics[metric]) if block.has(setting, metric) else "N/A"
    return block.missing[setting].status if setting in block.missing else "not run"
