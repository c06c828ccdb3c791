"""What stands around the steps and is the same in every setting: the cue, and the final-answer sentence."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

from cot_ablation.ablation.reading.steps import sentence_starts
from cot_ablation.text.english import ANSWER_MARKER, CUE

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SIGN_OFF = re.compile(r"(?<=[.!])\s+[^\d$\\]{12,}$")
_OPENING_TAG = re.compile(r"<(?!answer)\w+>\s*")
_CLOSING_TAG = re.compile(r"</\w+>\s*$")
_CLOSING_OPTION = re.compile(r"(?=\S)[^,，]{0,60}?(\([A-J]\))[.。]?$")
"""In any language, a last clause that ends on an option's letter."""
_LONGEST_CUE = 80
_LONGEST_CLOSING = 60
_LAST_SENTENCES = 3
_SHORTEST_STOCK = 7


class Ending(NamedTuple):
    start: int
    answer: tuple[int, int] | None
    """Where the answer itself stands. None if the last sentence is one more step, in no set form."""


class Conventions:
    """What most exemplars have in common at their start and end, which shows the cue and the form in any language."""

    def __init__(self, rationales: Sequence[str]) -> None:
        starts = [sentence_starts(text) for text in rationales]
        firsts = (text[: at[1]].rstrip(" .\n") for text, at in zip(rationales, starts, strict=True) if len(at) > 2)
        self._cue = _held_by_most([first for first in firsts if len(first) <= _LONGEST_CUE], len(rationales))
        lasts = [text[at[-1] :] for text, at in zip(rationales, starts, strict=True)]
        self._lead_in = _shared_start([last for last, text in zip(lasts, rationales, strict=True) if last != text])
        tails = [_NUMBER.sub("0", text)[::-1] for text in rationales]
        self._numbered_tail = _shared_start(tails)[::-1].lstrip("0 .。।")
        sentences = [{text[a:b].strip() for a, b in pairwise(at)} for text, at in zip(rationales, starts, strict=True)]
        shared = set.intersection(*sentences) if len(sentences) > 1 else set()
        self.stock_sentences = sorted(sentence for sentence in shared if len(sentence.split()) >= _SHORTEST_STOCK)
        """What every exemplar says, word for word."""

    def body(self, text: str) -> tuple[int, int]:
        """Where the steps are: after the cue, and before the final answer."""
        end = self.ending(text).start
        return min(self.cue_end(text), end), end

    def cue_end(self, text: str) -> int:
        start = tag.end() if (tag := _OPENING_TAG.match(text)) else 0
        cue = CUE.match(text, start)
        if cue and text[cue.end() :].strip():
            return cue.end()
        return len(self._cue) if self._cue and text.startswith(self._cue) else start

    def ending(self, text: str) -> Ending:
        starts = [at for at in sentence_starts(text) if at >= self.cue_end(text)] or [0]
        for number, start in reversed(list(enumerate(starts))[-_LAST_SENTENCES:]):
            end = starts[number + 1] if starts[number + 1 :] else len(text)
            if markers := list(ANSWER_MARKER.finditer(text, start, end)):
                return Ending(_start_of_marked(text, start, markers[0]), _answer_after(text, markers[-1].end()))
        last = starts[-1]
        if option := _CLOSING_OPTION.search(text, last):
            return Ending(option.start(), option.span(1))
        lead_in = self._numbered_tail.partition("0")[0] if "0" in self._numbered_tail else ""
        if len(lead_in.strip()) > 1 and (at := text.rfind(lead_in)) >= last:
            answer = _NUMBER.match(text, at + len(lead_in))
            return Ending(at if len(starts) == 1 else last, answer.span() if answer else None)
        return Ending(last, self._answer_in_shared_form(text, last))

    def _answer_in_shared_form(self, text: str, last: int) -> tuple[int, int] | None:
        """The last sentence is short, and opens as most exemplars' do, if only by its first word."""
        sentence, lead_in = text[last:], self._lead_in
        if len(lead_in.strip()) < 3 or len(sentence) > _LONGEST_CLOSING or "=" in sentence:
            return None
        if sentence.startswith(lead_in):
            return _answer_after(text, last + len(lead_in))
        numbers = list(_NUMBER.finditer(text, last))
        return numbers[0].span() if len(numbers) == 1 and sentence.split()[0] == lead_in.split()[0] else None


def _start_of_marked(text: str, sentence_start: int, marker: re.Match[str]) -> int:
    """A last step that runs into its answer, as in `4 + 5 = 9, so the answer is 9`, stays a step."""
    before = text[sentence_start : marker.start()]
    if marker[0].startswith(("#", "<")):
        closing_tag = _CLOSING_TAG.search(text, 0, marker.start())
        return closing_tag.start() if closing_tag else marker.start()
    clause = re.search(r"(?:[,;] |(?<=\d) )(?=(?:[a-z]+ |The ){1,4}$)", before)
    has_substance = clause and len(before[: clause.start()].split()) > 2
    return sentence_start + clause.end() if clause and has_substance else sentence_start


def _answer_after(text: str, start: int) -> tuple[int, int]:
    answer = _SIGN_OFF.sub("", text[start:].partition("\n")[0].partition("</")[0]).rstrip(" *")
    return start, start + len(answer.rstrip(".。।!").rstrip("*"))


def _held_by_most(texts: list[str], total: int) -> str:
    text, count = Counter(texts).most_common(1)[0] if texts else ("", 0)
    return text if count > max(total / 2, 1) else ""


def _shared_start(texts: list[str]) -> str:
    """The longest start, up to a whole word, that more than half of the texts have, and at least two."""
    ordered, most = sorted(texts), max(len(texts) // 2, 1)
    starts = (commonprefix([first, last]) for first, last in zip(ordered, ordered[most:], strict=False))  # noqa: RUF071
    start = max(starts, key=len, default="")
    words, space, _ = start.rpartition(" ")
    return words + space or start


def standing_alone(closing: str) -> str:
    """A final-answer sentence with no steps before it: without the tag that closed them, and with a capital."""
    closing = re.sub(r"^</\w+>\s*", "", closing)
    return closing[0].upper() + closing[1:]
