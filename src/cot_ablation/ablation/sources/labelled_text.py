"""A prompt as plain text or markdown, with any consistent labels."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet
from cot_ablation.ablation.sources.labels import ANSWER, QUESTION, Label, labels_in
from cot_ablation.core.errors import StudyError
from cot_ablation.core.prompt import Layout, Prompt
from cot_ablation.text.english import CUE

_NOTE = re.compile(
    r"""^(?:.*\bcanary[ ]GUID\b.*(?:\n-{3,}$)?     # a benchmark's canary, and the rule under it
          | \#[ ][A-Z]{4,}:[ ]\{.*\}               # a line of metadata
    )$\n?""",
    re.MULTILINE | re.VERBOSE,
)
_SEPARATOR = re.compile(r"(?:\n\s*(?:-{3,}|={3,}|\*{3,}|#{3,}|_{3,}))?\s*\Z")
_PLACEHOLDER = re.compile(r"\W*|[{<\[$%]+ ?[\w. ]{0,30}[}>\]]*s?|[A-Z_]+|question|input")
_QUESTION_LINE_END = re.compile(r"(?<=[?？])\n\s*")
_PROGRAM_START = re.compile(r"\n\s*(?=```|def \w+\(|# solution)")
_SHORTEST_RATIONALE = 20


class _Block(NamedTuple):
    """One exemplar's stretch of the text."""

    start: int
    end: int
    labels: list[Label]


def from_text(text: str, path: Path, *, drop_notes: bool = True) -> ExemplarSet:
    stored = text
    if drop_notes:
        text = _NOTE.sub("", text)
    blocks = _blocks(text, labels_in(text))
    if blocks and _is_open_slot(text, blocks[-1]):
        blocks.pop()
    if not blocks:
        raise StudyError(
            f"{path}: expected exemplars, each a line that starts with a label such as `Q:`, and then one that starts "
            "with a label such as `A:` or holds a cue such as `Let's think step by step`"
        )
    exemplars = []
    line, searched = 1, 0
    for block, divide in zip(blocks, _divides(text, blocks), strict=True):
        # Lines are counted in the file as it is stored, notes included.
        at = max(stored.find(text[block.start : block.end].partition("\n")[0], searched), searched)
        line, searched = line + stored.count("\n", searched, at), at + 1
        exemplars.append(_exemplar(text, block, divide, f"{path}, line {line}"))
    asking = next((label for label in blocks[0].labels if label.role == QUESTION), blocks[0].labels[0])
    layout = Layout(before_question=text[asking.start : asking.end])
    return with_usual_layout(exemplars, Prompt((), layout, text[: blocks[0].start].strip()))


def with_usual_layout(exemplars: list[Exemplar], frame: Prompt) -> ExemplarSet:
    """The commonest layout serves for the question that is asked. An exemplar keeps its own where that differs."""
    layouts = [exemplar.layout or frame.layout for exemplar in exemplars]
    separator = Counter(layout.after_answer for layout in layouts[:-1] or [Layout()]).most_common(1)[0][0]
    layouts[-1] = replace(layouts[-1], after_answer=separator)
    [(usual, _)] = Counter(layouts).most_common(1)
    if not usual.before_question and frame.layout.before_question:  # The questions hold their context and labels.
        usual = replace(usual, before_question=frame.layout.before_question, is_label_optional=True)
        usual = replace(usual, context_label=_shared_label([exemplar.question for exemplar in exemplars]))
    if usual == layouts[0] != layouts[-1] or len(layouts) == 1:  # Numbered labels go on counting.
        labels = (re.sub(r"\d+", str(len(layouts) + 1), text) for text in (usual.before_question, usual.before_answer))
        usual = replace(usual, before_question=next(labels), before_answer=next(labels))
    laid_out = (
        replace(exemplar, layout=None if layout == usual else layout)
        for exemplar, layout in zip(exemplars, layouts, strict=True)
    )
    return ExemplarSet(tuple(laid_out), replace(frame, layout=usual))


def _shared_label(questions: list[str]) -> str:
    """The one that opens them all, with the space after it."""
    first = labels_in(questions[0])[:1]
    label = questions[0][: first[0].end] if first and first[0].start == 0 else ""
    return label if all(question.startswith(label) for question in questions) else ""


