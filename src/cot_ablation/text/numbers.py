"""Numbers as people write them, in digits or in words."""

import re
from fractions import Fraction

CURRENCY = "[$€£¥₹]"
DIGITS = r"(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d++)(?>(?:\.\d++)?)|\.\d++)"

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = dict(zip(f"{_SMALL} {_TENS}".split(), [*range(20), *range(20, 100, 10)], strict=True))
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}

_UNIT = "|".join(sorted(_SMALL.split(), key=len, reverse=True))
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])})\b)?|{_UNIT})\b"
_SCALE = rf"[ ](?:{'|'.join(SCALES)})\b"
WORDS = rf"\b(?i:(?:{_BELOW_100}|a(?={_SCALE}))(?:{_SCALE}(?:(?:[ ]and)?[ ]{_BELOW_100})?){{0,6}})"
"""Its spaces stand in brackets, so that it can be part of a verbose pattern."""

_DIGITS = re.compile(DIGITS)
_WORDS = re.compile(WORDS)
_NUMBER_WORDS = frozenset((*_WORD_VALUES, *SCALES))
_LETTERS = re.compile("[a-z]+")


def value_of(written: str) -> float:
    """The value of a match of `DIGITS` or `WORDS`."""
    if not written[0].isalpha():
        return float(written.replace(",", ""))
    total = group = 0
    for word in _LETTERS.findall(written.lower()):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in SCALES:
            total, group = total + max(group, 1) * SCALES[word], 0
        else:
            group += _WORD_VALUES.get(word, 0)
    return float(total + group)


def numerals_in(text: str) -> list[float]:
    """The unsigned numbers that are written in digits."""
    return [float(written.replace(",", "")) for written in _DIGITS.findall(text)]


def spelled_in(text: str) -> list[re.Match[str]]:
    if _NUMBER_WORDS.isdisjoint(_LETTERS.findall(text.lower())):
        return []
    return list(_WORDS.finditer(text))


def numbers_in(text: str) -> list[float]:
    return numerals_in(text) + [value_of(match[0]) for match in spelled_in(text)]


def denoised(value: float) -> float:
    """Drop the noise of binary arithmetic, so that equal values compare equal."""
    return round(value, 8)


def decimals(value: float) -> int:
    return len(as_decimal(value).partition(".")[2])


def as_decimal(value: float) -> str:
    return f"{value:.8f}".rstrip("0").removesuffix(".")


def as_fraction(value: float) -> str | None:
    fraction = Fraction(value).limit_denominator(99)
    return str(fraction) if denoised(float(fraction)) == value else None


def with_cents(text: str) -> str:
    """`$4.8` becomes `$4.80`."""
    return re.sub(rf"({CURRENCY}(?:<<[^<>]*>>)?[\d,]+\.\d)\b", r"\g<1>0", text)


def written_like(value: float, model: str) -> str:
    """`value` in the style of the numeral `model`: its separators and at least its decimals."""
    places = max(decimals(value), len(model.partition(".")[2]))
    text = f"{value:{',' if ',' in model else ''}.{places}f}"
    return text.removeprefix("0") if model.startswith(".") else text
