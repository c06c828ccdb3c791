"""The requests that are still to be made, and what they will cost."""

from collections.abc import Iterable
from typing import NamedTuple

from tabulate import tabulate

from cot_ablation.core.results import mean
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.request import Request
from cot_ablation.models.spending import prompt_tokens
from cot_ablation.study.layout import WORK, cassette_path
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study

STAGING = WORK / "afresh"
_GUESSED_REPLY_TOKENS = 250


class Backlog(NamedTuple):
    plan: Plan
    cassette: CassetteFile
    missing: list[Request]


def backlogs(study: Study, plans: Iterable[Plan], afresh: bool) -> list[Backlog]:
    found = []
    for plan in plans:
        if not plan.model.release:
            cassette = CassetteFile(cassette_path(study.root / STAGING, plan.triple) if afresh else plan.cassette)
            found.append(Backlog(plan, cassette, cassette.missing(plan.requests())))
    return found


def describe_cost(study: Study, plans: list[Plan], afresh: bool = False) -> str:
    by_model: dict[str, list[Backlog]] = {}
    for backlog in backlogs(study, plans, afresh):
        by_model.setdefault(backlog.plan.triple.model, []).append(backlog)
    rows = [[name, *_estimate(own)] for name, own in by_model.items()]
    headers = ["model", "requests to make", "prompt tokens (est.)", "reply tokens (est.)", "cost (est.)"]
    return tabulate(rows, headers, disable_numparse=True) if rows else "nothing to record"


def _estimate(of_one_model: list[Backlog]) -> list[str]:
    model = of_one_model[0].plan.model
    missing = [request for backlog in of_one_model for request in backlog.missing]
    replies = (entry.reply for backlog in of_one_model for entry in backlog.cassette.interactions.values())
    reply_tokens = mean(reply.usage.completion for reply in replies if reply.usage) or _GUESSED_REPLY_TOKENS
    prompt = sum(map(prompt_tokens, missing))
    completion = round(len(missing) * min(reply_tokens, model.max_tokens))
    cost = f"${model.prices.cost(prompt, completion):.2f}" if model.prices else "no prices set"
    return [f"{len(missing):,}", f"{prompt:,}", f"{completion:,}", cost]
