"""The options of a multiple-choice item: read from a column or from the question, and laid out to be sent."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import as_text, unpacked

LETTERS = ascii_uppercase
_FORMS = ("({})", "{})", "{} )", "{}.", "{}:", "[{}]")
_LABEL = re.compile(r"(?<!\S)(?:\([A-Za-z]\)|\[[A-Za-z]\]|[A-Za-z](?: ?\)|\.(?![A-Za-z]\.)|:))")
_BULLETS = re.compile(r":\n((?:- .*\n)+- .*)\Z")
_HEADING = re.compile(r"(?:\n+[^\n]{1,30}|\s(?i:(?:answer )?(?:choices|options)))[:\uff1a]\s*\Z")
_MOST_STARTS = 20


class Options(NamedTuple):
    texts: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """As the file has them, where it has any. They need not be letters."""


class OptionStyle(NamedTuple):
    lead: str = "\n"
    """Between the question and the first option."""
    form: str = "({})"
    is_lower: bool = False
    between: str = "\n"

    def listed(self, texts: Sequence[str]) -> str:
        letters = LETTERS.lower() if self.is_lower else LETTERS
        return self.between.join(
            f"{self.form.format(letter)} {text}" for letter, text in zip(letters, texts, strict=False)
        )


def options_in(question: str) -> tuple[str, ...]:
    run = _labels_in(question)
    if not run:
        bullets = _BULLETS.search(question)
        return tuple(item[2:].strip() for item in bullets[1].split("\n")) if bullets else ()
    ends = [*(label.start() for label in run[1:]), len(question)]
    texts = [question[label.end() : end].strip() for label, end in zip(run, ends, strict=True)]
    if not any("\n" in text for text in texts[:-1]):
        texts[-1] = texts[-1].partition("\n")[0]  # What follows is an instruction.
    return tuple(text.removesuffix(",").strip() for text in texts)


def stem_of(question: str) -> str:
    """What stands before the options and their heading."""
    run = _labels_in(question)
    return _HEADING.sub("", question[: run[0].start()]) if run else question


def style_of(questions: Iterable[str]) -> OptionStyle:
    """As all of these questions lay their options out, or else the plain style."""
    styles = set(map(_style_of, questions))
    return styles.pop() if len(styles) == 1 else OptionStyle()


def _style_of(question: str) -> OptionStyle:
    run = _labels_in(question)
    if len(run) < 2:
        return OptionStyle()
    stem = question[: run[0].start()]
    heading = _HEADING.search(stem)
    lead = heading[0] if heading else stem[len(stem.rstrip()) :]
    between = "\n" if _starts_line(run[1]) else " "
    return OptionStyle(lead or "\n", re.sub("[A-Za-z]", "{}", run[0][0]), run[0][0].islower(), between)


def _labels_in(text: str) -> list[re.Match[str]]:
    """The longest run of labels from A on. One whose labels start lines wins, since an option may mention another."""
    labels = list(_LABEL.finditer(text))
    on_own_lines = _longest_run(list(filter(_starts_line, labels)))
    if len(on_own_lines) > 1:
        return on_own_lines
    anywhere = _longest_run(labels)
    if len(anywhere) > 1:
        return anywhere
    return [label for label in on_own_lines if label[0] == "(A)"]


def _starts_line(label: re.Match[str]) -> bool:
    before = label.string[max(label.start() - 8, 0) : label.start()].rstrip(" \t")
    return not before or before.endswith("\n")


def _longest_run(labels: list[re.Match[str]]) -> list[re.Match[str]]:
    starts = [at for at, label in enumerate(labels) if "a" in label[0].lower()]
    longest: list[re.Match[str]] = []
    for start in reversed(starts[-_MOST_STARTS:]):
        first = labels[start][0]
        letters = LETTERS.lower() if first.islower() else LETTERS
        run: list[re.Match[str]] = []
        for label in labels[start:]:
            if label[0] == first.replace(letters[0], letters[len(run) % len(letters)]):
                run.append(label)
        longest = max(longest, run[: len(letters)], key=len)
    return longest


def options_of_cell(cell: object, place: str) -> Options:
    """From a list of texts or of labelled objects, an object by label, or a text that lists them."""
    labels: Sequence[object] = ()
    match unpacked(cell):
        case {"text": list(listed), "label": list(named)}:
            texts, labels = listed, named
        case dict(by_key) if all(isinstance(score, int | float) for score in by_key.values()) and _are_texts(by_key):
            texts = list(by_key)  # BIG-bench gives each option's text a score.
        case dict(by_label):
            labels = sorted(by_label) if all(len(label) == 1 for label in by_label) else list(by_label)
            texts = [by_label[label] for label in labels]
        case list(items) if items and all(isinstance(item, dict) and "text" in item for item in items):
            texts = [item["text"] for item in items]
            labels = [item["label"] for item in items if "label" in item]
        case list(items):
            texts = items
        case other:
            text = as_text(other, "list of options", place)
            texts = list(options_in(text)) or re.split(r"[\n|]" if "\n" in text or "|" in text else ";", text)
    return _checked(texts, labels, place)


def _are_texts(scores: dict[str, float]) -> bool:
    return set(scores.values()) <= {0, 1} and "".join(scores).upper() != LETTERS[: len(scores)]


def _checked(cells: Sequence[object], labels: Sequence[object], place: str) -> Options:
    texts = [as_text(cell, "option", place) for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    if not texts:
        return Options()
    if not 1 < len(texts) <= len(LETTERS):
        raise StudyError(
            f"{place}: expected 2 to {len(LETTERS)} options, and found {len(texts)}, starting with `{texts[0][:60]}`; "
            "store them as a list, or separate them with |"
        )
    return Options(_without_labels(texts), tuple(str(label).strip() for label in labels))


def _without_labels(texts: list[str]) -> tuple[str, ...]:
    """AQuA, for one, starts each text with its letter."""
    for form in _FORMS:
        labels = [form.format(letter) for letter in LETTERS[: len(texts)]]
        if all(text.upper().startswith(label) for text, label in zip(texts, labels, strict=True)):
            return tuple(text[len(labels[0]) :].strip() for text in texts)
    return tuple(texts)
