"""How one dataset's replies mark their answer, beyond the markers that every dataset has."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cot_ablation.scoring.sentences import sentences_of
from cot_ablation.text.scripts import UNSPACED

_TOKEN = re.compile(
    rf"""[{UNSPACED}]                           # each character counts as a word
      | [^\s\d{UNSPACED}.,:;!?。，：।()$"*\\]+     # a word; \w would stop at the vowel signs of Indic scripts
      | \d+ | \S""",
    re.VERBOSE,
)
_ENDS_PHRASE = re.compile(r"[\d($\"*\\]")
_ALREADY_MARKED = re.compile(r"\banswer\b|\\boxed|####", re.IGNORECASE)
_ORDINARY_PROSE = re.compile(r"\b(?:there|he|she|they|we)\b|^(?:so|thus|hence|therefore),?$")
_LONGEST_CLOSING = 40
_LONGEST_ANSWER = 10


class AnswerForm(NamedTuple):
    pattern: re.Pattern[str] | None = None
    """The dataset's `answer_pattern`."""
    phrase: re.Pattern[str] | None = None
    """What leads up to the answer in the exemplars, such as `Die Antwort lautet`."""
    ending: str = ""
    """What follows it there, such as `です`."""


def answer_form(answer_pattern: str | None, rationales: Sequence[str]) -> AnswerForm:
    pattern = re.compile(answer_pattern, re.MULTILINE) if answer_pattern else None
    unmarked = [sentences_of(text) for text in rationales if text.strip() and not _ALREADY_MARKED.search(text)]
    if 2 * len(unmarked) <= len(rationales):
        return AnswerForm(pattern)
    closings = [sentences[-1].lower().rstrip(".。।!") for sentences in unmarked]
    phrase = _shared_phrase(closings)
    reasoning = " ".join(sentence for sentences in unmarked for sentence in sentences[:-1]).lower()
    if phrase is None or phrase in reasoning or _ORDINARY_PROSE.search(phrase):
        return AnswerForm(pattern)
    answers = {closing.rpartition(phrase)[2].strip() for closing in closings if phrase in closing}
    spaced_freely = r"\s*".join(map(re.escape, _TOKEN.findall(phrase)))
    whole_words = rf"(?<![a-z]){spaced_freely}(?!(?<=[a-z])[a-z])"
    return AnswerForm(pattern, re.compile(whole_words, re.IGNORECASE), _shared_ending(answers))


def _shared_phrase(closings: list[str]) -> str | None:
    """The longest phrase that leads up to the answer in most of the closing sentences."""
    counts = Counter(phrase for closing in closings for phrase in _phrases(closing))
    shared = [phrase for phrase, count in counts.items() if 2 * count > len(closings)]
    return max(sorted(shared), key=len, default=None)


def _phrases(closing: str) -> set[str]:
    """The runs of tokens that leave room for a short answer after them."""
    tokens = list(_TOKEN.finditer(closing))[-_LONGEST_CLOSING:]
    phrases = set()
    for first, opening in enumerate(tokens):
        for last in range(first, len(tokens) - 1):
            token = tokens[last]
            if _ENDS_PHRASE.match(token[0]):
                break
            following = len(tokens) - last - 1
            # One token will do, as `정답은` or `=>` does, if the sentence holds little but it and the answer.
            is_enough = last > first or (first == 0 and following <= 2 and len(token[0]) > 1)
            if is_enough and following <= _LONGEST_ANSWER:
                phrases.add(closing[opening.start() : token.end()])
            if token[0] in ":：":
                break
    return phrases


def _shared_ending(answers: set[str]) -> str:
    """The letters that end every one of several different answers, in a script that writes them unspaced."""
    if len(answers) < 2:
        return ""
    ending = min(answers, key=len)[1:]
    while not all(answer.endswith(ending) for answer in answers):
        ending = ending[1:]
    return ending if re.fullmatch(rf"[{UNSPACED}\uac00-\ud7af]{{2,}}", ending) else ""
