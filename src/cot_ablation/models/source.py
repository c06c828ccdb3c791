"""Where a model's next request comes from."""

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
    """Its source need not offer them all."""
    size: int
    """The most requests that it can come to, recorded or not."""
    has_reply: bool
    """Whether the server has accepted one of them, in this run or before."""
    stored: int = 0
    failure: str | None = None
    """Why an item was given up, if one was."""
    is_abandoned: bool = False


class Work(NamedTuple):
    job: Job
    request: Request


class JobSource(Protocol):
    """A source is finished when it offers nothing although all that it offered is settled."""

    def take(self) -> Work | None:
        """None if there is nothing for now. It is asked again whenever something is settled."""

    def settle(self, work: Work, reply: Reply | None) -> None:
        """The reply is in the job's cassette by now. None means that this run will not get one."""

    def remaining(self) -> int:
        """The most that it may still offer."""
