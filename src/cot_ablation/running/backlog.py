"""The requests that are still to be made, and their prices."""

from collections.abc import Iterable
from typing import NamedTuple

from cot_ablation.models.cassette import Cassette, CassetteFile
from cot_ablation.models.listed_prices import Tariff, tariff_of
from cot_ablation.models.request import Request
from cot_ablation.models.spending import most_prompt_tokens
from cot_ablation.running.afresh import can_resume, staged_path
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study


class Backlog(NamedTuple):
    plan: Plan
    cassette: CassetteFile
    """Where the replies go."""
    missing: list[Request]


def backlogs(study: Study, plans: Iterable[Plan], afresh: bool) -> list[Backlog]:
    found = []
    for plan in plans:
        if not plan.model.release:
            cassette = CassetteFile(staged_path(study.root, plan) if afresh else plan.cassette)
            usable = Cassette() if afresh and not can_resume(study.root, plan) else cassette
            found.append(Backlog(plan, cassette, usable.to_record(plan.requests())))
    return found


def by_model(found: Iterable[Backlog]) -> dict[str, list[Backlog]]:
    groups: dict[str, list[Backlog]] = {}
    for backlog in found:
        groups.setdefault(backlog.plan.triple.model, []).append(backlog)
    return groups


def tariff_for(of_one_model: list[Backlog]) -> Tariff | None:
    longest = (max(backlog.missing, key=lambda request: request.length) for backlog in of_one_model if backlog.missing)
    return tariff_of(of_one_model[0].plan.model, max(map(most_prompt_tokens, longest), default=0))


def describe_listing(name: str, tariff: Tariff) -> str:
    return (
        f"{name}: priced as {tariff.listed_as} in genai-prices, at ${tariff.prices.input:g} in and "
        f"${tariff.prices.output:g} out per million tokens; set `prices` if you pay otherwise"
    )