def _blocks(text: str, labels: list[Label]) -> list[_Block]:
    """Exemplars open with the first label that recurs, or that is known to mark a question."""
    counts = Counter(label.key for label in labels)
    first = next((label for label in labels if counts[label.key] > 1 or label.role == QUESTION), None)
    if first is None or first.role == ANSWER:
        return []
    # A label such as `Passage:` may come several times before one answer.
    may_repeat = first.role != QUESTION and any(label.role == ANSWER for label in labels)
    groups: list[list[Label]] = []
    for label in labels[labels.index(first) :]:
        awaits_answer = may_repeat and groups and not any(earlier.role == ANSWER for earlier in groups[-1])
        if label.key == first.key and not awaits_answer:
            groups.append([])
        groups[-1].append(label)
    ends = [*(group[0].start for group in groups[1:]), len(text)]
    return [_Block(group[0].start, end, group) for group, end in zip(groups, ends, strict=True)]


def _is_open_slot(text: str, block: _Block) -> bool:
    """A template may end on a place for the question, such as `Q: {question}`."""
    ends = [*(label.start for label in block.labels[1:]), block.end]
    contents = (CUE.sub("", text[label.end : end]).strip() for label, end in zip(block.labels, ends, strict=True))
    return all(map(_PLACEHOLDER.fullmatch, contents))


def _divides(text: str, blocks: list[_Block]) -> list[tuple[int, int] | None]:
    """For each block, the span between its question and its answer, by the surest sign that most of them have."""
    for find in (_by_known_label, _by_cue, _by_other_label, _by_line):
        spans = find(text, blocks)
        if 2 * sum(span is not None for span in spans) >= len(blocks):
            return spans
    return [None] * len(blocks)


def _span(label: Label | None) -> tuple[int, int] | None:
    return (label.start, label.end) if label else None


def _by_known_label(_: str, blocks: list[_Block]) -> list[tuple[int, int] | None]:
    return [_span(next((label for label in block.labels if label.role == ANSWER), None)) for block in blocks]


def _by_cue(text: str, blocks: list[_Block]) -> list[tuple[int, int] | None]:
    """The cue belongs to the answer, so the span is empty."""
    spans: list[tuple[int, int] | None] = []
    for block in blocks:
        starts = (line.end() for line in re.compile("\n").finditer(text, block.labels[0].end, block.end))
        labelled = {label.start for label in block.labels}
        cue = next((at for at in starts if at not in labelled and CUE.match(text, at)), None)
        spans.append(None if cue is None else (cue, cue))
    return spans


def _by_other_label(text: str, blocks: list[_Block]) -> list[tuple[int, int] | None]:
    """In any language: the last label that each block has once, and that a rationale's worth of text follows."""
    singles = []
    for block in blocks:
        counts = Counter(label.key for label in block.labels)
        singles.append({label.key: label for label in block.labels[1:] if counts[label.key] == 1})
    shared = [key for key in singles[0] if all(key in own for own in singles)]
    for key in reversed(shared):
        lengths = [len(text[own[key].end : block.end].strip()) for own, block in zip(singles, blocks, strict=True)]
        if median(lengths) >= _SHORTEST_RATIONALE or key == shared[0]:
            return [_span(own[key]) for own in singles]
    return [None] * len(blocks)


def _by_line(text: str, blocks: list[_Block]) -> list[tuple[int, int] | None]:
    """With nothing else to go by, the answer starts on the line after the question mark."""
    spans: list[tuple[int, int] | None] = []
    for block in blocks:
        found = _PROGRAM_START.search(text, block.start, block.end)
        found = found or _QUESTION_LINE_END.search(text, block.start, block.end)
        spans.append((found.end(), found.end()) if found else None)
    return spans


def _exemplar(text: str, block: _Block, divide: tuple[int, int] | None, place: str) -> Exemplar:
    if divide is None:
        raise StudyError(f"{place}: this exemplar has no answer; start it on a line of its own with `A:`")
    answer_labels = [label.name for label in block.labels if label.role == ANSWER]
    if answer_labels.count("a") > 1 and answer_labels[0] == "a":
        raise StudyError(f"{place}: this exemplar has two answers, or the next one lacks its `Q:`")
    start = _question_start(block, divide[0])
    question = text[start : divide[0]].rstrip()
    rest = text[divide[1] : block.end]
    rationale = _SEPARATOR.sub("", rest, count=1) if rest.strip() else ""
    if not question or not rationale:
        raise StudyError(f"{place}: this exemplar has no {'answer' if question else 'question'}")
    layout = Layout(text[block.start : start], text[start + len(question) : divide[1]], rest[len(rationale) :])
    return Exemplar(question, rationale, place, layout)


def _question_start(block: _Block, end: int) -> int:
    """After its label. Context that comes before that label is part of the question, labels and all."""
    first, *others = (label for label in block.labels if label.start < end)
    asking = next((label for label in others if label.role == QUESTION), None)
    if first.role == QUESTION or asking is None:
        return first.end
    return asking.end if asking.start <= first.end else block.start
