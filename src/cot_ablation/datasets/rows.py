"""From a row of a file to a problem, for each task."""

import ast
import re
from contextlib import suppress
from decimal import Decimal

from cot_ablation.core.errors import StudyError
from cot_ablation.core.problem import Problem
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.tables import Row
from cot_ablation.text.equations import equations_in
from cot_ablation.text.numbers import CURRENCY, as_decimal
from cot_ablation.text.values import VALUE, canonical

MAX_QUESTION_CHARACTERS = 100_000
_MULTIPLIER = r"(?:bn|mn|mil|dozen|half|halves|third|quarter|fourth|fifth|tenth|hundred|thousand|.{1,3}illion|lakh)s?\b"
_UNIT = re.compile(rf"\s?(?:%|{CURRENCY})?(?: (?!{_MULTIPLIER})[^\W\d]{{2,}}(?:[ /][^\W\d]+){{0,2}}| [a-jln-z])?\.?")
_GROUPED_BY_POINT = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])0,\d|\d,(?!\d{3}\b|\d\d,\d)\d")
_MARK = re.compile(r"(?<=\d)[.,](?=\d)")


def arithmetic_problem(row: Row, dataset: Dataset) -> Problem:
    stated, steps = row.fields["answer"], _gold_steps(row, dataset)
    if isinstance(stated, str) and "####" in stated:
        rationale, _, answer = stated.rpartition("####")
        row, steps = Row(row.place, row.fields | {"answer": answer}), steps or rationale.strip() or None
    answers = (_number(_with_decimal_points(text, row, "answer", dataset), row, "answer") for text in _answers(row))
    return Problem(_question(row), tuple(answers), steps)


def qa_problem(row: Row, dataset: Dataset) -> Problem:
    listed = [name for text in _texts(row, "entities") for name in text.split(";")]
    entities = tuple(names for entity in listed if (names := _alternatives(entity)))
    # An empty list says that there is no bridging entity; a blank cell, that it is unknown.
    is_known = bool(entities) or row.fields.get("entities") in ([], "[]")
    return Problem(_question(row), _answers(row), entities=entities if is_known else None)


def choice_problem(row: Row, dataset: Dataset) -> Problem:
    question = _question(row)
    choices = tuple(text.strip() for text in re.split(r"(?:^|\s)\([A-Z]\)", question)[1:])
    letters = tuple(answer.strip("()").upper() for answer in _answers(row))
    return Problem(question, letters, choices=choices)


def yes_no_problem(row: Row, dataset: Dataset) -> Problem:
    words = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
    stated = _answers(row)[0]
    if stated.lower() not in words:
        raise StudyError(f"{row.place}: the answer `{stated[:60]}` is neither yes nor no")
    return Problem(_question(row), (words[stated.lower()],))


def math_problem(row: Row, dataset: Dataset) -> Problem:
    return Problem(_question(row), tuple(_texts(row, "answer")))


def exact_problem(row: Row, dataset: Dataset) -> Problem:
    return Problem(_question(row), (str(row.fields["answer"]).strip(),))


def _texts(row: Row, field: str) -> list[str]:
    cell = row.fields.get(field)
    cell = cell.get("text", cell) if isinstance(cell, dict) else cell  # SQuAD's layout for answers
    if field != "question" and isinstance(cell, str) and cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, SyntaxError, RecursionError):  # A list, as pandas writes one into a cell
            cell = ast.literal_eval(cell.replace("' '", "', '"))
    texts = []
    for item in cell if isinstance(cell, list) else [cell]:
        if not isinstance(item, str | int | float | Decimal | None):
            raise StudyError(f"{row.place}: the {field} is a {type(item).__name__} ({item}); store it as text")
        if isinstance(item, bool):
            item = "yes" if item else "no"
        text = f"{Decimal(repr(item)).normalize():f}" if isinstance(item, float) else "" if item is None else str(item)
        texts.append(text.replace("\r\n", "\n").strip().encode(errors="replace").decode())
    return list(filter(None, texts))


def _question(row: Row) -> str:
    question = "\n".join(_texts(row, "question"))
    if not question:
        raise StudyError(f"{row.place}: the question is empty")
    if question.lower().rstrip(":") in ("total", "sum", "average", "mean"):
        raise StudyError(f"{row.place}: `{question}` looks like a summary row, not a question; delete it")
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


def _with_decimal_points(text: str, row: Row, field: str, dataset: Dataset) -> str:
    if dataset.decimal == "," and isinstance(row.fields[field], str):
        text = _MARK.sub(lambda mark: "." if mark[0] == "," else ",", text)
    if _DECIMAL_COMMA.search(text) or (dataset.decimal is None and row.semicolons and _GROUPED_BY_POINT.search(text)):
        raise StudyError(
            f"{row.place}: the {field} `{text[:60]}` is ambiguous; say whether the decimal mark is "
            'decimal = "," or decimal = "." in datasets.toml, and put a space after a comma in a list'
        )
    return text


def _number(text: str, row: Row, field: str) -> str:
    written = text.lower().removeprefix("+").replace("usd", "$")
    found = VALUE.match(written)
    if found and _UNIT.fullmatch(written, found.end()) and (number := canonical(found)):
        return number
    raise StudyError(f"{row.place}: the {field} `{text[:60]}` is not a number")


def _gold_steps(row: Row, dataset: Dataset) -> str | None:
    """A calculator note for each derived number, however the cell lays its steps out."""
    text = "\n".join(_texts(row, "steps"))
    if not text:
        return None
    text = _with_decimal_points(text, row, "steps", dataset)
    notes = [
        f"<<{found.expression.render().replace(' ', '')}={as_decimal(found.value)}>>"
        for found in equations_in(text)
        if found.expression
    ]
    listed = () if notes else filter(None, map(str.strip, re.split(r"[;|\n]|, ", text)))
    return "\n".join(notes or (f"<<={_number(item, row, 'step')}>>" for item in listed))
