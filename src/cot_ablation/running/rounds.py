"""The order of one model's requests: round by round, so that a run that ends early leaves whole pairs."""

import math
from collections import deque
from dataclasses import dataclass

from cot_ablation.models.reply import Reply
from cot_ablation.models.source import Job, Work
from cot_ablation.running.backlog import Backlog
from cot_ablation.running.watch import is_baseline

# A change of prefix costs a local server as much as several requests, so smaller rounds are sent as one.
_FEWEST_IN_A_BLOCK = 8


@dataclass(eq=False)
class _Block:
    """What one triple lacks of a round, with the requests that share a prefix together."""

    backlog: Backlog
    round: int
    works: deque[Work]

    @property
    def is_open(self) -> bool:
        return self.round < self.backlog.open_rounds


class InRounds:
    """A `JobSource`. A round waits only to stop early, and then for its own last one and the baseline's."""

    def __init__(self, jobs: dict[Job, Backlog]) -> None:
        self._backlogs = jobs
        self._queues = {job: blocks for job, backlog in jobs.items() if (blocks := _blocks(job, backlog))}
        # A context that is too small then shows at the first request, before anything else is paid for.
        opened = (block for blocks in self._queues.values() for block in blocks if block.is_open)
        self._current = max(opened, key=lambda block: block.works[0].request.prefix.length, default=None)

    def take(self) -> Work | None:
        if not (self._current and self._current.works):
            self._current = self._next_block()
        return self._current.works.popleft() if self._current else None

    def settle(self, work: Work, reply: Reply | None) -> None:
        for watch in self._backlogs[work.job].watches:
            watch.update()

    def remaining(self) -> int:
        unfinished = (blocks for job, blocks in self._queues.items() if not self._backlogs[job].is_settled)
        return sum(len(block.works) for blocks in unfinished for block in blocks)

    def _next_block(self) -> _Block | None:
        """The baseline leads each round, so that the others can be judged while the rest of it is in flight."""
        for blocks in self._queues.values():
            while blocks and not blocks[0].works:
                blocks.popleft()
        heads = [blocks[0] for blocks in self._queues.values() if blocks and blocks[0].is_open]
        return min(heads, key=lambda block: (block.round, not is_baseline(block.backlog.plan)), default=None)


def _blocks(job: Job, backlog: Backlog) -> deque[_Block]:
    plan = backlog.plan
    count = len(plan.rounds)
    most_blocks = max(len(plan.items.problems) // _FEWEST_IN_A_BLOCK, 1)
    together = 1 if plan.stopping else math.ceil(count / most_blocks)
    missing = {request.key: request for request in job.missing}
    blocks: deque[_Block] = deque()
    for first in range(0, count, together):
        samples = sorted(sample for samples in plan.rounds[first : first + together] for sample in samples)
        keys = (plan.sample(sample)[1].key for sample in samples)
        requests = [missing.pop(key) for key in keys if key in missing]
        requests.sort(key=lambda request: (-request.prefix.length, request.prefix.id))
        if requests:
            blocks.append(_Block(backlog, first, deque(Work(job, request) for request in requests)))
    return blocks
