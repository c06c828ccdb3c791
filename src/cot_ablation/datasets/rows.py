"""From a row of a file to a problem, for each task."""

import re
from decimal import Decimal

from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.tables import Row
from cot_ablation.errors import StudyError
from cot_ablation.problem import Problem
from cot_ablation.text.equations import equations_in
from cot_ablation.text.numbers import CURRENCY, plain
from cot_ablation.text.values import VALUE, canonical

MAX_QUESTION_CHARACTERS = 100_000
_UNIT = re.compile(rf"\s?(?:%|{CURRENCY})?(?: [^\W\d]{{2,}}(?:[ /][^\W\d]+){{0,2}}| [a-jln-z])?\.?")
_GROUPED_BY_POINT = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)")
_SWAP_MARKS = str.maketrans(".,", ",.")


def arithmetic_problem(row: Row, dataset: Dataset) -> Problem:
    stated = row.fields["answer"]
    steps = _gold_steps(_texts(row, "steps"))
    if isinstance(stated, str) and "####" in stated:
        rationale, _, stated = stated.rpartition("####")
        steps = steps or rationale.strip() or None
    typed = not isinstance(stated, str | list)
    answers = _answers(Row(row.place, {"answer": stated}))
    # An unquoted 1,200 spills into the next column, and would be read as 1.
    if steps and re.fullmatch(r"\d{3}", steps) and steps not in answers:
        raise StudyError(f"{row.place}: the steps `{steps}` may be the end of the answer; put the answer in quotes")
    return Problem(
        _question(row), tuple(a if typed and a.isdigit() else _number(a, row, dataset, typed) for a in answers), steps
    )


def qa_problem(row: Row, dataset: Dataset) -> Problem:
    entities = None
    if row.fields.get("entities", None) is not None:
        listed = [name for text in _texts(row, "entities") for name in text.split(";")]
        entities = tuple(names for entity in listed if (names := _alternatives(entity)))
    return Problem(_question(row), _answers(row), entities=entities)


def _texts(row: Row, field: str) -> list[str]:
    cell = row.fields.get(field)
    cell = cell.get("text", cell) if isinstance(cell, dict) else cell  # SQuAD's layout for answers
    texts = []
    for item in cell if isinstance(cell, list) else [cell]:
        if not isinstance(item, str | int | float | Decimal | None):
            raise StudyError(f"{row.place}: the {field} is a {type(item).__name__} ({item}); store it as text")
        text = plain(item) if isinstance(item, float) else "" if item is None else str(item)
        texts.append(text.replace("\r\n", "\n").strip().encode(errors="replace").decode())
    return list(filter(None, texts))


def _question(row: Row) -> str:
    question = "\n".join(_texts(row, "question"))
    if not question:
        raise StudyError(f"{row.place}: the question is empty")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise StudyError(f"{row.place}: the question is longer than {MAX_QUESTION_CHARACTERS:,} characters")
    return question


def _alternatives(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split("|"))))


def _answers(row: Row) -> tuple[str, ...]:
    answers = tuple(answer for text in _texts(row, "answer") for answer in _alternatives(text))
    if not answers:
        raise StudyError(f"{row.place}: the answer is empty")
    return answers


def _number(text: str, row: Row, dataset: Dataset, typed: bool) -> str:
    hint = 'set decimal = "," or decimal = "." in datasets.toml'
    if dataset.decimal is None and row.semicolons and _GROUPED_BY_POINT.search(text):
        raise StudyError(f"{row.place}: the point in the answer `{text}` may separate thousands; {hint}")
    written = (text.translate(_SWAP_MARKS) if dataset.decimal == "," and not typed else text).removeprefix("+")
    found = VALUE.match(written)
    is_whole = found and _UNIT.fullmatch(written, found.end()) and not re.match(r"\D*0,", written)
    if found and is_whole and (number := canonical(found)):
        return number
    advice = f"; if its comma is a decimal mark, {hint}" if "," in text else ""
    raise StudyError(f"{row.place}: the answer `{text[:60]}` is not a number{advice}")


def _gold_steps(texts: list[str]) -> str | None:
    """One line for each derived number, however the cell lays its steps out."""
    text = "\n".join(texts)
    notes = [
        f"<<{found.expression.render().replace(' ', '')}={plain(found.value)}>>"
        for found in equations_in(text)
        if found.expression
    ]
    return "\n".join(notes or re.split(r"[;|\n]|, ", text)) or None
