"""The numbers that a question warrants without stating them."""

import re

from cot_ablation.ablation.exemplar import Exemplar

_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_DAY = rf"({'|'.join(_WEEKDAYS)})day"
_DAY_SPAN = re.compile(rf"{_DAY}s? (?:to|through|until) {_DAY}")
_PEOPLE = re.compile(
    r"\b(?:[A-Z][a-z]+, ){0,9}[A-Z][a-z]+,? and (?=[A-Z])"
    r"|\b(?:his|her|their) (?:(?:his |her )?[a-z]+, ){0,9}(?:his |her )?[a-z]+,? and "
)
_CUES = {
    r"twice|half|halves|doubl|pair|both|couple|round trip": (2, 0.5),
    r"thrice|tripl|third": (3,),
    r"quarter|quadrupl|fourth": (4, 25, 0.25),
    r"week": (7,),
    r"dozen|year|annual|inch": (12,),
    r"hour.*day|day.*hour": (24,),
    r"minute": (60,),
    r"%|percent|cent\b|cents|centimet": (100,),
    r"kilo|milli|\bkg\b|\bml\b": (1000,),
}
_UNIT_FACTORS = frozenset({14, 16, 20, 24, 25, 28, 30, 31, 36, 52, 60, 90, 100, 180, 360, 365, 1000, 2000})


def implied_constants(exemplar: Exemplar) -> set[float]:
    question = exemplar.question.lower()
    found: set[float] = {1, *exemplar.constants}
    found.update(value for cue, values in _CUES.items() if re.search(cue, question) for value in values)
    for first, last in _DAY_SPAN.findall(question):
        found.add((_WEEKDAYS.index(last) - _WEEKDAYS.index(first)) % 7 + 1)
    for listed in _PEOPLE.findall(exemplar.question):
        found.add(listed.replace(", and", " and").count(",") + 2)
    return found


def is_unit_factor(value: float) -> bool:
    return value in _UNIT_FACTORS or value <= 12
