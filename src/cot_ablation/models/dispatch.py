"""Requesting what is missing, for all triples at once, in one event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from tqdm import tqdm

from cot_ablation.core.errors import StudyError
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.config import Model
from cot_ablation.models.credentials import Credentials
from cot_ablation.models.endpoint import Endpoint, intercepting
from cot_ablation.models.reply import Reply
from cot_ablation.models.request import Request
from cot_ablation.models.server_errors import Remedy, ServerError
from cot_ablation.models.spending import Budget

# This many items given up in a row is an outage, not bad luck.
_FAILURES_IN_A_ROW = 8
# How long replies that are already paid for may take to arrive once the run is stopping.
_GRACE_SECONDS = 2


@dataclass
class Job:
    cassette: CassetteFile
    missing: list[Request]
    served: set[str]
    finished: int = 0
    failure: str | None = None
    """Why an item was given up, if one was."""


@dataclass
class Lane:
    """One model's share of the work."""

    name: str
    model: Model
    jobs: list[Job]
    served: set[str]
    """The names under which the server has answered so far."""
    queue: deque[tuple[Job, Request]] = field(default_factory=deque)
    failures_in_a_row: int = 0


class Dispatcher:
    def __init__(self, lanes: list[Lane], budget: Budget, show: Callable[[str], None]) -> None:
        self.lanes, self.budget, self.show = lanes, budget, show
        self.jobs = [job for lane in lanes for job in lane.jobs]
        self.credentials = [Credentials(lane.name, lane.model) for lane in lanes]
        self.stop_reason: str | None = None
        self.started = time.monotonic()

    def run(self) -> None:
        """Raises `StudyError` if the run had to stop. Whatever has arrived is kept either way."""
        try:
            with intercepting():
                asyncio.run(self._record())
        finally:
            for job in self.jobs:
                if job.cassette.journal.exists():
                    self._write(job.cassette, job.cassette.save)
        if self.stop_reason is None and any(lane.queue for lane in self.lanes):
            self.stop_reason = f"the budget of ${self.budget.cap:g} is reached (${self.budget.spent:.4f} spent)"
        if self.stop_reason:
            raise StudyError(f"recording stopped: {self.stop_reason}\nWhat was recorded is kept; run again to resume.")

    def progress(self) -> str:
        done, total = sum(job.finished for job in self.jobs), sum(len(job.missing) for job in self.jobs)
        layout = "recorded {n_fmt}/{total_fmt} ({percentage:.0f}%), {rate_fmt}, {remaining} left"
        line = tqdm.format_meter(done, total, time.monotonic() - self.started, unit="request", bar_format=layout)
        return line + (f", ${self.budget.spent:.2f}" if self.budget.spent else "")

    async def _record(self) -> None:
        work = asyncio.gather(*map(self._record_lane, self.lanes, self.credentials))
        while not work.done() and self.stop_reason is None:
            await asyncio.wait([work], timeout=0.25)
            self.show(self.progress())
        done, _ = await asyncio.wait([work], timeout=_GRACE_SECONDS)
        if not done:
            work.cancel()
        await asyncio.gather(work, return_exceptions=not done)

    async def _record_lane(self, lane: Lane, credentials: Credentials) -> None:
        # In job order, requests that share a prefix go together and meet the server's prompt cache.
        lane.queue.extend((job, request) for job in lane.jobs for request in job.missing)
        endpoint = Endpoint(lane.model, credentials)

        async def work() -> None:
            while await self._record_next(lane, endpoint, is_trial=False):
                pass

        async with endpoint.client:
            # Requests go one at a time until one succeeds, so that an item at fault cannot block the rest.
            while await self._record_next(lane, endpoint, is_trial=True) and lane.failures_in_a_row:
                pass
            await asyncio.gather(*(work() for _ in range(lane.model.concurrency)))

    async def _record_next(self, lane: Lane, endpoint: Endpoint, *, is_trial: bool) -> bool:
        while lane.queue and not self.budget.allows(lane.queue[0][1], lane.model.prices):
            if not self.budget.in_flight:
                return False
            await asyncio.sleep(0.05)
        if not lane.queue or self.stop_reason:
            return False
        job, request = lane.queue.popleft()
        self.budget.in_flight += 1
        try:
            reply = await endpoint.complete(request, lambda: self.stop_reason is not None)
        except ServerError as fault:
            job.failure = str(fault)
            lane.failures_in_a_row += 1
            is_unproven = (
                is_trial and request.prefix.id not in job.cassette.prefixes and fault.remedy is not Remedy.SKIP_ITEM
            )
            hopeless = fault.remedy in (Remedy.STOP_RUN, Remedy.RECONNECT) or is_unproven
            if hopeless or lane.failures_in_a_row >= _FAILURES_IN_A_ROW:
                self._stop(f"{lane.name}: {fault}")
        else:
            self._keep(lane, job, request, reply)
        finally:
            self.budget.in_flight -= 1
        return True

    def _keep(self, lane: Lane, job: Job, request: Request, reply: Reply) -> None:
        lane.failures_in_a_row = 0
        self.budget.charge(request, reply, lane.model.prices)
        served = job.served or lane.served
        if reply.model and served and reply.model not in served:
            self._stop(
                f"{lane.name}: the server now answers as {reply.model!r}, but the recording is from "
                f"{min(served)!r}. Serve that model, or record the new one with --cot-afresh."
            )
            return
        if reply.model:
            lane.served.add(reply.model)
        self._write(job.cassette, lambda: job.cassette.record(request, reply))
        job.finished += 1
        if job.finished == len(job.missing):
            self._write(job.cassette, job.cassette.save)

    def _write(self, cassette: CassetteFile, action: Callable[[], None]) -> None:
        try:
            action()
        except OSError as error:
            self._stop(f"cannot write {cassette.path}: {error.strerror}")

    def _stop(self, reason: str) -> None:
        self.stop_reason = self.stop_reason or reason
