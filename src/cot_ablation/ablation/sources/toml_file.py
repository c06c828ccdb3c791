"""Our own exemplar file, which can say more than a prompt does."""

import re
from pathlib import Path

import msgspec

from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet
from cot_ablation.ablation.settings import SETTINGS
from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import check_choices, check_version, convert, parse_toml
from cot_ablation.core.prompt import Layout, Prompt

_HEADER = re.compile(r"\s*\[\[\s*exemplar")


class _Entry(msgspec.Struct):
    question: str
    rationale: str
    written: dict[str, str] = {}
    constants: tuple[float, ...] = ()
    question_uses: dict[str, int] = {}
    distractors: tuple[str, ...] = ()


class _Document(msgspec.Struct):
    exemplar: list[object]
    version: int = 1
    instruction: str = ""
    labels: tuple[str, str] | None = None
    entities: dict[str, list[str]] = {}


def from_toml(text: str, path: Path, default: Layout) -> ExemplarSet:
    document = convert(parse_toml(text, path), _Document, str(path))
    check_version(document.version, 1, path)
    if not document.exemplar:
        raise StudyError(f"{path}: expected at least one [[exemplar]]")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if _HEADER.match(line)]
    exemplars = []
    for index, table in enumerate(document.exemplar):
        place = f"{path}, line {lines[index]}" if index < len(lines) else f"{path}, exemplar {index + 1}"
        exemplars.append(_exemplar(convert(table, _Entry, place), place))
    layout = Layout.labelled(*document.labels) if document.labels else default
    return ExemplarSet(tuple(exemplars), Prompt((), layout, _unindented(document.instruction)), document.entities)


def _exemplar(entry: _Entry, place: str) -> Exemplar:
    check_choices("setting", entry.written, SETTINGS, place)
    if not entry.question.strip() or not entry.rationale.strip():
        raise StudyError(f"{place}: the question or the rationale is empty")
    try:
        uses = {float(number): count for number, count in entry.question_uses.items()}
    except ValueError:
        raise StudyError(f"{place}: the keys of `question_uses` must be numbers") from None
    return Exemplar(
        _unindented(entry.question),
        _unindented(entry.rationale),
        place,
        written={setting: _unindented(rationale) for setting, rationale in entry.written.items()},
        constants=entry.constants,
        question_uses=uses,
        distractors=tuple(map(_unindented, entry.distractors)),
    )


def _unindented(text: str) -> str:
    return "\n".join(line.strip() for line in text.strip().split("\n"))
