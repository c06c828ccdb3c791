"""Answers that must be the gold's very text."""

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.score import Score


def score_exact(reply: str, problem: Problem, cut_off: bool) -> Score:
    answer = None if cut_off else reply.rpartition("answer is")[2].strip().removesuffix(".") or None
    return Score(answer, {"answer_accuracy": float(answer in problem.answers)})
