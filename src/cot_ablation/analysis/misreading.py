"""Whether a reply may have lost marks for how it words its answer, and not for the answer itself."""

import re

from cot_ablation.core.problem import Problem
from cot_ablation.core.results import WEAKEST_RULE
from cot_ablation.scoring.score import Score

_FEWEST_OTHER_WORDS = 2


def may_be_misread(score: Score, metric: str, reply: str, problem: Problem) -> bool:
    """The gold stands in a reply that marks no answer, or within a longer phrase that was taken for the answer."""
    if score.metrics[metric] == 1:
        return False
    if score.rule == WEAKEST_RULE:
        return _mentions_gold(reply, problem)
    answer = score.extracted or ""
    words = sum(word.isalpha() for word in answer.split())
    longest_gold = max(len(gold.split()) for gold in problem.answers)
    return words - longest_gold >= _FEWEST_OTHER_WORDS and _mentions_gold(answer, problem)


def _mentions_gold(text: str, problem: Problem) -> bool:
    said = _bare(text)
    mentioned = (answer for answer in map(_bare, problem.answers) if answer in said)
    return any(re.search(rf"(?<![a-z\d]){re.escape(answer)}(?![a-z\d])", said) for answer in mentioned)


def _bare(text: str) -> str:
    return text.casefold().replace(",", "")
