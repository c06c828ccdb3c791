"""Telling a server that has several names for a model from one that now serves another model."""

import re
from typing import NamedTuple

from cot_ablation.models.reply import Reply
from cot_ablation.models.source import Work

# A snapshot's date or number, or a tag: gpt-4o-2024-08-06, gemini-2.0-flash-001, llama3:latest.
_VERSION = re.compile(r"[-@:](?:\d{4}-\d\d-\d\d|\d{8}|\d{3,4}|latest)$")
_STRANGERS_IN_A_ROW = 8


class _Stranger(NamedTuple):
    work: Work
    reply: Reply
    number: int
    sent_so_far: int


class ServedNames:
    """A reply under a new name waits here. If a known name comes back after it, the server uses both."""

    def __init__(self, known: set[str]) -> None:
        self.known = set(known)
        self._waiting: list[_Stranger] = []
        self._in_a_row = 0
        self._last_known = 0

    @property
    def stranger(self) -> str | None:
        return self._waiting[0].reply.model if self._waiting else None

    @property
    def has_changed(self) -> bool:
        return self._in_a_row >= _STRANGERS_IN_A_ROW

    def admit(self, work: Work, reply: Reply, number: int, sent_so_far: int) -> list[tuple[Work, Reply]]:
        """The replies that may now be stored. Requests are numbered as they are sent."""
        if reply.model is None:
            return [(work, reply)]
        if not self._recognises(reply.model):
            self._waiting.append(_Stranger(work, reply, number, sent_so_far))
            self._in_a_row += 1
            return []
        self.known.add(reply.model)
        self._in_a_row = 0
        self._last_known = max(self._last_known, number)
        if self._waiting and number > self._waiting[0].sent_so_far:
            return [*self._accept_waiting(), (work, reply)]
        return [(work, reply)]

    def admit_at_rest(self) -> list[tuple[Work, Reply]]:
        """With no further request to judge by, go by the order in which these were sent."""
        if self._waiting and self._last_known > min(stranger.number for stranger in self._waiting):
            return self._accept_waiting()
        return []

    def _accept_waiting(self) -> list[tuple[Work, Reply]]:
        waiting, self._waiting = self._waiting, []
        self.known.update(stranger.reply.model for stranger in waiting if stranger.reply.model)
        return [(stranger.work, stranger.reply) for stranger in waiting]

    def _recognises(self, name: str) -> bool:
        if name in self.known or not self.known:
            return True
        own, others = _short(name), set(map(_short, self.known))
        if own in others:
            return True
        family = _VERSION.sub("", own)
        relatives = {other for other in others if _VERSION.sub("", other) == family}
        # Two snapshots of one family are two models, even where the bare name stands for either.
        return bool(relatives) and (own == family or relatives == {family})


def _short(name: str) -> str:
    """Without the vendor that a gateway puts in front. A file's path is kept whole."""
    return name.lower().partition("/")[2] if name.count("/") == 1 else name.lower()
