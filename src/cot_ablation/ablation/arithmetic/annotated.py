"""Templates from a dataset of annotated rationales, as the paper took them from GSM8K."""

from dataclasses import replace

from cot_ablation.ablation.arithmetic.origins import numbers_of
from cot_ablation.ablation.arithmetic.parse import expression_of, number
from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet
from cot_ablation.ablation.reading.reading import PromptReading, Reading
from cot_ablation.core.chance import Chance
from cot_ablation.core.problem import Problem
from cot_ablation.core.rationale import BridgingObject, Rationale, Step, Value
from cot_ablation.text.words import shares_topic


def annotated_steps(rationale: Rationale, reading: Reading, chance: Chance) -> list[Step] | None:
    """The wording of a configured donor whose equations are linked as ours are, if there is one."""
    equations = [item for item in rationale.objects if item.kind == "equation"]
    for donor in chance.shuffled(reading.prompt.source.donors):
        fits = donor.steps and donor.steps.count("<<") == len(equations)
        if fits and not shares_topic(f"{donor.question} {donor.steps}", reading.topic):
            steps = _refilled(donor, equations)
            if steps:
                return steps
    return None


def _refilled(donor: Problem, ours: list[BridgingObject]) -> list[Step] | None:
    [lender] = PromptReading(ExemplarSet((Exemplar(donor.question, f"{donor.steps}\n#### 0"),))).readings
    derivations = lender.rationale.steps
    theirs = [item for step in derivations for item in step.objects if item.kind == "equation"]
    if list(map(_shape, theirs)) != list(map(_shape, ours)):
        return None
    links = {
        link
        for their, our in zip(theirs, ours, strict=True)
        for link in zip((*numbers_of(their), their.value), (*numbers_of(our), our.value), strict=True)
    }
    counterpart: dict[Value, Value] = dict(links)
    if len(counterpart) != len(links) or any((their == 1) != (our == 1) for their, our in links):
        return None
    question = lender.read(donor.question)
    steps = [*question.steps, *derivations]
    stated = [item for step in steps for item in step.objects]
    if question.conclusion.objects or any(item.value not in counterpart or "%" in item.text for item in stated):
        return None
    equations = iter(ours)

    def ours_for(item: BridgingObject) -> BridgingObject:
        if item.kind == "equation":
            return next(equations)
        found = number(float(counterpart[item.value]))
        return replace(found, text=f"${found.text}") if item.text.startswith("$") else found

    return [replace(step, objects=tuple(map(ours_for, step.objects))) for step in steps]


def _shape(item: BridgingObject) -> str | None:
    expression = expression_of(item)
    return expression.shape if expression else None
