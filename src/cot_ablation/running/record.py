"""Requesting the replies that a study's cassettes lack."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from cot_ablation.core.errors import StudyError
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.listed_prices import Tariff
from cot_ablation.models.source import Job, JobsInOrder
from cot_ablation.models.spending import Budget, most_cost
from cot_ablation.running.afresh import STAGING, begin, put_in_place
from cot_ablation.running.backlog import Backlog, backlogs, by_model, describe_listing, tariff_for
from cot_ablation.running.freeze import freeze
from cot_ablation.running.locks import locked
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study

if TYPE_CHECKING:
    from cot_ablation.models.lane import Assignment, Lane


def record(
    study: Study,
    plans: list[Plan],
    *,
    afresh: bool,
    cap: float | None,
    say: Callable[[str], None],
    show: Callable[[str], None],
) -> None:
    """Raises `StudyError` if a model had to stop. A triple that lacks a reply is left to fail in replay."""
    unfinished = [
        backlog
        for backlog in backlogs(study, plans, afresh)
        if afresh or backlog.missing or backlog.cassette.journal.exists()
    ]
    tariffs = {name: _checked_tariff(name, own, cap, say) for name, own in by_model(unfinished).items()}
    freeze(study, [plan.triple for plan in plans])
    if not unfinished:
        return
    from cot_ablation.models.dispatch import Dispatcher

    pending = [backlog.plan for backlog in unfinished]
    with locked(study.root, (plan.cassette for plan in pending), say):
        if afresh:
            begin(study.root, pending, say)
        # Read again: another run may have recorded some of it while we waited.
        jobs = {backlog.plan.triple: _job(backlog) for backlog in backlogs(study, pending, afresh)}
        if afresh and (staged := sum(len(job.cassette.interactions) for job in jobs.values())):
            say(f"resuming --cot-afresh with {staged} replies; to start over, delete {study.root / STAGING}")
        assignments = [_assignment(study, name, tariff, jobs, afresh) for name, tariff in tariffs.items()]
        dispatcher = Dispatcher(assignments, Budget(cap), say, show)
        dispatcher.run()
        say(dispatcher.progress())
        _conclude(study, dispatcher.lanes, jobs, say)
        if afresh:
            put_in_place(study.root, pending)


def _checked_tariff(name: str, own: list[Backlog], cap: float | None, say: Callable[[str], None]) -> Tariff | None:
    tariff = tariff_for(own)
    if tariff and tariff.listed_as:
        say(describe_listing(name, tariff))
    if cap is None:
        return tariff
    if tariff is None:
        raise StudyError(f"--cot-budget needs `prices` for {name} in fixtures/models.toml: genai-prices has none")
    if any(math.isinf(most_cost(backlog.missing[0], tariff.prices)) for backlog in own if backlog.missing):
        raise StudyError(f"--cot-budget needs a cap on the replies of {name}, which fixtures/models.toml leaves out")
    return tariff


def _job(backlog: Backlog) -> Job:
    keys = {request.key for request in backlog.plan.requests()}
    entries = backlog.cassette.interactions
    has_reply = any(entries[key].reply.ending != "refused" for key in keys & entries.keys())
    return Job(backlog.cassette, backlog.missing, len(keys), has_reply)


def _assignment(study: Study, name: str, tariff: Tariff | None, jobs: dict[Triple, Job], afresh: bool) -> "Assignment":
    from cot_ablation.models.lane import Assignment

    model = study.models[name]
    own = [job for triple, job in jobs.items() if triple.model == name]
    # A context that is too small then shows at the first request, before anything else is paid for.
    own.sort(key=lambda job: job.missing[0].prefix.length if job.missing else 0, reverse=True)
    served = {served for job in own for served in job.cassette.served_as(model.model)}
    if not served and not afresh:
        served = next(filter(None, (cassette.served_as(model.model) for cassette in _cassettes(study, name))), set())
    start_over = f"delete {study.root / STAGING} to start over" if afresh else "record the new one with --cot-afresh"
    return Assignment(name, model, tariff, own, JobsInOrder(own), served, start_over)


def _cassettes(study: Study, model: str) -> Iterator[CassetteFile]:
    for triple in study.triples:
        if triple.model == model:
            with suppress(StudyError):
                yield CassetteFile(study.cassette(triple))


def _conclude(study: Study, lanes: "list[Lane]", jobs: dict[Triple, Job], say: Callable[[str], None]) -> None:
    stopped = {lane.assignment.name: lane.stop_reason for lane in lanes if lane.stop_reason}
    for triple, job in jobs.items():
        if job.failure and triple.model not in stopped:
            say(f"{triple.id}: an item got no reply, because {job.failure}")
    lines = [f"recording stopped: {name}: {reason}" for name, reason in stopped.items()]
    prices_of_advice = list(filter(None, (_price_of_advice(study, lane) for lane in lanes)))
    if stopped:
        raise StudyError("\n".join(lines + (prices_of_advice or ["What was recorded is kept; run again to resume."])))
    for line in prices_of_advice:
        say(line)


def _price_of_advice(study: Study, lane: "Lane") -> str | None:
    """A parameter is part of every request, so a new value matches no recorded reply."""
    if not lane.advises_new_parameters:
        return None
    name = lane.assignment.name
    paid = sum(len(cassette.interactions) for cassette in _cassettes(study, name))
    if not paid:
        return None
    return (
        f"That line changes every request to {name}, so its {paid:,} recorded replies would be requested and paid "
        "for again. To keep them, change the server instead, or leave out the settings that it rejects."
    )
