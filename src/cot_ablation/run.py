"""One triple's recording, replayed and scored."""

from collections.abc import Sequence

from cot_ablation.errors import StudyError
from cot_ablation.files import fingerprint
from cot_ablation.models.cassette import CassetteFile, Interaction
from cot_ablation.models.reply import CUT_OFF, REFUSED, Reply
from cot_ablation.models.request import layout_of
from cot_ablation.results import Cell, Column, Outcome, Provenance
from cot_ablation.scoring.cleaning import split_thinking
from cot_ablation.scoring.gold import read_gold
from cot_ablation.settings import STANDARD
from cot_ablation.study import Plan


def replay(plan: Plan, scoring: str | None = None) -> Cell:
    """Raises `StudyError` unless every item has a reply. It never opens a connection."""
    scoring = scoring or ("paper" if plan.model.release else "robust")
    cassette = CassetteFile(plan.cassette)
    recorded = _recorded(plan, cassette)
    scorer, problems = plan.task.scorers[scoring], plan.problems
    replies, thoughts, extracted, outcomes, scores, traits = [], [], [], [], [], []
    for index, entry in enumerate(recorded):
        reply, problem = entry.reply, problems[index % len(problems)]
        text, inline_thinking = split_thinking(reply.text)
        score = scorer("" if reply.finish_reason == REFUSED else text, problem, reply.finish_reason == CUT_OFF)
        replies.append(text)
        thoughts.append(reply.thinking or inline_thinking)
        extracted.append(score.extracted)
        outcomes.append(_outcome(reply, text, score.extracted))
        scores.append(score.metrics)
        traits.append(plan.task.traits(text, problem))
    columns = plan.task.columns
    return Cell(
        triple=plan.triple,
        scoring=scoring,
        columns=columns,
        provenance=_provenance(plan, cassette, recorded),
        questions=[problem.question for problem in problems],
        answers=[" | ".join(problem.answers) for problem in problems],
        depths=[len(read_gold(problem.steps or "").derived) for problem in problems],
        replies=replies,
        thinking=thoughts,
        extracted=extracted,
        outcomes=outcomes,
        scores=_columns(scores, only=columns[-1:] if plan.triple.setting == STANDARD else None),
        traits=_columns(traits),
    )


def _recorded(plan: Plan, cassette: CassetteFile) -> list[Interaction]:
    try:
        return [cassette.interactions[request.key] for request in plan.requests]
    except KeyError:
        missing = cassette.missing(plan.requests)
    index = plan.requests.index(missing[0]) % len(plan.problems)
    record = f'pytest evals --cot-record -k "[{plan.triple.id}]"' + (f" --cot-limit {plan.limit}" if plan.limit else "")
    remedy = "cot-ablation fetch" if plan.model.release else record
    raise StudyError(
        f"{plan.cassette}: no reply to {len(missing)} of {len(plan.requests)} requests.\n"
        f"The first is item {index}, {plan.problems[index].question[:100]!r}: {cassette.explain_miss(missing[0])}.\n"
        f"To record what is missing: {remedy}"
    )


def _outcome(reply: Reply, visible: str, extracted: str | None) -> Outcome:
    if reply.finish_reason == REFUSED:
        return "refused"
    if reply.finish_reason == CUT_OFF:
        return "cut off"
    if extracted is None:
        return "no answer" if visible.strip() else "empty"
    return "answered"


def _columns(rows: list[dict[str, float]], only: Sequence[str] | None = None) -> dict[str, Column]:
    names = only or sorted({name for row in rows for name in row})
    return {name: [float(row[name]) if name in row else None for row in rows] for name in names}


def _provenance(plan: Plan, cassette: CassetteFile, recorded: list[Interaction]) -> Provenance:
    firsts = plan.requests[:: len(plan.problems)]
    # A request that two items share was paid for once.
    usages = [entry.reply.usage for entry in {id(entry): entry for entry in recorded}.values() if entry.reply.usage]
    prompt, completion = sum(usage.prompt for usage in usages), sum(usage.completion for usage in usages)
    prices = plan.model.prices
    return Provenance(
        layout=layout_of(plan.model),
        parameters=firsts[0].prefix.parameters,
        served=sorted({entry.reply.model for entry in recorded if entry.reply.model}),
        source=cassette.source,
        has_finish_reasons=any(entry.reply.finish_reason for entry in recorded),
        transcripts=[request.prefix.transcript(request.text) for request in firsts],
        prompts_hash=fingerprint([request.prefix.id for request in firsts]),
        items_hash=fingerprint(plan.problems),
        recording_hash=fingerprint([entry.digest for entry in recorded]),
        tokens=(prompt, completion) if usages else None,
        cost=prices.cost(prompt, completion, sum(usage.cached for usage in usages)) if prices and usages else None,
    )
