"""What every scoring is given, and what it returns."""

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
