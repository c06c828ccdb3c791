"""The paper's scoring. Its quirks stay, because it exists to give the published numbers."""

import re

from cot_ablation.scoring.gold import NUMERAL, agree, read_gold, value
from cot_ablation.scoring.score import Attempt, Score, overlap_metrics
from cot_ablation.text.numbers import as_decimal

_RULE = "paper"
_INNER_COMMA = re.compile(r",(?<=\S,)(?=\S)")
_DECIMAL = re.compile(r"([-+] ?)?((?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)")


def score_arithmetic(attempt: Attempt) -> Score:
    reply, problem = attempt.reply, attempt.problem
    text = " ".join(_INNER_COMMA.sub("", reply.partition("Q:")[0].strip(" .")).split())
    steps = text.split(". ")
    answer = _last_decimal(steps[-1].replace(",", ""))
    right = answer is not None and any(agree(answer, value(gold)) for gold in problem.answers)
    metrics = {"answer_accuracy": float(right)}
    if derived := read_gold(problem.steps or "").derived:
        stating = [step for step in steps[:-1] if "=" in step] + steps[-1:]
        predicted = {numerals[-1] for step in stating if (numerals := NUMERAL.findall(step))}
        hits = sum(any(agree(found, gold) for gold in derived) for found in set(map(value, predicted)))
        metrics |= overlap_metrics(hits, len(predicted), len(derived), floor=0.01)
    return Score(None if answer is None else as_decimal(answer), metrics, _RULE)


def _last_decimal(step: str) -> float | None:
    for sign, digits in reversed(_DECIMAL.findall(step)):
        if sign or digits.strip("0"):
            return float(sign.strip() + digits)
    return None


def score_qa(attempt: Attempt) -> Score:
    reply, problem = attempt.reply, attempt.problem
    text = reply.partition("Question:")[0].strip(" .")
    answer = text.rpartition(". ")[2].rpartition(":")[2]
    answers = [gold.lower().strip() for gold in problem.answers]
    metrics = {"answer_f1": max(_set_f1(answer.lower(), gold) for gold in answers)}
    if problem.entities is not None:
        wanted = [*problem.entities, answers]
        found = [any(name.lower().strip() in text.lower() for name in names) for names in wanted]
        metrics["inter_recall"] = sum(found) / len(found)
    return Score(answer.strip() or None, metrics, _RULE)


def _set_f1(predicted: str, gold: str) -> float:
    ours, theirs = ({word.strip("?.,\"'") for word in text.split()} for text in (predicted, gold))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))
