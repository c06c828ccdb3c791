"""The text of the replies, which passes through on its way from the cassettes to `samples.jsonl`."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec

from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.flips import Flip, examples
from cot_ablation.core.files import replacing
from cot_ablation.core.results import NOT_ASKED, Cell, SampleText, Triple
from cot_ablation.report.formats import Row

TextSource = Callable[[Triple], Iterable[SampleText]]
_EXAMPLE_CHARACTERS = 1200


class SampleWriter:
    """Keeps only the few texts that the pages of flipped items quote."""

    def __init__(self, experiments: list[Experiment]) -> None:
        self._cells = [cell for experiment in experiments for cell in experiment.cells.values()]
        self._flips: dict[Triple, tuple[Triple, list[Flip]]] = {}
        self._wanted: dict[Triple, set[int]] = {cell.triple: set() for cell in self._cells}
        self._quoted: dict[tuple[Triple, int], SampleText] = {}
        for experiment in experiments:
            for comparison in experiment.answer_comparisons:
                own = experiment.cells[comparison.setting].triple
                baseline = experiment.cells[comparison.baseline].triple
                flips = examples(experiment, comparison)
                self._flips[own] = (baseline, flips)
                self._wanted[own].update(flip.setting_sample for flip in flips)
                self._wanted[baseline].update(flip.baseline_sample for flip in flips)

    def write(self, path: Path, texts_of: TextSource) -> None:
        encode = msgspec.json.Encoder().encode
        with replacing(path) as file:
            for cell in self._cells:
                wanted, names = self._wanted[cell.triple], cell.triple._asdict()
                for sample, text in enumerate(texts_of(cell.triple)):
                    if cell.samples.outcomes[sample] == NOT_ASKED:
                        continue
                    file.write(encode(names | _line(cell, sample, text)) + b"\n")
                    if sample in wanted:
                        self._quoted[cell.triple, sample] = text

    def flipped_examples(self, experiment: Experiment, setting: str) -> list[Row]:
        triple = experiment.cells[setting].triple
        baseline, flips = self._flips[triple]
        rows = []
        for flip in flips:
            own, other = self._quoted[triple, flip.setting_sample], self._quoted[baseline, flip.baseline_sample]
            rows.append(
                {
                    "Item": str(flip.item),
                    "Question": _shortened(own.question),
                    "Gold": _shortened(" | ".join(own.answers)),
                    "CoT": _marked(other.reply, is_right=not flip.only_setting_is_right),
                    "This setting": _marked(own.reply, is_right=flip.only_setting_is_right),
                }
            )
        return rows


def _line(cell: Cell, sample: int, text: SampleText) -> dict[str, Any]:
    draw, index = divmod(sample, cell.n)
    return {
        "id": cell.items.ids[index],
        "index": index,
        "draw": cell.dealt[index] if cell.dealt else draw,
        "question": text.question,
        "answer": " | ".join(text.answers),
        "reply": text.reply,
        "thinking": text.thinking,
        "extracted": cell.samples.extracted[sample],
        "rule": cell.samples.rules[sample],
        "outcome": cell.samples.outcomes[sample],
        "scores": {name: column[sample] for name, column in cell.scores.items() if not math.isnan(column[sample])},
    }


def _marked(reply: str, *, is_right: bool) -> str:
    return f"{'RIGHT' if is_right else 'WRONG'}: {_shortened(reply)}"


def _shortened(text: str) -> str:
    half = _EXAMPLE_CHARACTERS // 2
    return text.strip() if len(text) <= _EXAMPLE_CHARACTERS else f"{text[:half]} […] {text[-half:]}"
