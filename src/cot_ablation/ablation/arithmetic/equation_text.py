"""Rewriting an equation in its author's style."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cot_ablation.core.rationale import BridgingObject
from cot_ablation.text.equations import NOTE, read_equation
from cot_ablation.text.numbers import CURRENCY, DIGITS, as_decimal, with_cents, written_like

_WORDS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_OPERATOR = re.compile(rf"([-+*/×÷–−·]|\b[xX]\b|(?<=\d)[xX]|plus|minus|times|multiplied by|divided by)( ?{CURRENCY}?)$")
_RESULT = re.compile(
    rf"(?: {{0,3}}= {{0,3}}| is | equals )(?P<sign>{CURRENCY}?)(?:{NOTE})?{CURRENCY}?(?P<digits>{DIGITS})$"
)
_UNIT = re.compile(
    rf"""{CURRENCY}
    | [ ]?/?[ ]? (?<![A-Za-z'’])
      (?!(?:[xX](?![A-Za-z])|(?:is|equals|plus|minus|times|multiplied|divided|by)\b|(?<=%[ ])of\b))    # no operator
      [A-Za-z][A-Za-z'’]*(?:-[A-Za-z]+)*""",
    re.VERBOSE,
)


def with_sum(item: BridgingObject, operands: Sequence[float], symbols: Sequence[str], result: float, times: str) -> str:
    """Another sum in the place of this equation, with the same spacing, units and note where its shape allows."""
    ending = _RESULT.search(item.text)
    left = item.text[: ending.start()] if ending else ""
    written = [_styled(symbol, left, times) for symbol in symbols]
    pieces = re.split(DIGITS, left)
    fits = len(pieces) == len(operands) + 1 and not re.search(r"[()%=]|^-", left)
    if fits and all(_OPERATOR.search(piece) for piece in pieces[1:-1]):
        between = [_OPERATOR.sub(rf"{symbol}\2", piece) for symbol, piece in zip(written, pieces[1:], strict=False)]
        pieces = [pieces[0], *between, pieces[-1]]
    else:
        space = " " if re.search(r" [-+*/x×–−] ", item.text) or written[0].isalpha() else ""
        pieces = ["", *(f"{space}{symbol}{space}" for symbol in written), ""]
    grouped = "1,000" if "," in item.text else "1"
    numerals = [written_like(operand, grouped) for operand in operands]
    text = pieces[0] + "".join(numeral + piece for numeral, piece in zip(numerals, pieces[1:], strict=True))
    link = item.text[ending.start() : ending.end("sign")] if ending else " = "
    note = f"<<{flat_sum(operands, symbols).replace(' ', '')}={as_decimal(result)}>>" if "<<" in item.text else ""
    return with_cents(f"{text}{link}{note}{written_like(result, grouped)}")


def flat_sum(operands: Sequence[float], symbols: Sequence[str]) -> str:
    rest = (f" {symbol} {as_decimal(operand)}" for symbol, operand in zip(symbols, operands[1:], strict=True))
    return as_decimal(operands[0]) + "".join(rest)


def _styled(symbol: str, left_side: str, times: str) -> str:
    if re.search(r"plus|minus|times|multiplied by|divided by", left_side):
        return _WORDS[symbol]
    return times if symbol == "*" else symbol


def times_sign(text: str) -> str:
    found = re.search(r"\d ?([x×]) ?\$?\d", text)
    return found[1] if found else "*"


def without_units(item: BridgingObject) -> BridgingObject:
    """Units and currency signs belong to the topic, not to the object."""
    if item.kind == "number":
        return replace(item, text=re.sub(CURRENCY, "", item.text))
    if item.kind != "equation":
        return item
    bare = _UNIT.sub("", item.text)
    return replace(item, text=bare) if read_equation(bare) else item
