"""What `--cot-plan` shows: the likely cost of the requests still to make, and the most that they can cost."""

import math
from collections.abc import Iterable

from tabulate import tabulate

from cot_ablation.ablation.settings import STANDARD
from cot_ablation.core.results import mean
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.config import Prices
from cot_ablation.models.reply import Usage
from cot_ablation.models.spending import estimated_prompt_tokens, most_cost
from cot_ablation.running.backlog import Backlog, backlogs, by_model, describe_listing, tariff_for
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study

_GUESSED_REPLY_TOKENS = 250
_HEADERS = ["model", "requests to make", "prompt tokens (est.)", "reply tokens (est.)", "cost (est.)", "at most"]

_Usages = dict[tuple[str, str], Usage]


def describe_cost(study: Study, plans: list[Plan], afresh: bool = False) -> str:
    rows, listings = [], []
    found = backlogs(study, plans, afresh)
    for name, own in by_model(found).items():
        tariff = tariff_for(own)
        rows.append([name, *_row(own, tariff.prices if tariff else None)])
        if tariff and tariff.listed_as:
            listings.append(describe_listing(name, tariff))
    if not rows:
        return "nothing to record"
    if any(backlog.watches and backlog.missing for backlog in found):
        listings.append("stop_early: these figures are the most that it can take, if no effect is settled early")
    return "\n".join([tabulate(rows, _HEADERS, disable_numparse=True), *listings])


def _row(of_one_model: list[Backlog], prices: Prices | None) -> list[str]:
    missing = [request for backlog in of_one_model for request in backlog.missing]
    prompt, completion = _estimated_tokens(of_one_model)
    counts = [f"{len(missing):,}", f"{prompt:,}", f"{completion:,}"]
    if prices is None:
        return [*counts, "no prices set", "unknown"]
    most = math.fsum(most_cost(request, prices) for request in missing)
    bound = "no limit" if math.isinf(most) else f"${math.ceil(most * 100) / 100:.2f}"
    return [*counts, f"${prices.cost(prompt, completion):.2f}", bound]


def _estimated_tokens(of_one_model: list[Backlog]) -> tuple[int, int]:
    """A request that was made before counts as it did then, and any other as the rest of its triple."""
    recorded = [(backlog, _usages(backlog)) for backlog in of_one_model]
    # The short replies of `standard` say nothing about those of the other settings.
    reasoned = [usages for backlog, usages in recorded if backlog.plan.triple.setting != STANDARD]
    usual = _mean_reply(reasoned) or max(_mean_reply(usages for _, usages in recorded), _GUESSED_REPLY_TOKENS)
    prompt, completion = 0, 0.0
    for backlog, usages in recorded:
        reply_tokens = _mean_reply([usages]) or usual
        for request in backlog.missing:
            before = usages.get(request.key)
            prompt += before.prompt if before else estimated_prompt_tokens(request)
            completion += before.completion if before else min(reply_tokens, request.prefix.most_reply_tokens)
    return prompt, round(completion)


def _usages(backlog: Backlog) -> _Usages:
    """Under `--cot-afresh`, of the cassette to be replaced too."""
    entries = backlog.cassette.interactions
    if backlog.is_staged:
        entries = entries | CassetteFile(backlog.plan.cassette).interactions
    replies = ((key, entry.reply) for key, entry in entries.items())
    return {key: reply.usage for key, reply in replies if reply.usage and reply.ending != "interrupted"}


def _mean_reply(of_triples: Iterable[_Usages]) -> float:
    return mean(usage.completion for usages in of_triples for usage in usages.values()) or 0.0
