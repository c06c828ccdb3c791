"""The numbers that a gold rationale starts from and derives, read as the paper's notebooks read them."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

CACHED_ITEMS = 1 << 14
"""Every setting asks about the same items, so what is read from one is kept, up to this many."""

NUMERAL = re.compile(r"(?=[\d.])(?:\d++(?:\.\d++)?|\.\d++)(?:/(?:\d++(?:\.\d++)?|\.\d++))?")
_NOTE = re.compile(r"<<([^<>=]*+)=([^<>]*+)>>")


class Gold(NamedTuple):
    derived: tuple[float, ...]
    """One value for each distinct derived numeral. Their count is the problem's depth."""
    given: frozenset[float]


@lru_cache(maxsize=1 << 14)
def value(numeral: str) -> float:
    top, _, bottom = numeral.partition("/")
    try:
        return float(top) / float(bottom) if bottom else float(top)
    except (ValueError, ZeroDivisionError):
        return math.nan


def agree(first: float, second: float) -> bool:
    return abs(first - second) < 0.01


@lru_cache(maxsize=CACHED_ITEMS)
def read_gold(steps: str) -> Gold:
    derived: dict[str, float] = {}
    given: set[float] = set()
    for line in steps.split("\n"):
        if note := _NOTE.search(line):
            inputs, results = NUMERAL.findall(note[1]), [note[2]]
            inputs = inputs[0].split("/") if len(inputs) == 1 else inputs
        else:
            numerals = NUMERAL.findall(line)
            inputs, results = numerals[:-1], numerals[-1:]
        given.update(set(map(value, inputs)).difference(derived.values()))
        derived.update((numeral, value(numeral)) for numeral in results)
    return Gold(tuple(derived.values()), frozenset(given))
