"""One stated value, in any common notation, as a plain integer, decimal or `a/b`."""

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from cot_ablation.text.numbers import CURRENCY, SCALES, WORDS, value_of

_MAX_CHARACTERS = 120
_UNENDING_DECIMALS = 6
_FLOAT_NOISE = Fraction(1, 10**14)
_GROUPED = r"""
    \d{1,3}(?:(?:,\d\d){0,3},\d{3}){1,9}(?!\d)                 # by commas, also the Indian way: 1,20,000
  | \d{1,3}(?:[ '\xa0\u2009\u202f]\d{3}){1,9}(?![\d-])         # by spaces or apostrophes
"""
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
VALUE = re.compile(
    rf"""(?=[-−–$€£¥₹.\d¼-¾⅐-⅞aefmnostzAEFMNORSTUZ])           # for speed: what a value can start with
    (?<![^\W_\u0e00-\u0e7f\u3040-\ud7af])(?<![^\W_]_)          # not in a word, unless its script has no spaces
    (?<![\^./])(?<!\d[:,])(?<!\^\{{)                           # not an exponent, nor the tail of another number
    (?P<minus>(?<![\w)%-])[-−–](?=\S)|(?i:minus|negative)[ ])?
    (?:{CURRENCY}[ ]?(?P<minus_inside>[-−])?|(?:US|Rs\.?|USD|EUR)\$?)?
    (?:
        (?P<digits>(?:{_GROUPED}|\d++)(?>(?:\.\d++)?)|\.\d++)
        (?!st\b|nd\b|rd\b|th\b|:(?!00)\d\d)                    # not an ordinal, nor a time of day
        (?:
            [ ]?/[ ]?(?P<under>\d++)                                             # 3/4
          | (?:[ ]and)?[ ](?P<top>\d{{1,3}})/(?P<bottom>\d{{1,3}})\b             # 2 1/2
          | [ ]?(?P<glyph>[¼-¾⅐-⅞])                                              # 2½
          | (?:[eE]|[ ]?[x×*][ ]?10\^\{{?)(?P<power>[-+]?\d{{1,2}})\b\}}?        # 3e4
        )?
        (?:[ ](?P<scale>{"|".join(SCALES)})\b)?
      | (?P<lone_glyph>[¼-¾⅐-⅞])
      | (?P<words>{WORDS})
        (?:[- ](?P<part>{"|".join(_PARTS)})s?\b|(?P<and_a_half>[ ]and[ ]a[ ]half))?
    )""",
    re.VERBOSE,
)
_ORDINAL_WORDS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINAL = re.compile(
    rf"""(?P<digits>\d{{1,9}})(?:st|nd|rd|th)\b
      | (?P<word>{_ORDINAL_WORDS.replace(" ", "|")})(?=\W*$|[ ](?:place|position)\b)  # Unlike `First, add them`""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def ordinal_at(text: str) -> str | None:
    """The number of the ordinal that `text` starts with."""
    found = _ORDINAL.match(text)
    if found is None:
        return None
    return str(int(found["digits"] or _ORDINAL_WORDS.split().index(found["word"].lower()) + 1))


def canonical(match: re.Match[str]) -> str | None:
    """None for a match of `VALUE` that is absurdly long or divides by zero."""
    if len(match[0]) > _MAX_CHARACTERS:
        return None
    # Most values are plain, and `Fraction` is slow.
    whole, _, decimals = match[0].lstrip("$").replace(",", "").partition(".")
    if whole.isdecimal() and (not decimals or (decimals.isascii() and decimals.isdecimal())):
        return f"{int(whole)}.{decimals}".rstrip("0").removesuffix(".")
    try:
        value = _magnitude(match) * (-1 if match["minus"] or match["minus_inside"] else 1)
    except ZeroDivisionError:
        return None
    as_fraction = any(match[name] for name in ("under", "top", "glyph", "lone_glyph", "part"))
    if as_fraction or value.denominator == 1:
        return str(value)
    return f"{Decimal(value.numerator) / value.denominator:f}"


def _magnitude(match: re.Match[str]) -> Fraction:
    if match["words"]:
        whole = Fraction(value_of(match["words"])) / _PARTS.get(match["part"], 1)
        return whole + Fraction(bool(match["and_a_half"]), 2)
    value = Fraction(re.sub(r"[^\d.]", "", match["digits"] or "0")) / int(match["under"] or 1)
    if match["top"]:
        value += Fraction(int(match["top"]), int(match["bottom"]))
    if glyph := match["glyph"] or match["lone_glyph"]:
        value += Fraction(unicodedata.numeric(glyph)).limit_denominator(10)
    return value * Fraction(10) ** int(match["power"] or 0) * SCALES.get(match["scale"], 1)


def same_value(first: str, second: str) -> bool:
    """Equal but for the noise of floating point, or one is the other's rounding."""
    if first == second or (first.isdigit() and second.isdigit()):
        return first == second
    if "/" not in first + second and not math.isclose(float(first), float(second), rel_tol=0.1):
        return False  # As most wrong answers are, without the cost of exact arithmetic
    one, other = Fraction(first), Fraction(second)
    if abs(one - other) <= abs(other) * _FLOAT_NOISE:
        return True
    return _is_rounding(first, of=second) or _is_rounding(second, of=first)


def _is_rounding(decimal: str, *, of: str) -> bool:
    """Only a fraction or a long decimal may be rounded: to two or more places, and not out of recognition."""
    places, exact_places = (len(text.partition(".")[2]) for text in (decimal, of))
    if not places or not ("/" in of or exact_places >= _UNENDING_DECIMALS):
        return False
    error = abs(Fraction(decimal) - Fraction(of))
    # 0.50 arrives as 0.5, so one place is held to the precision of two.
    return error <= Fraction(1, 2 * 10 ** max(places, 2)) and error <= abs(Fraction(of)) / 20
