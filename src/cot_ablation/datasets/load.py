"""The problems that a dataset's file holds."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from cot_ablation.core.errors import StudyError
from cot_ablation.core.problem import Problem
from cot_ablation.datasets.cells import squeezed
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.gold_letter import form_of_answers
from cot_ablation.datasets.lead_in import shared_lead_in
from cot_ablation.datasets.options import OptionStyle, options_in, stem_of
from cot_ablation.datasets.refusals import NoAnswerError, line
from cot_ablation.datasets.tables import Row, RowReader

_LABEL = re.compile(r"^(?:[^\W\d]+ ){0,2}[^\W\d]+:(?=\s|$)", re.MULTILINE)
_QUOTE = re.compile('["“”]')
_MOST_NAMED = 3
_TOO_MANY_FOR_CHANCE = 20

FromRow = Callable[[Row, Dataset], Problem]


@dataclass(frozen=True)
class Loaded:
    problems: list[Problem]
    notes: tuple[str, ...] = ()
    """What was left out, and why."""


def read_problems(dataset: Dataset, fixtures: Path, from_row: FromRow) -> list[Problem]:
    """A problem for each row, repeated questions included, with no check that the questions are complete."""
    reader = RowReader(fixtures / (dataset.path or ""), dataset, OptionStyle(), is_lenient=True)
    return _read(reader, from_row).problems


def load_file(dataset: Dataset, fixtures: Path, from_row: FromRow, style: OptionStyle) -> Loaded:
    """The items to be sent. Options from a column are laid out in `style`."""
    read = _read(RowReader(fixtures / (dataset.path or ""), dataset, style), from_row)
    distinct = without_repeats(read.problems)
    notes = [note.replace(f"{fixtures}{os.sep}", "") for note in read.notes]
    golds = {problem.answers for problem in distinct.problems if problem.choices}
    if len(golds) == 1 and len(distinct.problems) >= _TOO_MANY_FOR_CHANCE:
        notes.append(f"The answer is always option {golds.pop()[0]}, so a liking for that letter passes for skill.")
    if dataset.group:
        groups = len({problem.group or problem.question for problem in distinct.problems})
        notes.append(f"The file has {groups} groups by `{dataset.group}`; each is one unit in every interval and test.")
    return Loaded(distinct.problems, (*notes, *distinct.notes))


def _read(reader: RowReader, from_row: FromRow) -> Loaded:
    dataset = reader.dataset
    if dataset.task == "choice" and dataset.answer_is is None:
        dataset = msgspec.structs.replace(dataset, answer_is=form_of_answers(reader))
    problems: list[Problem] = []
    first_fault, faults = None, 0
    for row in reader:
        try:
            problem = from_row(row, dataset)
        except NoAnswerError as error:
            first_fault, faults = first_fault or error, faults + 1
        else:
            problems.append(replace(problem, group=row.fields["group"]) if dataset.group else problem)
    if first_fault is None:
        if not problems:
            raise StudyError(f"{reader.path}: no questions found")
        return Loaded(problems)
    if not problems:
        column = reader.columns_read["answer"]
        raise StudyError(f"{first_fault}. No row has a usable answer in `{column}`. {first_fault.advice}")
    count = f"{faults} of {faults + len(problems)} rows without a usable answer"
    if not dataset.skip_unanswerable:
        skipping = f"To leave out the {count}, add to its table in datasets.toml:{line('skip_unanswerable', True)}"
        raise StudyError(f"{first_fault}. {first_fault.advice}{skipping}")
    return Loaded(problems, (f"Left out {count}, such as {first_fault}.",))


def without_exemplars(loaded: Loaded, exemplar_questions: Sequence[str]) -> Loaded:
    """The prompt would show such an item's answer."""
    lead_in = shared_lead_in(exemplar_questions)
    shown = {_content(text) for question in exemplar_questions for text in (question, question.removeprefix(lead_in))}
    stems = {(options_in(question), _content(stem_of(question))) for question in exemplar_questions}
    shown_options = {options for options, _ in stems if options}

    def is_shown(problem: Problem) -> bool:
        if problem.choices in shown_options:  # They may be laid out in another way.
            return (problem.choices, _content(stem_of(problem.question))) in stems
        return _content(problem.question) in shown

    kept, leaked = [], []
    for problem in loaded.problems:
        if is_shown(problem):
            leaked.append(repr(problem.question[:80]))
        else:
            kept.append(problem)
    if not leaked:
        return loaded
    named = ", ".join(leaked[:_MOST_NAMED]) + (" and others" if len(leaked) > _MOST_NAMED else "")
    note = f"Left out {len(leaked)} of {len(loaded.problems)} items that the prompt also shows as exemplars: {named}."
    return Loaded(kept, (*loaded.notes, note))


def _content(question: str) -> str:
    """A prompt may add quotes, a full stop, and labels such as `Context:` before the parts of a question."""
    unlabelled = _LABEL.sub("", question) if ":" in question else question
    return squeezed(_QUOTE.sub("", unlabelled)).removesuffix(".")


def without_repeats(problems: list[Problem]) -> Loaded:
    """Rows with the same question share one reply, so they are one item."""
    firsts: dict[str, Problem] = {}
    disputed = []
    for problem in problems:
        first = firsts.setdefault(problem.question, problem)
        if first.answers != problem.answers:
            disputed.append(first.question)
    notes = []
    if repeats := len(problems) - len(firsts):
        notes.append(f"{repeats} of {len(problems)} rows repeat an earlier question; a repeated question counts once.")
    if disputed:
        notes.append(
            f"{len(disputed)} repeated rows give another answer, such as {disputed[0][:80]!r}; the first holds."
        )
    return Loaded(list(firsts.values()), tuple(notes))
