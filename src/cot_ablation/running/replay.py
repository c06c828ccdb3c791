"""One triple's recording, replayed and scored. Nothing here opens a connection."""

import math
import sys
from array import array
from collections.abc import Iterator
from contextlib import suppress

from cot_ablation.ablation.settings import STANDARD
from cot_ablation.analysis.copying import CopyCounter
from cot_ablation.analysis.misreading import may_be_misread
from cot_ablation.analysis.reply_style import calculation_style, ends_in_a_loop, prose_style
from cot_ablation.core.errors import SkippedError, StudyError
from cot_ablation.core.files import fingerprint
from cot_ablation.core.problem import Problem
from cot_ablation.core.results import LEFT_OUT, NOT_ASKED, Cell, Column, Outcome, Provenance, Samples, SampleText, mean
from cot_ablation.models.cassette import CassetteFile, Interaction
from cot_ablation.models.playback import Playback
from cot_ablation.models.reply import Reply
from cot_ablation.models.request import layout_of
from cot_ablation.running.freeze import check_not_orphaning
from cot_ablation.running.reply_faults import ReplyFaults
from cot_ablation.running.watch import find_stop, whole_rounds
from cot_ablation.scoring.score import Attempt
from cot_ablation.scoring.tasks import SCORING_VERSIONS
from cot_ablation.scoring.thinking import split_thinking
from cot_ablation.study.plan import Plan


def replay(plan: Plan, scoring: str | None = None, original: Plan | None = None) -> Cell:
    """Raises `StudyError` unless every item up to where it stops has a reply, and all but a few were accepted.

    Copying is measured against the `original`, CoT's plan.
    """
    scoring = scoring or ("paper" if plan.model.release else "robust")
    if scoring not in plan.task.scorers:
        raise StudyError(f"`{scoring}` scoring does not cover the task of {plan.triple.dataset}")
    tally = _Tally(plan, scoring, original)
    with Playback(plan.cassette) as playback:
        stop = find_stop(plan, playback)
        if len(stop.unasked) == plan.size:
            raise SkippedError(f"it stopped early, and was asked none of the first {plan.limit} items")
        for sample, (problem, request) in enumerate(plan.samples()):
            if sample in stop.unasked:
                tally.pass_over()
            elif entry := playback.get(request):
                tally.add(problem, entry)
            else:
                raise _miss(plan, sample)
    tally.faults.check()
    return tally.cell(playback.source, stop.alpha_share)


def sample_texts(plan: Plan) -> Iterator[SampleText]:
    """One for each sample. That of an item which was not asked has no reply."""
    with Playback(plan.cassette) as playback:
        for sample, (problem, request) in enumerate(plan.samples()):
            reply = playback.reply(request)
            if reply is None and not (plan.stopping or plan.unlimited):
                raise _miss(plan, sample)
            reply = reply or Reply("")
            visible, thinking = split_thinking(reply.text)
            yield SampleText(problem.question, problem.answers, visible, reply.thinking or thinking)


def _replies_so_far(plan: Plan) -> Iterator[str]:
    with suppress(StudyError), Playback(plan.cassette) as playback:  # Its own test names any damage.
        yield from (entry.reply.text for entry in map(playback.get, plan.requests()) if entry)


def _miss(plan: Plan, sample: int) -> StudyError:
    check_not_orphaning(plan)
    cassette = CassetteFile(plan.cassette)
    problem, request = plan.sample(sample)
    remedy = f'pytest evals --cot-record -k "[{plan.triple.id}]"'
    if plan.model.release:
        remedy = "cot-ablation fetch"
    elif plan.items.inherited_deal:
        remedy += f" --cot-rounds {len(plan.rounds)}"
    elif plan.limit:
        remedy += f" --cot-limit {plan.limit}"
    cause = cassette.explain_miss(request) if cassette.missing([request]) else "it was recorded during this run"
    lines = [
        f"{plan.cassette}: no reply to {len(cassette.missing(plan.requests()))} of {plan.size} requests.",
        f"The first is item {sample % len(plan.items.problems)}, {problem.question[:100]!r}: {cause}.",
        f"To record what is missing: {remedy}",
    ]
    if whole := whole_rounds(plan, cassette.usable_reply):
        lines.append(f"It is whole up to round {whole}. To report on no more than that, add: --cot-rounds {whole}")
    return StudyError("\n".join(lines))


class _Columns(dict[str, Column]):
    def __init__(self, size: int) -> None:
        self._blank = array("d", [math.nan]) * size

    def __missing__(self, name: str) -> Column:
        self[name] = self._blank[:]
        return self[name]

    def put(self, sample: int, values: dict[str, float]) -> None:
        for name, value in values.items():
            self[name][sample] = value


