"""The labels that open the lines of a prompt, such as `Q:`, `**Solution:**`, `### Problem 2` or `問題：`."""

import re
from typing import NamedTuple

QUESTION, ANSWER = "question", "answer"
_KNOWN = dict.fromkeys(("q", "question", "problem", "input", "user", "human"), QUESTION) | dict.fromkeys(
    ("a", "answer", "solution", "reasoning", "rationale", "explanation", "thought", "output", "response", "assistant"),
    ANSWER,
)
_NAME = r"[^\W\d_][^\s\d:：*\[\]<>.,?!\"=]{0,24}(?:[ ][^\W\d_][^\s\d:：*\[\]<>.,?!\"=]{0,24}){0,3}"
_LABEL = re.compile(
    rf"""^[ \t]*(?:
        (?:\#{{1,6}}[ ]|\d{{1,3}}[.)][ ]|>[ ])?                                  # a heading, list or quote mark
        [*_]{{0,2}} (?P<plain>{_NAME}) [ ]?\#?\d{{0,3}} [*_]{{0,2}}[ ]?[:：][*_]{{0,2}}
      | (?:\#{{1,6}}[ ]|\*\*) (?P<heading>{_NAME}) [ ]?\d{{0,3}} (?:\*\*)?$     # alone on its line
      | \[ (?P<bracketed>{_NAME}) [ ]?\d{{0,3}} \]:?
      | (?P<letter>[QA])\d{{0,3}}\.(?=[ ])
    )\s*""",
    re.MULTILINE | re.VERBOSE,
)
_SECOND_OPTION = re.compile(r".*\n[ \t]*B[:.]")


class Label(NamedTuple):
    name: str
    """In lower case, without numbering or emphasis."""
    start: int
    end: int
    """Where the labelled text starts."""
    number: int | None

    @property
    def role(self) -> str | None:
        return _KNOWN.get(self.name)

    @property
    def key(self) -> str:
        """Authors slide between `Q:` and `Question:` within one file."""
        return {"q": QUESTION, "a": ANSWER}.get(self.name, self.name)


def labels_in(text: str) -> list[Label]:
    found = []
    for match in _LABEL.finditer(text):
        name = match[match.lastgroup or 0].lower()
        is_first_option = name == "a" and _SECOND_OPTION.match(text, match.end())
        if not is_first_option:
            number = re.search(r"\d+", match[0])
            found.append(Label(name, match.start(), match.end(), int(number[0]) if number else None))
    return _without_sub_questions(found)


def _without_sub_questions(labels: list[Label]) -> list[Label]:
    """Where `Q1.` follows a plain `Q:`, the numbered questions and their answers are steps of a rationale."""
    numbers = [label.number for label in labels if label.key == QUESTION]
    if numbers[:1] != [None] or 1 not in numbers:
        return labels
    return [label for label in labels if label.number is None or label.key not in (QUESTION, ANSWER)]
