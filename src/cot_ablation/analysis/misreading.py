"""Whether a reply may have lost marks for how it words its answer, and not for the answer itself."""

import re

from cot_ablation.core.problem import Problem
from cot_ablation.core.results import WEAKEST_RULE
from cot_ablation.scoring.score import Score


def may_be_misread(score: Score, metric: str, reply: str, problem: Problem) -> bool:
    if score.rule != WEAKEST_RULE or score.metrics[metric] == 1:
        return False
    said = _bare(reply)
    mentioned = (answer for answer in map(_bare, problem.answers) if answer in said)
    return any(re.search(rf"(?<![a-z\d]){re.escape(answer)}(?![a-z\d])", said) for answer in mentioned)


def _bare(text: str) -> str:
    return text.casefold().replace(",", "")
