"""From a row of a file to a problem, for each task."""

import re
from dataclasses import replace

from cot_ablation.core.errors import StudyError
from cot_ablation.core.problem import Problem
from cot_ablation.datasets.cells import as_texts, listed_texts, without_working
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.gold_letter import gold_letters
from cot_ablation.datasets.gold_number import gold_number
from cot_ablation.datasets.gold_steps import gold_steps
from cot_ablation.datasets.latex import bare, last_box
from cot_ablation.datasets.refusals import NoAnswerError, line
from cot_ablation.datasets.tables import Row

_TRUTH = {"true": "yes", "false": "no"}
_YES_OR_NO = _TRUTH | {"yes": "yes", "y": "yes", "1": "yes", "no": "no", "n": "no", "0": "no"}
_BEFORE_A_REASON = re.compile(r"(yes|no|true|false)[.,!:](?:\s.*)?", re.DOTALL)
_PROSE = re.compile(r"(?:\b[a-z]{2,}[,.]? ){5}")
_LATEX_TEXT = re.compile(r"\\(?:text|mbox)\w*\{[^{}]*\}")


def arithmetic_problem(row: Row, dataset: Dataset) -> Problem:
    stated, rationale = row.fields.get("answer"), ""
    if isinstance(stated, str) and "####" in stated:
        rationale, _, answer = stated.rpartition("####")
        row = replace(row, fields=row.fields | {"answer": answer})
    elif isinstance(stated, str) and "\\boxed" in stated:
        row = replace(row, fields=row.fields | {"answer": bare(stated)})
    answers = [gold_number(text, row, dataset) for text in _answers(row)]
    return Problem(row.question, tuple(answers), gold_steps(row, dataset) or rationale.strip() or None)


def qa_problem(row: Row, dataset: Dataset) -> Problem:
    answers = _answers(row)
    if len(answers) == 1 and (word := _TRUTH.get(answers[0].lower())):
        answers = (word,) if isinstance(row.fields["answer"], bool) else (word, *answers)
    return Problem(row.question, _with_aliases(answers, row), entities=_entities(row))


def choice_problem(row: Row, dataset: Dataset) -> Problem:
    return Problem(row.question, gold_letters(row, dataset.answer_is), choices=row.options.texts)


def yes_no_problem(row: Row, dataset: Dataset) -> Problem:
    stated = " | ".join(_answers(row))
    explained = _BEFORE_A_REASON.fullmatch(stated.lower())
    word = _YES_OR_NO.get(explained[1] if explained else stated.lower().removesuffix(".0"))
    if word is None:
        advice = f"To score other words, set in datasets.toml:{line('task', 'exact')}"
        raise NoAnswerError(f"{row.place}: the answer `{stated[:60]}` is neither yes nor no", advice)
    return Problem(row.question, (word,))


def math_problem(row: Row, dataset: Dataset) -> Problem:
    """Brackets and bars belong to the mathematics, so only a true list holds several answers."""
    answers = []
    for text in _required(as_texts(row.fields.get("answer"), "answer", row.place), row):
        answer = bare(text.rpartition("####")[2].strip())
        is_prose = last_box(text) is None and _PROSE.search(_LATEX_TEXT.sub("", answer))
        if not answer or is_prose:
            raise NoAnswerError(f"{row.place}: the solution `{text[:60]}` has no answer in a \\boxed{{...}}")
        answers.append(answer)
    return Problem(row.question, tuple(answers))


def exact_problem(row: Row, dataset: Dataset) -> Problem:
    answers = _required(as_texts(without_working(row.fields.get("answer")), "answer", row.place), row)
    if len(answers) > 1:
        raise StudyError(
            f"{row.place}: the answer is a list, which may be one answer or several. Store it as one text, "
            "and any other accepted ones in a column `aliases`."
        )
    return Problem(row.question, _with_aliases(answers, row), entities=_entities(row))


def _entities(row: Row) -> tuple[tuple[str, ...], ...] | None:
    """An empty list says that there is none; a blank cell, that they are unknown."""
    listed = [name for text in _texts(row, "entities") for name in text.split(";")]
    entities = tuple(names for entity in listed if (names := _alternatives(entity)))
    return entities if entities or row.fields.get("entities") in ([], "[]") else None


def _texts(row: Row, field: str) -> list[str]:
    return listed_texts(row.fields.get(field), field, row.place)


def _alternatives(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split("|"))))


def _answers(row: Row) -> tuple[str, ...]:
    stated = row.fields.get("answer")
    if isinstance(stated, str) and stated.isalnum():  # Most are, and a large file is read by every worker.
        return (stated,)
    texts = listed_texts(without_working(stated), "answer", row.place)
    return _required([answer for text in texts for answer in _alternatives(text)], row)


def _required(answers: list[str], row: Row) -> tuple[str, ...]:
    if not answers:
        raise NoAnswerError(f"{row.place}: the answer is empty")
    return tuple(answers)


def _with_aliases(answers: tuple[str, ...], row: Row) -> tuple[str, ...]:
    aliases = [alias for text in _texts(row, "aliases") for alias in _alternatives(text)]
    return (*answers, *(alias for alias in dict.fromkeys(aliases) if alias not in answers))
