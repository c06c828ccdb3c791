"""A formula or an equation with one sign or one number wrong, and the same result."""

import re
from collections.abc import Iterator

from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.core.chance import Chance
from cot_ablation.text.english import OPPOSITES
from cot_ablation.text.numbers import DIGITS, as_decimal, numbers_in, numerals_in, value_of

_OTHER_SIGN = {"+": "-", "-": "+", "*": "+", "×": "+", "/": "*", "<": ">", ">": "<", ")(": ")+("}
_OTHER_SIGN |= {r"\ge": r"\le", r"\le": r"\ge", r"\cdot": "+", r"\times": "+", r"\div": "-"}
_FIXED = r"\\boxed\{.*|<<.*?>>|\\(?:cline|rule)\S*|[\^_]\{[^{}]*\}|[\^_]\d"
"""The answer, calculator notes, exponents and the measures of a table."""
_SIGN = re.compile(
    rf"""{_FIXED}
    | ( (?:(?<=[\w)}}])|(?<=[\w)}}][ ]))       # after an operand
        (?:[-+*×<>] | /(?=[ ]?\d) | \\(?:[gl]e|cdot|times|div)(?![a-z]))
        (?![ ]?0(?![.\d]))                     # before a zero, the sign makes no difference
      | \)\( )""",
    re.DOTALL | re.VERBOSE,
)
_NUMERAL = re.compile(rf"{_FIXED}|({DIGITS})", re.DOTALL)
_TRUTH_VALUE = re.compile(r"\b(?:True|False)\b(?!$)")
_RESULT = re.compile(rf"= ?\D{{0,2}}(?:<<.*>>)?{DIGITS}\W*$")


def wrong_formulas(text: str, reading: Reading, chance: Chance) -> Iterator[str]:
    if text.strip("$.,") == (reading.answer or "").strip("$.,"):
        return
    result = _RESULT.search(text)
    end = result.start() if result else len(text)
    if "wrong_operation" in reading.prompt.source.fallacies:
        for sign in chance.shuffled(sign for sign in _SIGN.finditer(text, 0, end) if sign[1]):
            yield _with_note_mended(text, sign, _OTHER_SIGN[sign[1]])
        for word in chance.shuffled(_TRUTH_VALUE.finditer(text)):
            yield text[: word.start()] + OPPOSITES[word[0]] + text[word.end() :]
    asked, stated = set(numbers_in(reading.question)), numerals_in(reading.exemplar.rationale)
    for numeral in chance.shuffled(numeral for numeral in _NUMERAL.finditer(text, 0, end) if numeral[1]):
        value = value_of(numeral[1])
        if value not in asked or stated.count(value) > 1:  # What the question gave is still mentioned.
            yield _with_note_mended(text, numeral, as_decimal(chance.choice(sorted(asked - {value, 0}) or [value + 1])))


def _with_note_mended(text: str, old: re.Match[str], new: str) -> str:
    """A calculator note repeats the sum, and so must repeat the mistake."""
    rest = re.sub(r"<<.*?=", lambda note: note[0].replace(old[0], new, 1), text[old.end() :], count=1)
    return text[: old.start()] + new + rest
