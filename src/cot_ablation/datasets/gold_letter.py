"""Which option a gold answer means. It may be a letter, the option's text, or an index from 0 or from 1."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from typing import get_args

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import as_texts, squeezed, unpacked, without_working
from cot_ablation.datasets.config import GoldForm
from cot_ablation.datasets.gold_number import number_in
from cot_ablation.datasets.options import LETTERS, Options
from cot_ablation.datasets.refusals import NoAnswerError, line
from cot_ablation.datasets.tables import Row

_LETTER = re.compile(r"(?i:option )?[(\[]?([A-Za-z])(?:[)\].:]+\s*(.*))?", re.DOTALL)
_SEVERAL_LETTERS = re.compile(r"[A-Z](?: ?\| ?[A-Z])+")
_WHOLE_NUMBER = re.compile(r"(\d{1,2})(?:\.0+)?")
_FORMS: tuple[GoldForm, ...] = get_args(GoldForm)


def gold_letters(row: Row, form: GoldForm | None) -> tuple[str, ...]:
    if not row.options.texts:
        raise NoAnswerError(
            f"{row.place}: found no options, such as `(A) ...`, in the question or in a column",
            "If they have a column, name it as `options` in `columns`. For a free answer, choose another `task`.\n",
        )
    letters: list[str] = []
    for gold in _golds(row):
        readings = _readings(gold, row.options)
        if form:
            readings = {form: readings[form]} if form in readings else {}
        if not readings:
            raise NoAnswerError(
                f"{row.place}: the answer `{gold[:60]}` is none of the {len(row.options.texts)} options"
            )
        if len(set(readings.values())) > 1:
            raise _ambiguous(row.place, gold, list(readings))
        letters += next(iter(readings.values()))
    if not letters:
        raise NoAnswerError(f"{row.place}: the answer is empty")
    return tuple(dict.fromkeys(letters))


def form_of_answers(rows: Iterable[Row]) -> GoldForm | None:
    """The form that fits every answer of the file. None if letters and texts are mixed, which each row then settles."""
    fitting = set(_FORMS)
    counts: Counter[GoldForm] = Counter()
    disputes: dict[frozenset[GoldForm], tuple[str, str]] = {}
    only_an_index: tuple[str, str] | None = None
    for row in rows:
        for gold in _golds(row):
            readings = _readings(gold, row.options)
            if not readings:
                continue
            fitting &= readings.keys()
            counts.update(readings.keys())
            for one, other in combinations(readings, 2):
                if readings[one] != readings[other]:
                    disputes.setdefault(frozenset((one, other)), (row.place, gold))
            if readings.keys().isdisjoint(("letter", "text")):
                only_an_index = only_an_index or (row.place, gold)
    likeliest = sorted(counts, key=lambda form: (-counts[form], _FORMS.index(form)))
    if not fitting and only_an_index:
        raise _ambiguous(*only_an_index, likeliest)
    for forms, (place, gold) in disputes.items():
        # A file that labels its options with numbers says by that what its numbers mean.
        if forms <= fitting and ("letter" not in fitting or forms == {"letter", "text"}):
            raise _ambiguous(place, gold, [form for form in likeliest if form in fitting])
    return next((form for form in likeliest if form in fitting), None)


def _golds(row: Row) -> list[str]:
    cell = without_working(row.fields.get("answer"))
    if isinstance(cell, str) and cell.strip() in row.options.texts:
        return [cell.strip()]
    cell = unpacked(cell)
    if isinstance(cell, dict):  # BIG-bench scores each option.
        cell = [text for text, score in cell.items() if score == 1]
    if isinstance(cell, str) and _SEVERAL_LETTERS.fullmatch(cell):
        cell = cell.split("|")
    return as_texts(cell, "answer", row.place)


def _readings(gold: str, options: Options) -> dict[GoldForm, str]:
    """For each form that fits, the letters that the gold then means. Two options may have the same text."""
    letters = LETTERS[: len(options.texts)]
    found: dict[GoldForm, str] = {"letter": _by_label(gold, options), "text": _by_text(gold, options)}
    if number := _WHOLE_NUMBER.fullmatch(gold):
        index = int(number[1])
        found["index_from_0"] = letters[index : index + 1]
        found["index_from_1"] = letters[index - 1 : index] if index else ""
    return {form: meant for form, meant in found.items() if meant}


def _by_label(gold: str, options: Options) -> str:
    labels = [label.upper() for label in options.labels] or list(LETTERS)
    label, text = gold, ""
    if written := _LETTER.fullmatch(gold):
        label, text = written[1], written[2] or ""
        if set(labels).isdisjoint(LETTERS):
            labels = list(LETTERS)
    for letter, known, option in zip(LETTERS, labels, options.texts, strict=False):
        if known == label.upper() and squeezed(text) in ("", squeezed(option)):
            return letter
    return ""


def _by_text(gold: str, options: Options) -> str:
    lettered = list(zip(LETTERS, options.texts, strict=False))
    exact = "".join(letter for letter, text in lettered if text == gold)
    alike = exact or "".join(letter for letter, text in lettered if squeezed(text) == squeezed(gold))
    if alike or not gold[-1].isdecimal() or not (number := number_in(gold)):
        return alike
    # Unless 2 is seen to fit "$2.00", it would pass for an index.
    return "".join(letter for letter, text in lettered if number_in(text) == number)


def _ambiguous(place: str, gold: str, forms: list[GoldForm]) -> StudyError:
    lines = "or".join(line("answer_is", form) for form in forms)
    return StudyError(
        f"{place}: the file leaves open which option the answer `{gold[:60]}` means. Say so in datasets.toml:{lines}"
    )