class _Tally:
    """Keeps the scores and outcomes of replies, and lets their text go."""

    def __init__(self, plan: Plan, scoring: str, original: Plan | None) -> None:
        self.plan, self.scoring, self.original = plan, scoring, original
        draws = [asker.prompt for asker in plan.askers]
        self.copies = CopyCounter(draws, original.askers[0].prompt) if original else None
        self.scorer = plan.task.scorers[scoring]
        self.style_of = calculation_style if plan.task.calculates else prose_style
        self.samples, self.scores, self.styles = Samples(), _Columns(plan.size), _Columns(plan.size)
        self.served: set[str | None] = set()
        self.has_finish_reasons = False
        self.tokens = {"prompt": 0, "completion": 0, "cached": 0, "cache_write": 0}
        self.listed_costs: list[float | None] = []
        self.faults = ReplyFaults(plan)
        # Two draws that came out the same share their requests, which were paid for once.
        prefixes = [asker.prefix.id for asker in plan.askers]
        self.paid_draws = {prefixes.index(prefix) for prefix in prefixes}

    def pass_over(self) -> None:
        self.samples.extracted.append(None)
        self.samples.rules.append(None)
        self.samples.outcomes.append(NOT_ASKED)
        self.samples.digests.append(0)

    def add(self, problem: Problem, entry: Interaction) -> None:
        reply, samples = entry.reply, self.samples
        sample = len(samples.outcomes)
        text, thinking = split_thinking(reply.text)
        is_left_out = reply.ending in LEFT_OUT
        scored_text = "" if is_left_out else text
        score = self.scorer(Attempt(scored_text, problem, reply.is_cut_off, self.plan.answer_form))
        style = self.style_of(text, problem)
        if thinking or reply.thinking.strip():
            style["reasons"] = True
        self.scores.put(sample, dict.fromkeys(score.metrics, math.nan) if is_left_out else score.metrics)
        self.styles.put(sample, style)
        self.faults.add(sample, problem, reply)
        samples.extracted.append(score.extracted and sys.intern(score.extracted))
        samples.rules.append(score.rule)
        samples.outcomes.append(_outcome(reply, text, score.extracted))
        samples.digests.append(int(entry.digest, 16))
        if reply.digest != entry.digest:
            samples.edited.add(sample)
        if style.get("true_equations") != style.get("equations"):
            samples.miscalculated.add(sample)
        if may_be_misread(score, self.plan.task.metrics.answer, text, problem):
            samples.overlooked.add(sample)
        if reply.is_cut_off and ends_in_a_loop(reply.text):
            samples.looping.add(sample)
        self.served.add(reply.model)
        self.has_finish_reasons |= bool(reply.finish_reason)
        draw = self.plan.draw_of(sample)
        if self.copies:
            self.copies.add(draw, text, problem.question)
        if reply.usage and (self.plan.dealt or draw in self.paid_draws):
            self.tokens["prompt"] += reply.usage.prompt
            self.tokens["completion"] += reply.usage.completion
            self.tokens["cached"] += reply.usage.cached
            self.tokens["cache_write"] += reply.usage.cache_write
            self.listed_costs.append(reply.cost)

    def cell(self, source: str | None, alpha_share: float) -> Cell:
        plan = self.plan
        scored = [plan.task.metrics.answer] if plan.triple.setting == STANDARD else sorted(self.scores)
        style = {name: mean(self.styles[name]) or 0.0 for name in sorted(self.styles)}
        if self.copies and self.original:
            style["copying"] = self.copies.share(_replies_so_far(self.original))
        return Cell(
            triple=plan.triple,
            scoring=self.scoring,
            scoring_version=SCORING_VERSIONS[self.scoring],
            roles=plan.task.metrics,
            provenance=self._provenance(source),
            items=plan.items.summary,
            limit=plan.limit,
            samples=self.samples,
            scores={name: self.scores[name] for name in scored},
            style=style,
            notes=(*plan.notes, *self.faults.notes()),
            margin=plan.margin,
            dealt=plan.dealt,
            alpha_share=alpha_share,
        )

    def _provenance(self, source: str | None) -> Provenance:
        plan = self.plan
        firsts = [asker.request(plan.items.problems[0].question) for asker in plan.askers]
        has_usage = self.tokens["prompt"] > 0
        return Provenance(
            layout=layout_of(plan.model),
            parameters=firsts[0].prefix.parameters,
            served=sorted(filter(None, self.served)),
            source=source,
            has_finish_reasons=self.has_finish_reasons,
            transcripts=[request.prefix.transcript(request.text) for request in firsts],
            prompts_hash=fingerprint([request.prefix.id for request in firsts]),
            items_hash=plan.items.fingerprint,
            recording_hash=fingerprint([f"{digest:08x}" for digest in self.samples.digests]),
            tokens=(self.tokens["prompt"], self.tokens["completion"]) if has_usage else None,
            cost=self._cost() if has_usage else None,
        )

    def _cost(self) -> float | None:
        if prices := self.plan.model.prices:
            return prices.cost(**self.tokens)
        return None if None in self.listed_costs else math.fsum(filter(None, self.listed_costs))


def _outcome(reply: Reply, visible: str, extracted: str | None) -> Outcome:
    ending = reply.ending
    if ending != "finished" and ending != "unknown":
        return ending
    if extracted is None:
        return "no answer" if visible.strip() else "empty"
    return "answered"
