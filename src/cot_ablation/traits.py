"""What a generated rationale is like, apart from its score."""

from functools import lru_cache

from cot_ablation.ablation.checks import premature_uses, told_out_of_order
from cot_ablation.problem import Problem
from cot_ablation.scoring.cleaning import without_latex
from cot_ablation.scoring.gold import NUMERAL, agree, read_gold, value
from cot_ablation.text.equations import equations_in
from cot_ablation.text.numbers import numerals_in
from cot_ablation.text.words import SENTENCE_GAP, shares_topic, topic_words

_topic = lru_cache(maxsize=1 << 17)(topic_words)


def qa_traits(reply: str, problem: Problem) -> dict[str, float]:
    reasons = bool(SENTENCE_GAP.search(reply.strip()))
    return {
        "reasons": reasons,
        "off_topic": reasons and not shares_topic(reply, _topic(problem.question)),
    }


@lru_cache(maxsize=1 << 17)
def _numbers(question: str, steps: str | None) -> tuple[frozenset[float], frozenset[float]]:
    """Those that the question states, and those that its solution starts from."""
    stated = frozenset(numerals_in(question))
    return stated, read_gold(steps).given if steps else stated


def arithmetic_traits(reply: str, problem: Problem) -> dict[str, float]:
    text = without_latex(reply)
    equations = equations_in(text) if "=" in text else []
    stated, given = _numbers(problem.question, problem.steps)
    traits = qa_traits(text, problem)
    traits["out_of_order"] = traits["reasons"] and told_out_of_order(text)
    traits["reasons"] = traits["reasons"] or bool(equations)
    traits["equations"] = len(equations)
    traits["true_equations"] = sum([found.holds for found in equations])
    if len(equations) > 1 and not traits["out_of_order"]:
        order = [(found.value, found.expression.operands) for found in equations if found.expression]
        traits["out_of_order"] = any(need not in stated for _, need in premature_uses(order))
    if given:
        said = set(map(value, set(NUMERAL.findall(text.replace(",", "")))))
        unsaid = [number for number in given - said if not any(agree(number, other) for other in said)]
        traits["coverage"] = 1 - len(unsaid) / len(given)
    return traits
