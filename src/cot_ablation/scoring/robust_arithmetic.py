"""The robust scoring for arithmetic."""

import re
from functools import lru_cache

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.cleaning import first_answer, without_latex
from cot_ablation.scoring.final_number import final_number, is_operand
from cot_ablation.scoring.gold import CACHED_ITEMS, read_gold, value
from cot_ablation.scoring.score import Score, overlap_metrics
from cot_ablation.text.equations import NOTE
from cot_ablation.text.numbers import CURRENCY, DIGITS
from cot_ablation.text.values import same_value

_DIGIT = re.compile(r"\d|[Aa]nswer is")
_NOTE = re.compile(NOTE)
_RESULT = re.compile(rf"[=≈] {{0,3}}[*_]{{0,2}}(?:\\boxed\{{ ?)?[-−]?{CURRENCY}?[-−]?({DIGITS}(?>(?:/\d++)?))")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


def score_arithmetic(reply: str, problem: Problem, cut_off: bool) -> Score:
    text, cut_off = first_answer(reply, cut_off, _DIGIT)
    text = _NOTE.sub("", without_latex(text))
    answer = final_number(text, problem.question, cut_off)
    right = answer is not None and any(same_value(answer, gold) for gold in problem.answers)
    metrics = {"answer_accuracy": float(right)}
    if derived := _derived(problem.steps or ""):
        results = [match[1] for match in _RESULT.finditer(text) if not is_operand(text, match.end())]
        predicted = set(map(_magnitude, [*results, answer] if answer else results))
        metrics |= overlap_metrics(len(predicted & derived), len(predicted), len(derived))
    return Score(answer, metrics)


@lru_cache(maxsize=CACHED_ITEMS)
def _derived(steps: str) -> frozenset[float]:
    return frozenset(round(abs(gold), 2) for gold in read_gold(_THOUSANDS.sub("", steps)).derived)


def _magnitude(numeral: str) -> float:
    return round(abs(value(numeral.replace(",", ""))), 2)
