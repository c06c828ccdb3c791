"""Requesting the replies that a study's cassettes lack."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from cot_ablation.core.errors import StudyError
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.listed_prices import Tariff
from cot_ablation.models.source import Job
from cot_ablation.models.spending import Budget, most_cost
from cot_ablation.running.afresh import STAGING, begin, put_in_place
from cot_ablation.running.backlog import Backlog, backlogs, by_model, describe_listing, tariff_for
from cot_ablation.running.freeze import freeze
from cot_ablation.running.locks import locked
from cot_ablation.running.rounds import InRounds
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
    found = backlogs(study, plans, afresh)
    unfinished = [each for each in found if afresh or each.cassette.journal.exists() or not each.is_finished]
    tariffs = {name: _checked_tariff(name, own, cap, say) for name, own in by_model(unfinished).items()}
    freeze(study, [backlog.plan.triple for backlog in found])
    if not unfinished:
        return
    from cot_ablation.models.dispatch import Dispatcher

    pending = [backlog.plan for backlog in unfinished if backlog.is_staged or not afresh]
    with locked(study.root, (backlog.plan.cassette for backlog in unfinished), say):
        if afresh:
            begin(study.root, pending, say)
        # Read again: another run may have recorded some of it while we waited.
        jobs = {_job(backlog): backlog for backlog in backlogs(study, pending, afresh)}
        staged = [backlog for backlog in jobs.values() if backlog.is_staged]
        if replies := sum(len(backlog.cassette.interactions) for backlog in staged):
            say(f"resuming --cot-afresh with {replies} replies; to start over, delete {study.root / STAGING}")
        assignments = [_assignment(study, name, tariff, jobs, afresh) for name, tariff in tariffs.items()]
        dispatcher = Dispatcher(assignments, Budget(cap), say, show)
        try:
            dispatcher.run()
            say(dispatcher.progress())
        finally:
            if not afresh:
                _say_what_is_whole(jobs.values(), say)
        _conclude(study, dispatcher.lanes, jobs, say)
        if afresh:
            _check_finished(staged)
            put_in_place(study.root, pending)


def _say_what_is_whole(found: Iterable[Backlog], say: Callable[[str], None]) -> None:
    for name, own in by_model(backlog for backlog in found if not backlog.is_finished).items():
        if whole := min(backlog.whole_rounds for backlog in own):
            say(
                f"{name}: every setting is recorded up to round {whole}. To report on that much, "
                f"give --cot-rounds {whole} in place of --cot-record."
            )


def _check_finished(staged: list[Backlog]) -> None:
    """All are put in place or none, so that running the command again never repeats a finished triple."""
    for backlog in staged:
        if not backlog.is_finished:
            raise StudyError(
                f"{backlog.plan.triple.id} still lacks replies, so the old cassettes stay. Run again to resume."
            )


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


def _assignment(study: Study, name: str, tariff: Tariff | None, jobs: dict[Job, Backlog], afresh: bool) -> "Assignment":
    from cot_ablation.models.lane import Assignment

    model = study.models[name]
    own = {job: backlog for job, backlog in jobs.items() if backlog.plan.triple.model == name}
    served = {served for job in own for served in job.cassette.served_as(model.model)}
    if not served and not afresh:
        served = next(filter(None, (cassette.served_as(model.model) for cassette in _cassettes(study, name))), set())
    start_over = f"delete {study.root / STAGING} to start over" if afresh else "record the new one with --cot-afresh"
    return Assignment(name, model, tariff, list(own), InRounds(own), served, start_over)


def _cassettes(study: Study, model: str) -> Iterator[CassetteFile]:
    for triple in study.triples:
        if triple.model == model:
            with suppress(StudyError):
                yield CassetteFile(study.cassette(triple))


def _conclude(study: Study, lanes: "list[Lane]", jobs: dict[Job, Backlog], say: Callable[[str], None]) -> None:
    stopped = {lane.assignment.name: lane.stop_reason for lane in lanes if lane.stop_reason}
    for job, backlog in jobs.items():
        triple = backlog.plan.triple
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
