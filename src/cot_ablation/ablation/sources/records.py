"""Demonstrations as records: JSON and JSON Lines from Auto-CoT, Active-Prompt and DSPy, and chat `messages`."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet
from cot_ablation.ablation.sources.labelled_text import from_text, with_usual_layout
from cot_ablation.ablation.sources.labels import ANSWER, QUESTION, labels_in
from cot_ablation.core.errors import StudyError
from cot_ablation.core.prompt import Layout, Prompt
from cot_ablation.text.english import ANSWER_MARKER

Record = Mapping[str, Any]

_QUESTION_KEYS = ("question", "problem", "input", "query", "q", "user", "prompt")
_RATIONALE_KEYS = (
    *("rationale", "reasoning", "gold_reasoning", "chain_of_thought", "cot", "cot_content"),
    *("explanation", "solution", "thought"),
)
_ANSWER_KEYS = ("pred_ans", "answer", "target", "output", "response", "a", "assistant", "completion", "gold_ans")
_INSTRUCTION_KEYS = ("instruction", "instructions", "signature_instructions", "description")
_ROLES = {"system": "system", "developer": "system", "user": "user", "human": "user"}
_ROLES |= dict.fromkeys(("assistant", "ai", "model"), "assistant")
_LETTERED = re.compile(r"\(?[A-Za-z][).:]")


def from_json(text: str, path: Path, default: Layout) -> ExemplarSet:
    documents = _documents(text, path)
    records = list(_records(documents))
    if not records:
        raise StudyError(
            f"{path}: found no demonstrations: objects with a `question` and a `rationale`, or `messages`. "
            "If one of its strings is the whole prompt, save that as a .txt file"
        )
    if "role" in records[0]:
        return _from_messages(records, path, default)
    has_answers = any(_field(record, _ANSWER_KEYS) for record in records)
    exemplars = []
    for number, record in enumerate(records, 1):
        place = f"{path}, demonstration {number}"
        if has_answers and not _field(record, _ANSWER_KEYS) and not ANSWER_MARKER.search(answer_of(record)):
            raise StudyError(f"{place}: it has no answer, though others do")
        exemplars.append(labelled_exemplar(question_of(record), answer_of(record), place, default))
    return with_usual_layout(exemplars, Prompt((), default, _instruction(documents[0])))


def text_of(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):  # A part of a chat message
        return text_of(value.get("text"))
    text = "" if value is None else str(value)
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n")).encode(errors="replace").decode().strip()


def question_of(record: Record) -> str:
    question = "\n".join(filter(None, [_field(record, ("context", "passage")), _field(record, _QUESTION_KEYS)]))
    options = record.get("choices") or record.get("options")
    if not isinstance(options, list):
        return question
    for letter, option in zip(ascii_uppercase, map(text_of, options), strict=False):
        question += f"\n{option}" if _LETTERED.match(option) else f"\n({letter}) {option}"
    return question


def answer_of(record: Record) -> str:
    """The rationale, and the answer in the sentence with which these tools end it."""
    rationale, answer = _field(record, _RATIONALE_KEYS), _field(record, _ANSWER_KEYS)
    if not rationale or not answer:
        return rationale or answer
    if ANSWER_MARKER.search(rationale, max(len(rationale) - len(answer) - 40, 0)):
        return rationale
    closing = answer if ANSWER_MARKER.search(answer) else f"The answer is {answer.removesuffix('.')}."
    is_finished = rationale.rstrip("\"')$").endswith((".", "!", "?", "。"))
    return f"{rationale} {closing}" if is_finished else f"{rationale}\n{closing}"


def labelled_exemplar(question: str, answer: str, place: str, layout: Layout) -> Exemplar:
    """Some tools store the labels with the question, as in `Q: ...\\nA:`."""
    labels = labels_in(question)
    if labels and labels[-1].role == ANSWER and labels[-1].end == len(question):
        asked = question[: labels[-1].start].rstrip()
        layout, question = replace(layout, before_answer=f"{question[len(asked) :]} "), asked
    if labels and labels[0].role == QUESTION and labels[0].start == 0 and not layout.is_instruction:
        layout, question = replace(layout, before_question=question[: labels[0].end]), question[labels[0].end :]
    if not question or not answer:
        raise StudyError(f"{place}: it has no {'rationale or answer' if question else 'question'}")
    return Exemplar(question, answer, place, layout)


def _documents(text: str, path: Path) -> list[Any]:
    """One JSON value, or several after each other."""
    documents = []
    try:
        at = len(text) - len(text.lstrip())
        while at < len(text):
            document, end = json.JSONDecoder(parse_constant=lambda _: None).raw_decode(text, at)
            documents.append(document)
            at = len(text) - len(text[end:].lstrip())
    except (ValueError, RecursionError) as error:
        raise StudyError(f"{path}: not valid JSON: {error}") from None
    return documents


def _records(value: object) -> Iterator[Record]:
    """At whatever depth. Of several lists in one object, the first that holds any is the prompt."""
    if isinstance(value, list):
        # Among demonstrations, a damaged one must be refused, and not passed over.
        is_of_records = any(map(_is_record, value))
        for element in value:
            yield from [_lowered(element)] if is_of_records and isinstance(element, dict) else _records(element)
    elif isinstance(value, dict):
        fields = _lowered(value)
        ordered = [[fields]] if _is_record(fields) else [fields.get("demos"), *fields.values()]
        yield from next(filter(None, (list(_records(inner)) for inner in ordered)), [])


def _lowered(value: dict[str, Any]) -> Record:
    return {key.lower(): inner for key, inner in value.items()}


def _is_record(value: object) -> bool:
    fields = _lowered(value) if isinstance(value, dict) else {}
    asks = any(isinstance(fields.get(key), str) for key in _QUESTION_KEYS)
    return "role" in fields or bool(asks and answer_of(fields))


def _field(record: Record, keys: tuple[str, ...]) -> str:
    return next(filter(None, (text_of(record.get(key)) for key in keys)), "")


def _instruction(document: object) -> str:
    if not isinstance(document, dict) or next(_records([document]), None) == document:
        return ""
    own = (value for key, value in document.items() if key in _INSTRUCTION_KEYS and isinstance(value, str))
    return text_of(next(own, None)) or next(filter(None, map(_instruction, document.values())), "")


def _from_messages(messages: list[Record], path: Path, default: Layout) -> ExemplarSet:
    system: list[str] = []
    exemplars: list[Exemplar] = []
    asked: list[str] = []
    for number, message in enumerate(messages, 1):
        role = _ROLES.get(text_of(message.get("role")).lower())
        if role is None:
            raise StudyError(f"{path}, message {number}: expected the `role` system, user or assistant")
        if role != "assistant":
            (asked if role == "user" else system).append(text_of(message.get("content")))
        else:
            place = f"{path}, message {number}"
            exemplars.append(Exemplar("\n\n".join(asked), text_of(message.get("content")), place))
            if not exemplars[-1].question or not exemplars[-1].rationale:
                raise StudyError(f"{place}: expected a user's message and then an assistant's, each with `content`")
            asked = []
    frame = Prompt((), default, system="\n\n".join(dict.fromkeys(system)))
    if not exemplars:  # All of the demonstrations stand in one message.
        found = from_text("\n\n".join(asked), path)
        return replace(found, frame=replace(found.frame, system=frame.system))
    return ExemplarSet(tuple(exemplars), frame)
