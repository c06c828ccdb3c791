"""Where a model's next request comes from."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.reply import Reply
from cot_ablation.models.request import Request


@dataclass(eq=False)
class Job:
    """One triple's share of a recording."""

    cassette: CassetteFile
    missing: list[Request]
    size: int
    """Its number of requests, recorded or not."""
    has_reply: bool
    """Whether the server has accepted one of them, in this run or before."""
    stored: int = 0
    failure: str | None = None
    """Why an item was given up, if one was."""
    is_abandoned: bool = False


class Work(NamedTuple):
    job: Job
    request: Request


class Source(Protocol):
    """A source is finished when it offers nothing although all that it offered is settled."""

    def take(self) -> Work | None:
        """None if there is nothing for now. It is asked again whenever something is settled."""

    def settle(self, work: Work, reply: Reply | None) -> None:
        """The reply is in the job's cassette by now. None means that this run will not get one."""

    def remaining(self) -> int:
        """The most that it may still offer."""


class JobsInOrder:
    """Requests that share a prefix go together, and so meet the server's prompt cache."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._queue = deque(Work(job, request) for job in jobs for request in job.missing)

    def take(self) -> Work | None:
        return self._queue.popleft() if self._queue else None

    def settle(self, work: Work, reply: Reply | None) -> None:
        """The order does not depend on the replies."""

    def remaining(self) -> int:
        return len(self._queue)
