"""Requesting what is missing, for all models at once, in one event loop."""

import asyncio
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from tqdm import tqdm

from cot_ablation.models.endpoint import intercepting
from cot_ablation.models.lane import Assignment, Lane
from cot_ablation.models.spending import Budget

# For pytest, its workers and the cassette being written.
_SPARE_FILES = 64


class Dispatcher:
    def __init__(
        self, assignments: list[Assignment], budget: Budget, say: Callable[[str], None], show: Callable[[str], None]
    ) -> None:
        self.budget, self.show = budget, show
        self.lanes = [Lane(assignment, budget, say) for assignment in assignments]
        self.started = time.monotonic()

    def run(self) -> None:
        """Whatever has arrived is kept, however this ends. A lane that had to stop has a `stop_reason`."""
        try:
            with intercepting():
                asyncio.run(self._record())
        finally:
            for lane in self.lanes:
                for job in lane.assignment.jobs:
                    if job.cassette.journal.exists():
                        lane.save(job)

    def progress(self) -> str:
        done = sum(job.stored for lane in self.lanes for job in lane.assignment.jobs)
        total = done + sum(lane.unsettled + lane.given_up + lane.source.remaining() for lane in self.lanes)
        layout = "recorded {n_fmt}/{total_fmt} ({percentage:.0f}%), {rate_fmt}, {remaining} left"
        parts = [tqdm.format_meter(done, total, time.monotonic() - self.started, unit="request", bar_format=layout)]
        if self.budget.spent:
            parts.append(f"${self.budget.spent:.2f}")
        parts += [f"{lane.assignment.name} has stopped" for lane in self.lanes if lane.stop_reason]
        return ", ".join(parts)

    async def _record(self) -> None:
        widths = [lane.assignment.model.concurrency for lane in self.lanes]
        connections = _connections_allowed(sum(widths))
        at_once = len(widths) if connections >= sum(widths) else max(connections // max(widths), 1)
        turns = asyncio.Semaphore(at_once)

        async def record_in_turn(lane: Lane, width: int) -> None:
            async with turns:
                await lane.record(min(width, connections))

        work = asyncio.gather(*map(record_in_turn, self.lanes, widths))
        try:
            while not work.done():
                await asyncio.wait([work], timeout=0.25)
                self.show(self.progress())
        finally:
            work.cancel()
            await work


def _connections_allowed(wanted: int) -> int:
    """Each is an open file, of which macOS allows 256 unless a process asks for more."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted + _SPARE_FILES
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return wanted
    with suppress(ValueError, OSError):
        raised = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return max(soft - _SPARE_FILES, 1)
