"""Requesting the replies that a study's cassettes lack."""

from collections.abc import Callable
from contextlib import suppress

from cot_ablation.core.errors import StudyError
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.spending import Budget
from cot_ablation.running.backlog import STAGING, backlogs
from cot_ablation.running.freeze import freeze
from cot_ablation.running.locks import locked
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study


def record(
    study: Study,
    plans: list[Plan],
    *,
    afresh: bool,
    cap: float | None,
    say: Callable[[str], None],
    show: Callable[[str], None],
) -> dict[Triple, str]:
    """Returns why, for each triple in which an item was given up."""
    pending = [
        backlog.plan
        for backlog in backlogs(study, plans, afresh)
        if afresh or backlog.missing or backlog.cassette.journal.exists()
    ]
    for plan in pending:
        if cap is not None and plan.model.prices is None:
            raise StudyError(f"--cot-budget needs `prices` for {plan.triple.model} in fixtures/models.toml")
    freeze(study, [plan.triple for plan in plans])
    if not pending:
        return {}
    from cot_ablation.models.dispatch import Dispatcher, Job, Lane

    with locked(study.root, (plan.cassette for plan in pending), say):
        # Read again: another run may have recorded some of it while we waited.
        jobs = {
            plan.triple: Job(cassette, missing, cassette.served_as(plan.model.model))
            for plan, cassette, missing in backlogs(study, pending, afresh)
        }
        if afresh and (staged := sum(len(job.cassette.interactions) for job in jobs.values())):
            say(f"resuming --cot-afresh with {staged} replies; to start over, delete {study.root / STAGING}")
        lanes = []
        for name in dict.fromkeys(triple.model for triple in jobs):
            own = [job for triple, job in jobs.items() if triple.model == name]
            served = {served for job in own for served in job.served}
            if not served and not afresh:
                served = _served_before(study, name)
            lanes.append(Lane(name, study.models[name], own, served))
        dispatcher = Dispatcher(lanes, Budget(cap), show)
        dispatcher.run()
        say(dispatcher.progress())
        if afresh:
            _put_in_place(pending, {triple: job.cassette for triple, job in jobs.items()})
    return {triple: job.failure for triple, job in jobs.items() if job.failure}


def _served_before(study: Study, model: str) -> set[str]:
    for triple in study.triples:
        if triple.model == model:
            with suppress(StudyError):
                if served := CassetteFile(study.cassette(triple)).served_as(study.models[model].model):
                    return served
    return set()


def _put_in_place(plans: list[Plan], fresh: dict[Triple, CassetteFile]) -> None:
    """All or none, so that running the command again never repeats a finished triple."""
    for plan in plans:
        if missing := fresh[plan.triple].missing(plan.requests()):
            raise StudyError(
                f"{plan.triple.id} still lacks {len(missing)} replies, so the old cassettes stay. Run again to resume."
            )
    old_cassettes = [CassetteFile(plan.cassette) for plan in plans]  # A damaged one raises before any is replaced.
    for plan, old in zip(plans, old_cassettes, strict=True):
        old.journal.unlink(missing_ok=True)
        old.path.parent.mkdir(parents=True, exist_ok=True)
        fresh[plan.triple].path.replace(old.path)
