"""What a model's rationale is like, apart from its score."""

from functools import lru_cache

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.cleaning import without_latex
from cot_ablation.scoring.gold import CACHED_ITEMS, NUMERAL, agree, read_gold, value
from cot_ablation.text.equations import Quantity, equations_in
from cot_ablation.text.numbers import numerals_in
from cot_ablation.text.order import premature_uses, told_out_of_order
from cot_ablation.text.words import SENTENCE_GAP, are_on_one_topic

_LOOP_LENGTH, _LOOP_TURNS = 40, 3


def ends_in_a_loop(reply: str) -> bool:
    return reply.count(reply[-_LOOP_LENGTH:]) >= _LOOP_TURNS and len(reply) > _LOOP_LENGTH


def prose_style(reply: str, problem: Problem) -> dict[str, float]:
    reasons = bool(SENTENCE_GAP.search(reply.strip()))
    return {"reasons": reasons, "off_topic": reasons and not are_on_one_topic(reply, problem.question)}


def calculation_style(reply: str, problem: Problem) -> dict[str, float]:
    text = without_latex(reply)
    equations = equations_in(text) if "=" in text else []
    stated, given = _numbers(problem.question, problem.steps)
    style = prose_style(text, problem)
    style["out_of_order"] = (style["reasons"] and told_out_of_order(text)) or _uses_result_early(equations, stated)
    style["reasons"] = style["reasons"] or bool(equations)
    style["equations"] = len(equations)
    style["true_equations"] = sum([equation.holds for equation in equations])
    if given:
        style["coverage"] = _share_mentioned(given, text)
    return style


@lru_cache(maxsize=CACHED_ITEMS)
def _numbers(question: str, steps: str | None) -> tuple[frozenset[float], frozenset[float]]:
    """Those that the question states, and those that its solution starts from."""
    stated = frozenset(numerals_in(question))
    return stated, read_gold(steps).given if steps else stated


def _uses_result_early(equations: list[Quantity], stated: frozenset[float]) -> bool:
    if len(equations) < 2:
        return False
    order = [(equation.value, equation.expression.operands) for equation in equations if equation.expression]
    return any(need not in stated for _, need in premature_uses(order))


def _share_mentioned(numbers: frozenset[float], text: str) -> float:
    said = set(map(value, set(NUMERAL.findall(text.replace(",", "")))))
    unsaid = [number for number in numbers - said if not any(agree(number, other) for other in said)]
    return 1 - len(unsaid) / len(numbers)
