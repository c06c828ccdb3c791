"""Bringing a study's cassettes up to date: planning, recording and pruning."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from tabulate import tabulate

from cot_ablation.errors import StudyError
from cot_ablation.files import fingerprint
from cot_ablation.layout import cassette_path
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.request import Request
from cot_ablation.models.spending import Budget, prompt_tokens
from cot_ablation.results import Triple, mean
from cot_ablation.study import Plan, Study

_STAGING = "cassettes/.work/afresh"
_GUESSED_REPLY_TOKENS = 250
Work = list[tuple[Plan, CassetteFile, list[Request]]]


def _destination(study: Study, plan: Plan, afresh: bool) -> Path:
    return cassette_path(study.root / _STAGING, plan.triple) if afresh else plan.cassette


def _work(study: Study, plans: Iterable[Plan], afresh: bool) -> Work:
    cassettes = ((plan, CassetteFile(_destination(study, plan, afresh))) for plan in plans if not plan.model.release)
    return [(plan, cassette, cassette.missing(plan.requests)) for plan, cassette in cassettes]


@contextmanager
def _locked(study: Study, paths: Iterable[Path], say: Callable[[str], None]) -> Iterator[None]:
    """Taken in one order by everyone, so that two runs cannot wait for each other."""
    with ExitStack() as held:
        for name in sorted(path.relative_to(study.root).as_posix() for path in paths):
            lock = FileLock(study.root / "cassettes/.work/locks" / f"{fingerprint(name)}.lock")
            try:
                held.enter_context(lock.acquire(blocking=False))
            except TimeoutError:
                say(f"waiting for another run that is recording {name}")
                held.enter_context(lock)
        yield


def describe_plan(study: Study, plans: list[Plan], afresh: bool) -> str:
    work, rows = _work(study, plans, afresh), []
    for name in dict.fromkeys(plan.triple.model for plan, _, _ in work):
        own = [(plan, cassette, missing) for plan, cassette, missing in work if plan.triple.model == name]
        requests = sum(len(missing) for _, _, missing in own)
        prompt = sum(prompt_tokens(request) for _, _, missing in own for request in missing)
        replies = (entry.reply for _, cassette, _ in own for entry in cassette.interactions.values())
        model = study.models[name]
        each = mean([reply.usage.completion for reply in replies if reply.usage]) or _GUESSED_REPLY_TOKENS
        completion = round(requests * min(each, model.max_tokens))
        cost = f"${model.prices.cost(prompt, completion):.2f}" if model.prices else "no prices set"
        rows.append([name, f"{requests:,}", f"{prompt:,}", f"{completion:,}", cost])
    headers = ["model", "requests to make", "prompt tokens (est.)", "reply tokens (est.)", "cost (est.)"]
    return tabulate(rows, headers, disable_numparse=True) if rows else "nothing to record"


def record(
    study: Study,
    plans: list[Plan],
    *,
    afresh: bool,
    cap: float | None,
    say: Callable[[str], None],
    show: Callable[[str], None],
) -> dict[Triple, str]:
    """Request what is missing. Returns why, for each triple in which an item was given up."""
    pending = [
        plan for plan, file, missing in _work(study, plans, afresh) if afresh or missing or file.journal.exists()
    ]
    for plan in pending:
        if cap is not None and plan.model.prices is None:
            raise StudyError(f"--cot-budget needs `prices` for {plan.triple.model} in fixtures/models.toml")
    if not pending:
        return {}
    from cot_ablation.models.recorder import Job, Lane, Recorder

    with _locked(study, (plan.cassette for plan in pending), say):
        # Read again: another run may have recorded some of it while we waited.
        jobs = {
            plan.triple: Job(cassette, missing, cassette.served_as(plan.model.model))
            for plan, cassette, missing in _work(study, pending, afresh)
        }
        if afresh and (staged := sum(len(job.cassette.interactions) for job in jobs.values())):
            say(f"resuming --cot-afresh with {staged} replies; to start over, delete {study.root / _STAGING}")
        lanes = []
        for name in dict.fromkeys(triple.model for triple in jobs):
            own = [job for triple, job in jobs.items() if triple.model == name]
            served = {served for job in own for served in job.served}
            lanes.append(Lane(name, study.models[name], own, served or (set() if afresh else _served(study, name))))
        recorder = Recorder(lanes, Budget(cap), show)
        recorder.run()
        say(recorder.progress())
        if afresh:
            _put_in_place(pending, {triple: job.cassette for triple, job in jobs.items()})
    return {triple: job.failure for triple, job in jobs.items() if job.failure}


def _served(study: Study, model: str) -> set[str]:
    for triple in study.triples:
        with suppress(StudyError):
            path = cassette_path(study.root / "cassettes", triple)
            if triple.model == model and (served := CassetteFile(path).served_as(study.models[model].model)):
                return served
    return set()


def _put_in_place(plans: list[Plan], fresh: dict[Triple, CassetteFile]) -> None:
    """All or none, so that running the command again never repeats a finished triple."""
    for plan in plans:
        if missing := fresh[plan.triple].missing(plan.requests):
            raise StudyError(
                f"{plan.triple.id} still lacks {len(missing)} replies, so the old cassettes stay. Run again to resume."
            )
    for plan, old in [(plan, CassetteFile(plan.cassette)) for plan in plans]:
        old.journal.unlink(missing_ok=True)
        old.path.parent.mkdir(parents=True, exist_ok=True)
        fresh[plan.triple].path.replace(old.path)


def prune(study: Study, *, delete: bool, say: Callable[[str], None]) -> int:
    """Count, and optionally drop, the replies that no triple asks for."""
    owners = {cassette_path(study.root / "cassettes", triple): triple for triple in study.triples}
    total = 0
    for path in sorted((study.root / "cassettes").glob("[!.]*/*/*.json")):
        with _locked(study, [path], say):
            try:
                wanted = {request.key for request in study.plan(owners[path]).requests} if path in owners else set()
                cassette = CassetteFile(path)
            except StudyError as error:
                say(f"left alone: {path} ({error})")
                continue
            unused = cassette.interactions.keys() - wanted
            if unused:
                total += len(unused)
                say(f"{path}: {len(unused)} of {len(cassette.interactions)} replies unused")
            if unused and delete:
                cassette.drop(unused)
    return total
