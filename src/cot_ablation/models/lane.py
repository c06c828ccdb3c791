"""One model's share of a recording: its requests in flight, and what becomes of each answer."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cot_ablation.models.config import Model
from cot_ablation.models.endpoint import Endpoint, StoppedError
from cot_ablation.models.listed_prices import Tariff
from cot_ablation.models.refusals import Rejections, are_too_many
from cot_ablation.models.reply import REJECTED, Reply
from cot_ablation.models.served_names import ServedNames
from cot_ablation.models.server_errors import Remedy, ServerError
from cot_ablation.models.source import Job, JobSource, Work
from cot_ablation.models.spending import Budget
from cot_ablation.models.truncation import TruncationWatch

# This many different items given up in a row is an outage, not bad luck.
_FAILURES_IN_A_ROW = 8
# Fewer do while the server has yet to answer anything, since each has used up its retries.
_FAILURES_AT_THE_TRIAL = 2


@dataclass(frozen=True)
class Assignment:
    name: str
    model: Model
    tariff: Tariff | None
    jobs: list[Job]
    source: JobSource
    served: set[str]
    """The names under which the server answered in the recording so far."""
    how_to_start_over: str
    """What to do if another model is to be recorded."""


class Lane:
    """A fault of its server stops this lane alone, and the replies in flight are still awaited."""

    def __init__(self, assignment: Assignment, budget: Budget, say: Callable[[str], None]) -> None:
        self.assignment, self.source = assignment, assignment.source
        self.endpoint = Endpoint(assignment.name, assignment.model, assignment.tariff, budget, say)
        self.unsettled = self.given_up = 0
        self.advises_new_parameters = False
        self._say = say
        self._names = ServedNames(assignment.served)
        self._rejections = Rejections()
        self._truncation = TruncationWatch()
        self._prompt_tokens: list[tuple[Work, int]] = []
        self._failed_in_a_row: set[str] = set()
        self._is_trial = True
        self._sent = self._in_flight = 0
        self._progressed = asyncio.Event()

    @property
    def stop_reason(self) -> str | None:
        return self.endpoint.stop_reason

    async def record(self, concurrency: int) -> None:
        async with self.endpoint.client:
            # Requests go one at a time until one succeeds, so that a wrong configuration costs only one.
            while self._is_trial and await self._step():
                pass
            await asyncio.gather(*(self._keep_stepping() for _ in range(concurrency)))
        if len(self._names.known) > 1 and self._names.known != self.assignment.served:
            self._say(f"{self.assignment.name}: the server answers as {' and as '.join(sorted(self._names.known))}")

    def save(self, job: Job) -> None:
        self._write(job, job.cassette.save)

    async def _keep_stepping(self) -> None:
        while await self._step():
            pass

    async def _step(self) -> bool:
        """False once the lane is finished or stopped."""
        if self.stop_reason:
            return False
        if work := self.source.take():
            self.unsettled += 1
            await self._request(work)
        elif self._in_flight:
            self._progressed.clear()
            await self._progressed.wait()
        elif self.unsettled:
            self._settle_at_rest()
        else:
            return False
        return True

    async def _request(self, work: Work) -> None:
        if work.job.is_abandoned:
            self._settle(work, None)
            return
        self._sent += 1
        self._in_flight += 1
        number = self._sent
        try:
            reply = await self.endpoint.complete(work.request)
        except StoppedError:
            self._settle(work, None)
        except ServerError as fault:
            if fault.remedy in (Remedy.REFUSE_ITEM, Remedy.RECONFIGURE):
                self._on_rejection(work, fault)
            else:
                self._on_failure(work, fault)
        else:
            self._on_reply(work, reply, number)
        finally:
            self._in_flight -= 1
            self._progressed.set()

    def _on_reply(self, work: Work, reply: Reply, number: int) -> None:
        self._is_trial = False
        self._failed_in_a_row.clear()
        work.job.has_reply = True
        if self._was_truncated(work, reply):
            self._settle(work, None)
            return
        for admitted in self._names.admit(work, reply, number, self._sent):
            self._store(*admitted)
        if self._names.has_changed:
            self._stop_for_another_model()
        for rejected, why in self._rejections.confirmed_by(number):
            self._store_as_refused(rejected, why)

    def _on_failure(self, work: Work, fault: ServerError) -> None:
        self._give_up(work, str(fault))
        self._failed_in_a_row.add(work.request.text)
        is_unproven = self._is_trial and not work.job.has_reply
        limit = _FAILURES_AT_THE_TRIAL if is_unproven else _FAILURES_IN_A_ROW
        if fault.remedy in (Remedy.STOP_RUN, Remedy.RECONNECT) or len(self._failed_in_a_row) >= limit:
            self.endpoint.stop(str(fault))

    def _on_rejection(self, work: Work, fault: ServerError) -> None:
        job, request = work
        if job.is_abandoned:
            self._settle(work, None)
            return
        self._rejections.hold(work, str(fault), self._sent)
        count = self._rejections.counts[job]
        names_parameter = fault.remedy is Remedy.RECONFIGURE
        is_unproven = self._is_trial and not job.has_reply
        # A question that outweighs all the exemplars may overflow the context on its own.
        is_outsized = len(request.text) > request.prefix.length > 0
        if is_unproven and names_parameter and not is_outsized:
            self.endpoint.stop(str(fault))
        elif is_unproven and (count >= _FAILURES_IN_A_ROW or are_too_many(count, job.size)):
            self.endpoint.stop(f"each of the first {count} items failed, because {fault}")
        elif are_too_many(count, job.size):
            self._abandon(job, f"{count} items were rejected, too many to leave out: {fault}")
        else:
            return
        self.advises_new_parameters |= names_parameter

    def _abandon(self, job: Job, reason: str) -> None:
        """The fault is not the items', so the next run asks for them again."""
        job.is_abandoned, job.failure = True, reason
        for work, why in self._rejections.release():
            self._give_up(work, why)
        self._forget(job, self._rejections.stored.pop(job, set()))

    def _settle_at_rest(self) -> None:
        """Nothing is in flight, so what is held back will get no more evidence."""
        for admitted in self._names.admit_at_rest():
            self._store(*admitted)
        if self._names.stranger:
            self._stop_for_another_model()
        for work, why in self._rejections.release():
            if work.job.has_reply:
                self._store_as_refused(work, why)
            else:
                self._give_up(work, why)

    def _was_truncated(self, work: Work, reply: Reply) -> bool:
        if reply.usage is None or not self.assignment.model.detect_truncation:
            return False
        watch, tokens = self._truncation, reply.usage.prompt
        if watch.context is None:
            watch.see(work.request, tokens)
            if watch.context is None:
                self._prompt_tokens.append((work, tokens))
            else:
                self._stop_for_truncation(watch.context)
        return watch.suspects(tokens)

    def _stop_for_truncation(self, context: int) -> None:
        self.endpoint.stop(
            f"the server truncates prompts to its context: `prompt_tokens` stops growing at about {context:,}, "
            "so the model does not see every exemplar. Raise the context "
            "(Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size). The replies to such prompts were not kept. "
            "If it is the server's count that is wrong, set detect_truncation = false."
        )
        suspects = [earlier for earlier, count in self._prompt_tokens if self._truncation.suspects(count)]
        for job in self.assignment.jobs:
            self._forget(job, {suspect.request.key for suspect in suspects if suspect.job is job})

    def _stop_for_another_model(self) -> None:
        self.endpoint.stop(
            f"the server now answers as {self._names.stranger!r}, but the recording is from "
            f"{min(self._names.known)!r}. Serve that model, or {self.assignment.how_to_start_over}."
        )

    def _store_as_refused(self, work: Work, why: str) -> None:
        if not self._rejections.stored:
            self._say(f"{self.assignment.name}: {work.request.text[:60]!r} counts as refused, because {why}")
        self._rejections.stored[work.job].add(work.request.key)
        self._store(work, Reply("", finish_reason=REJECTED))

    def _store(self, work: Work, reply: Reply) -> None:
        job = work.job
        self._write(job, partial(job.cassette.record, work.request, reply))
        job.stored += 1
        if job.stored == len(job.missing):
            self.save(job)
        self._settle(work, reply)

    def _forget(self, job: Job, keys: set[tuple[str, str]]) -> None:
        if keys:
            job.stored -= len(keys & job.cassette.interactions.keys())
            self._write(job, partial(job.cassette.drop, keys))

    def _give_up(self, work: Work, why: str) -> None:
        work.job.failure = work.job.failure or why
        self._settle(work, None)

    def _settle(self, work: Work, reply: Reply | None) -> None:
        self.unsettled -= 1
        if reply is None:
            self.given_up += 1
        self.source.settle(work, reply)

    def _write(self, job: Job, action: Callable[[], None]) -> None:
        try:
            action()
        except OSError as error:
            self.endpoint.stop(f"cannot write {job.cassette.path}: {error.strerror}")
