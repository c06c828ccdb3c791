"""English, for the reading of rationales: word classes by list and by ending, since there is no tagger."""

import re
import tomllib
from pathlib import Path

from cot_ablation.text.words import FUNCTION_WORDS

_DATA = tomllib.loads(Path(__file__).with_name("english.toml").read_text(encoding="utf-8"))
MONTHS: list[str] = _DATA["months"].split()
CONNECTIVES = frozenset(_DATA["connectives"].split())
CLAUSE_OPENERS: list[str] = _DATA["clause_openers"].split()
AUXILIARIES: list[str] = _DATA["auxiliaries"].split()
_DETERMINERS = frozenset(_DATA["determiners"].split())
_PREPOSITIONS = frozenset(_DATA["prepositions"].split())
_VERBS = frozenset(_DATA["verbs"].split())
NOUN_INTRODUCERS = _DETERMINERS | _PREPOSITIONS
CLOSED_ANSWERS = frozenset(_DATA["closed_answers"].split())
OPPOSITES: dict[str, str] = {first: second for pair in _DATA["opposites"] for first, second in (pair, pair[::-1])}
_ODD_NOUNS = frozenset(_DATA["odd_nouns"].split())
_NOT_NOUNS = frozenset([*_VERBS, *_DATA["adjectives"].split(), *CONNECTIVES, *AUXILIARIES])

NEVER_IN_NAMES = FUNCTION_WORDS | CONNECTIVES | NOUN_INTRODUCERS

ASIDE = re.compile(r" \([^()]*\)(?= is\b|:)")
"""As in `So the final answer (the name of the river) is: ...`."""
CUE = re.compile(r"[^.\n\d]{0,60}?step[- ]by[- ]step[^.:!\n\d]{0,20}(?:[.:!]|$)", re.IGNORECASE | re.MULTILINE)
ANSWER_MARKER = re.compile(
    r"""(?:\banswer\b (?:[ ]\([^()\n]*\))?       # an aside, as in "the answer (the name of the river) is"
           \**[ ]?(?:is\b[ ]?:?|:)\**
        | ^(?:\#+[ ]|\*\*)(?:final[ ])?answer\**$         # a heading
        | <answer>
        | \#{4}
    )\s*""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_NOT_A_NOUN_ENDING = re.compile(r"\w{3}(?:ly|ed|ing|ous|ive|ful|ial|ical|able|ible|less|est|ic|ize|izes)$")
_NEGATED = re.compile(rf"\b({'|'.join(AUXILIARIES)}) not\b(?! only)")
_NEGATABLE = re.compile(r"\b(?:is|are|was|were|would|will|could|must|should)\b(?! not\b| also\b|n['’]t)")
_VERB = re.compile(rf"(?<!\bto )(?<!\bthe )\b(?:{'|'.join(sorted(_VERBS))})(?:s|es|d|ed)\b")
_OPPOSED = re.compile(rf"\b(?!(?<=the )(?:above|below))(?:{'|'.join(OPPOSITES)})\b")
_ARTICLE_AT_END = re.compile(r"\b([Aa])n? $")
_LEAST_SHARE_OF_FUNCTION_WORDS = 0.2


def is_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]{2,}", text.lower())
    if sum(not word.isascii() for word in words) > len(words) / 5:
        return False
    return sum(word in FUNCTION_WORDS for word in words) >= _LEAST_SHARE_OF_FUNCTION_WORDS * len(words)


def is_common(word: str) -> bool:
    """Whether it is an everyday word, and so no name even at the start of a sentence."""
    lower = word.lower()
    return len(lower) == 1 or not may_be_noun(lower)


def may_be_noun(word: str) -> bool:
    forms = {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}
    if not forms.isdisjoint(_ODD_NOUNS):
        return True
    return forms.isdisjoint(FUNCTION_WORDS) and forms.isdisjoint(_NOT_NOUNS) and not _NOT_A_NOUN_ENDING.search(word)


def opening_connective(wording: str) -> str:
    """Such as `So ` or `Thus, `, with its space; or nothing."""
    first = re.match(r"(\w+),? ", wording)
    return first[0] if first and first[1].lower() in CONNECTIVES else ""


def plural_for_place(noun: str, before: str, after: str) -> bool:
    """Whether a count noun must be plural to stand in this noun's place. Without an article, it mostly must."""
    previous, following = "".join(before.lower().split()[-1:]), "".join(after.split()[:1])
    if following in ("are", "were", "have") or (noun.endswith("s") and not noun.endswith(("ss", "us", "is"))):
        return True
    is_object = previous in _PREPOSITIONS or previous.removesuffix("s") in _VERBS
    ends_phrase = not following.isalpha() or following in NEVER_IN_NAMES
    return is_object and ends_phrase and following not in AUXILIARIES


def turned_round(wording: str) -> str | None:
    """The same words with the opposite meaning, by the last place that allows it."""
    for pattern, replacement in (
        (_NEGATED, lambda found: found[1]),
        (_OPPOSED, lambda found: OPPOSITES[found[0]]),
        (_NEGATABLE, lambda found: f"{found[0]} not"),
        (_VERB, lambda found: f"never {found[0]}"),
    ):
        if matches := list(pattern.finditer(wording)):
            last = matches[-1]
            changed = replacement(last)
            return with_article_for(wording[: last.start()], changed) + changed + wording[last.end() :]
    return None


def with_article_for(before: str, following: str) -> str:
    """`before`, with a closing `a` or `an` made to suit the word that follows."""
    ending = "n " if following[:1].lower() in tuple("aeiou") else " "
    return _ARTICLE_AT_END.sub(lambda article: article[1] + ending, before) if following[:1].isalpha() else before
