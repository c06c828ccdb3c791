"""Which of the numbers in a sentence answers the question."""

import re
from functools import lru_cache
from typing import NamedTuple

from cot_ablation.scoring.gold import CACHED_ITEMS
from cot_ablation.text.numbers import numbers_in, value_of
from cot_ablation.text.values import VALUE

_BOLD = re.compile(r"\*\*[^*\n]{1,120}\*\*")
_DISOWNED = re.compile(r"\([^()]{0,200}\)|\b(?:not|instead of|rather than) \$?[\d.,]{1,20}")
_SUBORDINATE = re.compile(
    r"""(?<=\w)[ ]
        (?: after | because | since | when
          | to[ ](?!(?:be|have|a|an|the|about|around|approximately)\b)[a-z]{2,12}     # a purpose: to save $42
        )\b[^,=]{1,80}""",
    re.VERBOSE,
)
_RESULT_WORDS = r"(?:result(?:s|ing) in|to get|we get|giv(?:es|ing)|leav(?:es|ing)|yield(?:s|ing)|equals|total of)"
_AFTER_RESULT_WORDS = re.compile(rf"\b{_RESULT_WORDS} (?:us )?$")
_AFTER_PREPOSITION = re.compile(
    r"\b(?:after|in|for|over|out of|per|each|every|on|all|the|her|his|those|these|than|from) \$?$", re.IGNORECASE
)
_RESTATES = re.compile(rf"\b(?:so|or|is|{_RESULT_WORDS})\b")
_ASKED_UNIT = re.compile(r"\b[Hh]ow many (?:more |fewer |total |full |whole )?([a-z]{3,20}?)s?\b")


class _Evidence(NamedTuple):
    """That a number is the answer. Each field outweighs all those below it."""

    is_bold: bool
    is_not_disowned: bool
    is_new_and_in_unit_asked: bool
    is_in_digits: bool
    follows_result_words: bool
    is_new: bool
    is_in_main_clause: bool
    is_no_circumstance: bool


def main_number(sentence: str, question: str) -> re.Match[str] | None:
    """The result of its last equation; or else the number with the best evidence, and of equals the last."""
    equals = sentence.rfind("=")
    if equals >= 0 and (result := VALUE.search(sentence, equals)):
        restated = _BOLD.search(sentence, result.end()) or _RESTATES.search(sentence, result.end())
        later = VALUE.search(sentence, restated.start()) if restated else None
        is_purpose = later is not None and later.start() in _covered(_SUBORDINATE, sentence)
        return later if later and not is_purpose else result
    candidates = [found for found in VALUE.finditer(sentence) if not _is_pronoun(found)]
    if len(candidates) < 2:
        return next(iter(candidates), None)
    bold, disowned, subordinate = (_covered(pattern, sentence) for pattern in (_BOLD, _DISOWNED, _SUBORDINATE))

    def evidence(found: re.Match[str]) -> _Evidence:
        start = found.start()
        is_new = not is_given(found, question)
        return _Evidence(
            is_bold=start in bold,
            is_not_disowned=start not in disowned,
            is_new_and_in_unit_asked=is_new and _is_in_unit_asked(found, question),
            is_in_digits=not found["words"],
            follows_result_words=bool(_AFTER_RESULT_WORDS.search(sentence, max(start - 20, 0), start)),
            is_new=is_new,
            is_in_main_clause=start not in subordinate,
            is_no_circumstance=not is_circumstance(found),
        )

    return max(reversed(candidates), key=evidence)


def is_given(found: re.Match[str], question: str) -> bool:
    written = found["words"] or re.sub(r"[^\d.]", "", found["digits"] or "")
    return bool(written) and value_of(written) in _given_numbers(question)


def is_circumstance(found: re.Match[str]) -> bool:
    """As the 10 is in `6 trips in 10 days`."""
    return _AFTER_PREPOSITION.search(found.string, max(found.start() - 9, 0), found.start()) is not None


@lru_cache(maxsize=CACHED_ITEMS)
def _given_numbers(question: str) -> frozenset[float]:
    return frozenset(numbers_in(question))


def _covered(pattern: re.Pattern[str], sentence: str) -> set[int]:
    return {position for found in pattern.finditer(sentence) for position in range(*found.span())}


def _is_pronoun(found: re.Match[str]) -> bool:
    return found[0].lower() == "one" and len(found.string) > 5


def _is_in_unit_asked(found: re.Match[str], question: str) -> bool:
    units = _ASKED_UNIT.findall(question)
    next_words = found.string[found.end() : found.end() + 40].split()[:2]
    return bool(units) and any(word.startswith(units[-1]) for word in next_words)
