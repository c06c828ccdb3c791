"""Reading an arithmetic rationale, with no mark-up to help."""

import re
from functools import lru_cache

from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.sentences import Located, assemble
from cot_ablation.core.rationale import BridgingObject, Rationale
from cot_ablation.text.equations import Expression, quantities_in, read_equation
from cot_ablation.text.numbers import as_decimal, spelled_in, value_of


def read(text: str, _: Exemplar | None = None) -> Rationale:
    return _read(text)


@lru_cache(maxsize=512)
def _read(text: str) -> Rationale:
    objects: list[Located] = []
    covered: set[int] = set()
    for found in quantities_in(text):
        needs = found.expression.operands if found.expression else ()
        # A sign stays in the text, so that `-7` and the 7 of `x - 7` are one value.
        objects.append((found.start, BridgingObject(text[found.start : found.end], abs(found.value), needs)))
        covered.update(range(found.start, found.end))
    # A word is an object only if the sums use its value. "One" is far more often a pronoun than a count.
    computed = {value for _, item in objects for value in (item.value, *item.needs)} - {1}
    objects += [
        (word.start(), BridgingObject(word[0], value_of(word[0])))
        for word in spelled_in(text)
        if value_of(word[0]) in computed
        and word.start() not in covered
        and not text.startswith("-", word.end())
        and not text.endswith(("the ", "these ", "all "), 0, word.start())
    ]
    return assemble(text, sorted(objects, key=lambda located: located[0]))


def number(value: float) -> BridgingObject:
    return BridgingObject(as_decimal(value), value)


def expression_of(item: BridgingObject) -> Expression | None:
    found = read_equation(item.text) if item.needs else None
    return found.expression if found else None


def mistake(rationale: Rationale) -> str | None:
    for item in (*rationale.objects, *rationale.conclusion.objects):
        if item.needs and (found := read_equation(item.text)) and not found.holds:
            return f"the equation `{item.text}` is wrong"
    answer = rationale.conclusion.objects
    if not rationale.steps or not answer or any(item.needs for item in answer):
        return "a rationale needs its steps and then a final-answer sentence, such as `The answer is 6.`"
    results = [item.value for item in rationale.objects if item.needs]
    if len(answer) > 1 and [answer[-1].value] != results[-1:]:
        return "the final-answer sentence has several numbers; keep only the answer in it"
    if answer[-1].value not in {item.value for item in rationale.objects}:
        return f"the final answer, {answer[-1].text}, is not what the steps arrive at"
    return None


def is_fraction(item: BridgingObject) -> bool:
    """Whether the number, or the equation's result, is written as `a/b`."""
    return bool(re.search(r"(?:^|[=>] ?)\$?\d+/\d+%?$", item.text))


def signed_answer(rationale: Rationale) -> float:
    negative = rationale.conclusion.template[-2].endswith(("-", "−"))
    return float(rationale.conclusion.objects[-1].value) * (-1 if negative else 1)


def bare_answer(rationale: Rationale) -> str:
    return "-" * (signed_answer(rationale) < 0) + rationale.conclusion.objects[-1].text
