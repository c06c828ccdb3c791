"""The robust scoring for arithmetic."""

import re
from functools import lru_cache

from cot_ablation.scoring.final_number import NUMBER, is_operand
from cot_ablation.scoring.gold import CACHED_ITEMS, read_gold, value
from cot_ablation.scoring.rules import extract, own_text
from cot_ablation.scoring.score import Attempt, Score, overlap_metrics
from cot_ablation.text.equations import NOTE
from cot_ablation.text.numbers import CURRENCY, DIGITS
from cot_ablation.text.values import same_value

_NOTE = re.compile(NOTE)
_RESULT = re.compile(
    rf"""[=≈][ ]{{0,3}}
    [*_]{{0,2}}(?:\\boxed\{{[ ]?)?     # mark-up
    [-−]?{CURRENCY}?[-−]?              # the sign, which Inter. scores ignore
    ({DIGITS}(?>(?:/\d++)?))""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


def score_arithmetic(attempt: Attempt) -> Score:
    attempt = own_text(attempt)
    if "<<" in attempt.reply:
        attempt = attempt._replace(reply=_NOTE.sub("", attempt.reply))
    text, problem = attempt.reply, attempt.problem
    answer, rule = extract(attempt, NUMBER)
    right = answer is not None and any(same_value(answer, gold) for gold in problem.answers)
    metrics = {"answer_accuracy": float(right)}
    if derived := _derived(problem.steps or ""):
        results = [match[1] for match in _RESULT.finditer(text) if not is_operand(text, match.end())]
        predicted = set(map(_magnitude, [*results, answer] if answer else results))
        metrics |= overlap_metrics(len(predicted & derived), len(predicted), len(derived))
    return Score(answer, metrics, rule)


@lru_cache(maxsize=CACHED_ITEMS)
def _derived(steps: str) -> frozenset[float]:
    return frozenset(round(abs(gold), 2) for gold in read_gold(_THOUSANDS.sub("", steps)).derived)


@lru_cache(maxsize=1 << 14)
def _magnitude(numeral: str) -> float:
    return round(abs(value(numeral.replace(",", ""))), 2)
