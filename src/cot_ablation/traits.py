"""What a generated rationale is like, apart from its score."""

from functools import lru_cache

from cot_ablation.ablation.checks import premature_uses, told_out_of_order
from cot_ablation.problem import Problem
from cot_ablation.scoring.cleaning import without_latex
from cot_ablation.scoring.gold import NUMERAL, agree, read_gold, value
from cot_ablation.text.equations import quantities_in
from cot_ablation.text.numbers import numerals_in
from cot_ablation.text.words import SENTENCE_GAP, shares_topic, topic_words

_topic = lru_cache(maxsize=1 << 17)(topic_words)


def qa_traits(reply: str, problem: Problem) -> dict[str, float]:
    reasons = bool(SENTENCE_GAP.search(reply.strip()))
    return {
        "reasons": reasons,
        "off_topic": reasons and not shares_topic(reply, _topic(problem.question)),
        "out_of_order": reasons and told_out_of_order(reply),
    }


def arithmetic_traits(reply: str, problem: Problem) -> dict[str, float]:
    text = without_latex(reply)
    quantities = list(quantities_in(text))
    equations = [found for found in quantities if found.expression]
    traits = qa_traits(text, problem)
    traits["reasons"] = traits["reasons"] or bool(equations)
    traits["equations"] = len(equations)
    traits["true_equations"] = sum(found.holds for found in equations)
    if equations and not traits["out_of_order"]:
        stated = set(numerals_in(problem.question))
        order = ((found.value, found.expression.operands if found.expression else ()) for found in quantities)
        derived = {found.value for found in equations} - stated
        traits["out_of_order"] = any(need in derived for _, need in premature_uses(order))
    given = read_gold(problem.steps).given if problem.steps else frozenset(numerals_in(problem.question))
    if given:
        said = set(map(value, NUMERAL.findall(text.replace(",", ""))))
        traits["coverage"] = sum(n in said or any(agree(n, other) for other in said) for n in given) / len(given)
    return traits
