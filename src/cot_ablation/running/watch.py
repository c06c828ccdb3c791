"""How far a triple goes under `stop_early`. Recording and replay both ask here, and so stop at the same place."""

import math
from array import array
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT
from cot_ablation.core.errors import StudyError
from cot_ablation.core.results import LEFT_OUT
from cot_ablation.models.playback import Playback
from cot_ablation.models.refusals import are_too_many
from cot_ablation.models.reply import Reply
from cot_ablation.models.request import Request
from cot_ablation.scoring.score import Attempt
from cot_ablation.scoring.thinking import split_thinking
from cot_ablation.study.plan import Plan

if TYPE_CHECKING:
    from cot_ablation.analysis.paired import Matrix
    from cot_ablation.analysis.stopping import StoppingRule

Lookup = Callable[[Request], Reply | None]


def is_baseline(plan: Plan) -> bool:
    return plan.triple.setting == CHAIN_OF_THOUGHT


def whole_rounds(plan: Plan, lookup: Lookup) -> int:
    """Up to the first that lacks a reply."""
    for number in range(len(plan.rounds)):
        if any(lookup(request) is None for request in plan.requests_in(number)):
            return number
    return len(plan.rounds)


class Scorecard:
    """A triple's answer scores, read in the order of its rounds. `--cot-scoring` has no say, or it would move stops."""

    def __init__(self, plan: Plan, lookup: Lookup) -> None:
        self.plan, self._lookup = plan, lookup
        self._scores = array("d", [math.nan]) * plan.size
        self._refused = [0] * len(plan.rounds)
        self._whole = self._read_of_next = 0

    def reaches(self, rounds: int) -> bool:
        """Whether this many rounds are whole by now."""
        while self._whole < rounds:
            samples = self.plan.rounds[self._whole]
            if not self._read(samples[self._read_of_next]):
                return False
            self._read_of_next += 1
            if self._read_of_next == len(samples):
                self._whole, self._read_of_next = self._whole + 1, 0
        return True

    def _read(self, sample: int) -> bool:
        plan = self.plan
        problem, request = plan.sample(sample)
        reply = self._lookup(request)
        if reply is None:
            return False
        self._refused[self._whole] += reply.ending == "refused"
        if reply.ending not in LEFT_OUT:
            attempt = Attempt(split_thinking(reply.text)[0], problem, reply.is_cut_off, plan.answer_form)
            self._scores[sample] = plan.task.scorers["robust"](attempt).metrics[plan.task.metrics.answer]
        return True

    def scores(self, rounds: int) -> "Matrix":
        """NaN past these rounds."""
        import numpy as np

        is_in = np.frombuffer(self.plan.items.deal.rounds, dtype=np.uint8) < rounds
        return np.where(is_in, np.reshape(self._scores, (-1, len(is_in))), math.nan)

    def has_too_many_refused(self, rounds: int) -> bool:
        return are_too_many(sum(self._refused[:rounds]), sum(map(len, self.plan.rounds[:rounds])))


class Watch:
    """One setting beside its baseline, look after look."""

    def __init__(self, own: Scorecard, baseline: Scorecard) -> None:
        self.own, self.baseline = own, baseline
        self.rounds = 1
        """How many rounds both are known to need."""
        self.is_final = False
        self.update()

    def update(self) -> None:
        while not self.is_final and self.own.reaches(self.rounds) and self.baseline.reaches(self.rounds):
            if self.rounds == len(self.own.plan.rounds) or self._is_settled():
                self.is_final = True
            else:
                self.rounds += 1

    def _is_settled(self) -> bool:
        plan, rounds = self.own.plan, self.rounds
        # A row that ended here would fail, though later rounds may bring the share of refusals down.
        if self.own.has_too_many_refused(rounds) or self.baseline.has_too_many_refused(rounds):
            return False
        own, baseline = self.own.scores(rounds), self.baseline.scores(rounds)
        return rule_of(plan).is_settled(rounds - 1, own, baseline, plan.items.summary.groups, plan.dealt)


def rule_of(plan: Plan) -> "StoppingRule":
    assert plan.stopping
    return _rule(plan.items.deal.totals, plan.stopping.comparisons, plan.margin)


@cache
def _rule(totals: tuple[int, ...], comparisons: int, margin: float) -> "StoppingRule":
    """NumPy and SciPy are imported only by the workers of a study that stops early."""
    from cot_ablation.analysis.stopping import StoppingRule

    return StoppingRule(totals, comparisons, margin)


def finished_rival(baseline: Scorecard) -> Watch | None:
    """A recorded setting that needs no more of the baseline than there is."""
    assert baseline.plan.stopping
    for rival in baseline.plan.stopping.recorded_rivals():
        with suppress(StudyError), Playback(rival.cassette) as playback:  # Its own test names any damage.
            watch = Watch(Scorecard(rival, playback.reply), baseline)
            if watch.is_final:
                return watch
    return None


class Stop(NamedTuple):
    unasked: Collection[int] = ()
    """The samples that a replay passes over."""
    alpha_share: float = 1.0


def find_stop(plan: Plan, playback: Playback) -> Stop:
    if plan.stopping:
        rounds = _rounds_to_replay(plan, playback)
        unasked = {sample for later in plan.rounds[rounds:] for sample in later}
        return Stop(unasked, rule_of(plan).shares[rounds - 1])
    if plan.unlimited:
        return _stop_within_limit(plan, plan.unlimited, playback)
    return Stop()


def _stop_within_limit(plan: Plan, unlimited: Callable[[], Plan], playback: Playback) -> Stop:
    """The first items need no reply that a finished recording of all of them did without."""
    lacking = {sample for sample, request in enumerate(plan.requests()) if playback.reply(request) is None}
    if not lacking:
        return Stop()
    whole = unlimited()
    if whole.stopping:
        with suppress(StudyError):  # The recording is unfinished, and replay will name what it lacks.
            rounds = _rounds_to_replay(whole, playback)
            if whole_rounds(whole, playback.reply) >= rounds:
                return Stop(lacking, rule_of(whole).shares[rounds - 1])
    return Stop()


def _rounds_to_replay(plan: Plan, playback: Playback) -> int:
    """Of an unfinished recording, those that are known to be needed, so that replay names a missing reply."""
    assert plan.stopping
    own = Scorecard(plan, playback.reply)
    if is_baseline(plan):
        # It went on for as long as any recorded setting did. Each of those checks that it has the rounds it needs.
        whole = whole_rounds(plan, playback.reply)
        return whole if whole == len(plan.rounds) or finished_rival(own) else len(plan.rounds)
    baseline = plan.stopping.baseline()
    with Playback(baseline.cassette) as of_baseline:
        watch = Watch(own, Scorecard(baseline, of_baseline.reply))
    if not watch.is_final and own.reaches(watch.rounds):
        raise StudyError(
            f"{baseline.cassette}: lacks replies of round {watch.rounds}, which decide where {plan.triple.setting} "
            f'stops.\nTo record what is missing: pytest evals --cot-record -k "[{plan.triple.id}]"'
        )
    return watch.rounds
