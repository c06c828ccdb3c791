"""Sentence boundaries, and the words that say what a text is about."""

import re
from functools import lru_cache

_ABBREVIATIONS = "Mr Mrs Ms Dr St Mt Ft Jr Sr Prof Gen Rev Lt Sgt Capt Inc Ltd Co Bros v vs approx Vol"
_NOT_ABBREVIATED = r"(?<!\b[A-Z]\.)" + "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS.split())
LIST_MARKER = r"(?:(?:[-*•]|\d{1,2}[.)]|Step \d{1,2}[:.]) +)"
SENTENCE_GAP = re.compile(
    rf"(?=\s)(?:(?<![ \t])[ \t]*+\n\s*+{LIST_MARKER}?|(?<=[.!?])(?<!\(\?){_NOT_ABBREVIATED} ++(?![a-z]))"
)

# Grammar, and the vocabulary of any calculation: none of it ties a text to a topic.
_COMMON_WORDS = """
    a about above add added adding after again against ago all already also altogether am among amount
    an and another answer any are around as at away back be became because become been before began begin
    beginning being between both bring brought but by calculate came can combined come could count counted
    current currently did difference divide divided do does done down during each either else end ended
    equal equally every extra few fewer final finally find first for from further gave get getting give
    given go goes going gone got had half has have having he her here hers him his how if in initially
    instead into is it its just keep kept know last later leave leaving left less let like made make
    making many may me mean might minus more most much multiply must my name named need new next no nor not
    now number of off on once one only onto or original originally other our out over own per plus put rest
    remain remaining result said same say second she should since so some start started starting still
    subtract such sum take taken taking than that the their them then there therefore these they third this
    those through thus time to together too took total twice under until up us use used very was we went
    were what when where whether which while who whom whose why will with within without would yet you your
    two three four five six seven eight nine ten
"""
FUNCTION_WORDS = frozenset(_COMMON_WORDS.split())
_WORD = re.compile(r"[^\W\d_]{2,}")


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    """Crude, but it joins a word with its plural and its past tense. Empty for a common word."""
    if word in FUNCTION_WORDS or word.removesuffix("s") in FUNCTION_WORDS or len(word) < 3:
        return ""
    return re.sub(r"(?<=\w{3})(?:ing|ers?|es|ed|e|(?<!s)s)$", "", re.sub(r"(?<=\w\w)(?:ie[sd]?|y)$", "i", word))


def topic_words(text: str) -> frozenset[str]:
    return frozenset(map(_stem, _WORD.findall(text.lower()))) - {""}


def shares_topic(text: str, topic: frozenset[str]) -> bool:
    return not topic.isdisjoint(map(_stem, map(str.lower, map(re.Match.group, _WORD.finditer(text)))))


def are_on_one_topic(text: str, other: str) -> bool:
    """Most often the first word of substance stands in the other text too, which spares reading that."""
    first = next((word[0] for word in _WORD.finditer(text) if _stem(word[0].lower())), None)
    return first is not None and (f" {first} " in f" {other}" or shares_topic(text, topic_words(other)))
