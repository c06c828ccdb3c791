"""The requests that are still to be made, and their prices."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import Cassette, CassetteFile
from cot_ablation.models.listed_prices import Tariff, tariff_of
from cot_ablation.models.request import Request
from cot_ablation.models.spending import most_prompt_tokens
from cot_ablation.running.afresh import can_resume, staged_path
from cot_ablation.running.watch import Scorecard, Watch, finished_rival, is_baseline, whole_rounds
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study


@dataclass
class Backlog:
    plan: Plan
    cassette: CassetteFile
    """Where the replies go."""
    usable: Cassette
    """The replies that count as recorded."""
    watches: list[Watch] = field(default_factory=list)
    """Under `stop_early`, the comparisons that it goes on for."""

    @cached_property
    def missing(self) -> list[Request]:
        """The most that it can need, as of the start of the run."""
        return [] if self.is_settled else self.usable.to_record(self.plan.requests())

    @cached_property
    def scorecard(self) -> Scorecard:
        return Scorecard(self.plan, self.usable.usable_reply)

    @property
    def is_staged(self) -> bool:
        return self.cassette.path != self.plan.cassette

    @property
    def open_rounds(self) -> int:
        """Those that it is known to need."""
        return max((watch.rounds for watch in self.watches), default=len(self.plan.rounds))

    @property
    def is_settled(self) -> bool:
        return bool(self.watches) and all(watch.is_final for watch in self.watches)

    @property
    def whole_rounds(self) -> int:
        return whole_rounds(self.plan, self.usable.usable_reply)

    @property
    def is_finished(self) -> bool:
        return self.is_settled if self.watches else not self.usable.to_record(self.missing)


def backlogs(study: Study, plans: Iterable[Plan], afresh: bool) -> list[Backlog]:
    """With the baselines that `stop_early` needs. One that was not selected is added to, and never replaced."""
    found = {plan.triple: _backlog(study, plan, afresh) for plan in plans if not plan.model.release}
    for backlog in list(found.values()):
        if backlog.plan.stopping and not is_baseline(backlog.plan):
            baseline = _baseline_in(found, study, backlog.plan.stopping.baseline())
            watch = Watch(backlog.scorecard, baseline.scorecard)
            backlog.watches.append(watch)
            baseline.watches.append(watch)
    for backlog in found.values():
        is_lone_baseline = backlog.plan.stopping and not backlog.watches
        if is_lone_baseline and not afresh and (finished := finished_rival(backlog.scorecard)):
            backlog.watches.append(finished)
    return list(found.values())


def _baseline_in(found: dict[Triple, Backlog], study: Study, plan: Plan) -> Backlog:
    if plan.triple not in found:
        found[plan.triple] = _backlog(study, plan, afresh=False)
    return found[plan.triple]


def _backlog(study: Study, plan: Plan, afresh: bool) -> Backlog:
    cassette = CassetteFile(staged_path(study.root, plan) if afresh else plan.cassette)
    return Backlog(plan, cassette, Cassette() if afresh and not can_resume(study.root, plan) else cassette)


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
