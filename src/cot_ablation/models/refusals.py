"""Telling an item that a server rejects from a server that rejects everything."""

from collections import Counter, defaultdict

from cot_ablation.models.source import Job, Work

_ALWAYS_FEW = 5
_TOLERATED_SHARE = 0.1


def are_too_many(refused: int, total: int) -> bool:
    """Past this, what is left of a triple no longer stands for its dataset."""
    return 2 * refused > total or refused > max(_ALWAYS_FEW, _TOLERATED_SHARE * total)


class Rejections:
    """A rejection is stored for good, so it waits here until the server is seen to accept other requests."""

    def __init__(self) -> None:
        self.counts: Counter[Job] = Counter()
        self.stored: defaultdict[Job, set[tuple[str, str]]] = defaultdict(set)
        self._waiting: dict[Work, tuple[str, int]] = {}

    def hold(self, work: Work, why: str, sent_so_far: int) -> None:
        self.counts[work.job] += 1
        self._waiting[work] = (why, sent_so_far)

    def confirmed_by(self, number: int) -> list[tuple[Work, str]]:
        """Those that came back before the request of this number, which succeeded, was sent."""
        return self._pop([work for work, (_, sent) in self._waiting.items() if sent < number and work.job.has_reply])

    def release(self) -> list[tuple[Work, str]]:
        return self._pop(list(self._waiting))

    def _pop(self, chosen: list[Work]) -> list[tuple[Work, str]]:
        return [(work, self._waiting.pop(work)[0]) for work in chosen]
