"""No relevance for templates: the same objects in the same order, in sentences about something else."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cot_ablation.ablation.arithmetic.annotated import annotated_steps
from cot_ablation.ablation.arithmetic.equation_text import without_units
from cot_ablation.ablation.arithmetic.story import Story
from cot_ablation.ablation.operators.borrowed import covering_steps, matching_steps
from cot_ablation.ablation.operators.length import first_of_like_length
from cot_ablation.ablation.operators.mentions import Mentions
from cot_ablation.ablation.operators.topics import Teller, topic_for
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.ablation.reading.steps import Grain
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import Rationale, Step
from cot_ablation.text.english import ASIDE

Retelling = Callable[[Rationale, Reading, Chance], list[Step]]


def replace_templates(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    whole = rationale if reading.ending.answer else rationale.with_conclusion_as_step()
    bare = whole.filled(map(without_units, whole.objects))

    def retold(retelling: Retelling) -> Rationale:
        conclusion = _with_other_aside(bare.conclusion, reading, chance)
        return replace(bare.with_steps(retelling(bare, reading, chance)), conclusion=conclusion)

    if reading.is_arithmetic and (donated := annotated_steps(bare, reading, chance)):
        return retold(lambda *_: donated)
    return first_of_like_length((partial(retold, way) for way in _ways(rationale, reading)), rationale)


def _ways(rationale: Rationale, reading: Reading) -> list[Retelling]:
    if not reading.prompt.is_english:
        return [partial(covering_steps, grain=grain) for grain in (Grain.SENTENCES, Grain.CLAUSES)]
    if reading.is_arithmetic and "= -" not in rationale.render():
        return [partial(_told_by, Story)]
    # The wording of one piece of mathematics fits any other, and so would not be unrelated.
    if reading.is_numeric or reading.prompt.asks_one_thing:
        return [partial(_told_by, Mentions)]
    return [matching_steps, partial(_told_by, Mentions)]


def _told_by(teller: type[Teller], rationale: Rationale, reading: Reading, chance: Chance) -> list[Step]:
    return teller(rationale, topic_for(reading, chance), reading.topic, chance).steps()


def _with_other_aside(conclusion: Step, reading: Reading, chance: Chance) -> Step:
    """In `So the final answer (the name of the river) is`, the aside is about the question too."""
    lead_in, *rest = conclusion.template
    if not ASIDE.search(lead_in):
        return conclusion
    noun = topic_for(reading, chance).packs.removesuffix("s")
    aside = chance.choice([f" (the name on the {noun})", f" (what the {noun} says)", f" (the label of the {noun})"])
    return replace(conclusion, template=(ASIDE.sub(aside, lead_in), *rest))
