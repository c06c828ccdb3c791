"""One stated value, in any common notation, as a plain integer, decimal or `a/b`."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from cot_ablation.text.numbers import CURRENCY, SCALES, WORDS, value_of

_MAX_CHARACTERS = 120
_GROUPED = r"\d{1,3}(?:(?:,\d\d){0,3},\d{3}){1,9}(?!\d)|\d{1,3}(?:[ '\xa0\u2009\u202f]\d{3}){1,9}(?![\d-])"
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
VALUE = re.compile(
    rf"""(?=[-−–$€£¥₹.\d¼-¾⅐-⅞aefmnostzAEFMNORSTUZ])(?<![^\W_])(?<![\^./])(?<![^\W_]_)(?<!\d[:,])(?<!\^\{{)
    (?P<minus>(?<![\w)%-])[-−–](?=\S)|(?i:minus|negative)[ ])?
    (?:{CURRENCY}[ ]?(?P<minus_inside>[-−])?|(?:US|Rs\.?|USD|EUR)\$?)?
    (?:
        (?P<digits>(?:{_GROUPED}|\d++)(?>(?:\.\d++)?)|\.\d++)(?!st\b|nd\b|rd\b|th\b|:(?!00)\d\d)
        (?:
            [ ]?/[ ]?(?P<under>\d++)
          | (?:[ ]and)?[ ](?P<top>\d{{1,3}})/(?P<bottom>\d{{1,3}})\b
          | [ ]?(?P<glyph>[¼-¾⅐-⅞])
          | (?:[eE]|[ ]?[x×*][ ]?10\^\{{?)(?P<power>[-+]?\d{{1,2}})\b\}}?
        )?
        (?:[ ](?P<scale>{"|".join(SCALES)})\b)?
      | (?P<lone_glyph>[¼-¾⅐-⅞])
      | (?P<words>{WORDS})
        (?:[- ](?P<part>{"|".join(_PARTS)})s?\b|(?P<and_a_half>[ ]and[ ]a[ ]half))?
    )""",
    re.VERBOSE,
)


def canonical(match: re.Match[str]) -> str | None:
    """None for a match of `VALUE` that is absurdly long or divides by zero."""
    if len(match[0]) > _MAX_CHARACTERS:
        return None
    if (digits := match[0].lstrip("$").replace(",", "")).isdecimal():
        return str(int(digits))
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
    """Equal, or a fraction beside its rounding to two or more decimals."""
    if first == second or (first.isdigit() and second.isdigit()):
        return first == second
    places = max(len(text.partition(".")[2]) for text in (first, second))
    rounded = places >= 2 and "/" in first + second
    return abs(Fraction(first) - Fraction(second)) <= (Fraction(1, 2 * 10**places) if rounded else 0)
