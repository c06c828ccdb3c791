"""What every scoring is given, and what it returns."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.answer_form import AnswerForm


class Attempt(NamedTuple):
    reply: str
    """Without its thinking."""
    problem: Problem
    cut_off: bool = False
    """Whether the token cap ended it."""
    form: AnswerForm = AnswerForm()
    with_latex: str | None = None
    """The reply as it was, once its LaTeX has been turned into plain notation."""


class Score(NamedTuple):
    extracted: str | None
    """The answer that was read from the reply, or None if it gives none."""
    metrics: dict[str, float]
    """Shares from 0 to 1. Inter. scores are absent where the problem has no gold for them."""
    rule: str | None = None
    """The name of the rule that decided what was extracted."""


def overlap_metrics(hits: int, predicted: int, derived: int, floor: float = 0) -> dict[str, float]:
    recall, precision = hits / derived, hits / predicted if predicted else 0.0
    f1 = 2 * recall * precision / (recall + precision) if recall * precision > floor else 0.0
    return {"inter_recall": recall, "inter_precision": precision, "inter_f1": f1}


def mention_metrics(attempt: Attempt, tokens: Callable[[str], Iterable[str]]) -> dict[str, float]:
    """The share of the gold intermediate objects and the answer that the reply mentions, if there are such."""
    problem = attempt.problem
    if problem.entities is None:
        return {}

    def spaced(text: str) -> str:
        # With a space on both sides of each token, `in` finds whole tokens only.
        return f" {' '.join(tokens(text))} "

    said = spaced(attempt.reply)
    found = [any(spaced(name) in said for name in names) for names in (*problem.entities, problem.answers)]
    return {"inter_recall": sum(found) / len(found)}
