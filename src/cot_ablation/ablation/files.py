"""Reading exemplar sets, from an ordinary few-shot text file or from TOML."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.settings import SETTINGS
from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import check_choices, convert, parse_toml, read_text
from cot_ablation.core.prompt import Demonstration, Layout, Prompt

_LABEL = re.compile(r"^[^\S\n]*((q|question)|a|answer)[^\S\n]*:", re.IGNORECASE | re.MULTILINE)
_MARKED = re.compile(r"\[([^\[\]\n]+)\]\(([a-z_ ]+)\)")
_PLACEHOLDER = re.compile(r"\W*\w*\W*")


@dataclass(frozen=True)
class ExemplarSet:
    exemplars: tuple[Exemplar, ...]
    frame: Prompt
    """The labels and the instruction, without demonstrations."""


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


def read_exemplars(path: Path, default_labels: tuple[str, str]) -> ExemplarSet:
    text = read_text(path)
    found = _from_toml(text, path, default_labels) if path.suffix.lower() == ".toml" else _from_text(text, path)
    return replace(found, exemplars=tuple(map(_without_markup, found.exemplars)))


def read_written_prompt(path: Path) -> Prompt:
    """A whole prompt that is sent as it stands."""
    text = read_text(path).strip()
    found = _from_text(text, path)
    pairs = tuple(Demonstration(exemplar.question, exemplar.rationale) for exemplar in found.exemplars)
    has_open_slot = len(pairs) < sum(bool(label[2]) for label in _LABEL.finditer(text))
    return replace(found.frame, demonstrations=pairs, verbatim=None if has_open_slot else text)


def _from_text(text: str, path: Path) -> ExemplarSet:
    labels = list(_LABEL.finditer(text))
    starts = [index for index, label in enumerate(labels) if label[2]]
    exemplars = []
    line, counted = 1, 0
    for first, following in zip(starts, [*starts[1:], len(labels)], strict=False):
        asked = labels[first]
        line, counted = line + text.count("\n", counted, asked.start()), asked.start()
        end = labels[following].start() if following < len(labels) else len(text)
        answered = labels[first + 1] if first + 1 < following else None
        question = _trim(text[asked.end() : answered.start() if answered else end])
        rationale = _trim(text[answered.end() : end]) if answered else ""
        if following == len(labels) and not rationale and _PLACEHOLDER.fullmatch(question):
            break  # The open slot that ends a prompt template, such as `Q: {question}`.
        if following - first > 2:
            raise StudyError(f"{path}, line {line}: this exemplar has two answers, or the next one lacks its `Q:`")
        if not question or not rationale:
            lacking = "answer; start it on a line of its own with `A:`" if question else "question"
            raise StudyError(f"{path}, line {line}: this exemplar has no {lacking}")
        exemplars.append(Exemplar(question, rationale, f"{path}, line {line}"))
    if not exemplars or starts[0] != 0:
        raise StudyError(
            f"{path}: expected exemplars, each a line that starts with `Q:` or `Question:` "
            "and then one that starts with `A:` or `Answer:`"
        )
    frame = Prompt((), Layout.labelled(f"{labels[0][1]}:", f"{labels[1][1]}:"), _trim(text[: labels[0].start()]))
    return ExemplarSet(tuple(exemplars), frame)


def _from_toml(text: str, path: Path, default_labels: tuple[str, str]) -> ExemplarSet:
    document = convert(parse_toml(text, path), _Document, str(path))
    if document.version != 1 or not document.exemplar:
        raise StudyError(f"{path}: expected version 1 and at least one [[exemplar]]")
    headers = [n for n, line in enumerate(text.split("\n"), 1) if re.match(r"\s*\[\[\s*exemplar", line)]
    exemplars = []
    for index, table in enumerate(document.exemplar):
        place = f"{path}, line {headers[index]}" if index < len(headers) else f"{path}, exemplar {index + 1}"
        entry = convert(table, _Entry, place)
        check_choices("setting", entry.written, SETTINGS, place)
        try:
            uses = {float(number): count for number, count in entry.question_uses.items()}
        except ValueError:
            raise StudyError(f"{place}: the keys of `question_uses` must be numbers") from None
        exemplars.append(
            Exemplar(
                _trim(entry.question),
                _trim(entry.rationale),
                place,
                written={setting: _trim(rationale) for setting, rationale in entry.written.items()},
                constants=entry.constants,
                question_uses=uses,
                substitutes=document.entities,
                distractors=tuple(map(_trim, entry.distractors)),
            )
        )
    frame = Prompt((), Layout.labelled(*(document.labels or default_labels)), _trim(document.instruction))
    return ExemplarSet(tuple(exemplars), frame)


def _trim(text: str) -> str:
    """Drop the white space that editors leave and nobody sees."""
    return "\n".join(line.strip() for line in text.replace("\xa0", " ").strip().split("\n"))


def _without_markup(exemplar: Exemplar) -> Exemplar:
    types: dict[str, str] = {}

    def unmark(text: str) -> str:
        types.update(_MARKED.findall(text))
        return _MARKED.sub(r"\1", text)

    return replace(
        exemplar,
        question=unmark(exemplar.question),
        rationale=unmark(exemplar.rationale),
        written={setting: unmark(text) for setting, text in exemplar.written.items()},
        distractors=tuple(map(unmark, exemplar.distractors)),
        entity_types=types,
    )
