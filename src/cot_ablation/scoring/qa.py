"""The robust scoring for QA, with SQuAD's normalisation and token F1."""

from collections import Counter

from cot_ablation.scoring.final_name import NAME, name_tokens
from cot_ablation.scoring.rules import extract, own_text
from cot_ablation.scoring.score import Attempt, Score, mention_metrics
from cot_ablation.scoring.yes_no import YES_OR_NO


def score_qa(attempt: Attempt) -> Score:
    attempt = own_text(attempt)
    problem = attempt.problem
    is_yes_or_no = all(gold.lower() in ("yes", "no") for gold in problem.answers)
    answer, rule = extract(attempt, YES_OR_NO if is_yes_or_no else NAME)
    metrics = {"answer_f1": max(_token_f1(answer or "", gold) for gold in problem.answers)}
    return Score(answer, metrics | mention_metrics(attempt, name_tokens), rule)


def _token_f1(predicted: str, gold: str) -> float:
    ours, theirs = Counter(name_tokens(predicted)), Counter(name_tokens(gold))
    shared = (ours & theirs).total()
    return 2 * shared / (ours.total() + theirs.total()) if shared else 0.0
