"""The QA operators for relevance and validity."""

from dataclasses import replace
from itertools import cycle

from cot_ablation.ablation.banks import bank, unrelated_topic
from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.ablation.qa.parse import HINT, entity, in_question, noun_for, read, substitutes, type_of
from cot_ablation.ablation.sentences import step_from
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Step, Value
from cot_ablation.text.words import shares_topic

_FALLACIES = ("unrelated_relation", "wrong_subject")
_Fact = tuple[Step, BridgingObject]


class _Strangers:
    """Hands out entities that the exemplar never mentions, each once."""

    def __init__(self, rationale: Rationale, exemplar: Exemplar, chance: Chance) -> None:
        self.exemplar, self.chance = exemplar, chance
        self.used: set[Value] = set()
        numbers = {int(item.value) for item in rationale.objects if str(item.value).isdecimal()}
        # One shift for all numbers keeps every comparison between them true.
        shifts = [
            shift
            for shift in range(-20, 21)
            if all(n + shift > 1 and str(n + shift) not in exemplar.question + exemplar.rationale for n in numbers)
        ]
        self.shift = chance.choice(shifts or [101])

    def like(self, item: BridgingObject) -> BridgingObject:
        if str(item.value).isdecimal():
            return entity(str(int(item.value) + self.shift))
        return self.of_type(type_of(item.value, self.exemplar))

    def of_type(self, kind: str) -> BridgingObject:
        options = [item for item in substitutes(self.exemplar, kind) if item.value not in self.used]
        if not options:
            raise UnsuitableError(f"too few other entities of type `{kind}`; list some under [entities] in TOML")
        chosen = self.chance.choice(options)
        self.used.add(chosen.value)
        return chosen


def substitute(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> Rationale:
    strangers = _Strangers(rationale, exemplar, chance)
    originals = {item.value: item for item in (*rationale.objects, *rationale.conclusion.objects)}
    new = {value: strangers.like(item) for value, item in originals.items()}
    answers = tuple(entity(str(new[item.value].value)) for item in rationale.conclusion.objects)
    substituted = rationale.filled(new[item.value] for item in rationale.objects)
    return replace(substituted, conclusion=replace(rationale.conclusion, objects=answers))


def borrow_templates(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> Rationale:
    topic = unrelated_topic(bank("qa")["topic"], exemplar, chance)
    links = cycle(chance.shuffled(topic["links"]))

    def retold(step: Step) -> Step:
        count = len(step.objects)
        sentence = topic["single"] if count == 1 else next(links) + " and {}" * (count - 2)
        return step_from(f"{sentence}.", step.objects)

    old = rationale.conclusion
    conclusion = replace(old, template=(HINT.sub(f" ({topic['hint']})", old.template[0]), *old.template[1:]))
    if shares_topic(" ".join(conclusion.template), exemplar.topic) and old.objects:
        conclusion = step_from("So the final answer is: {}.", old.objects[-1:])
    return replace(
        rationale.with_steps(retold(step) for step in rationale.steps if step.objects), conclusion=conclusion
    )


def invalidate(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> Rationale:
    """Wander from the question's entities along irrelevant facts, then leap to the answer."""
    walk = _Walk(rationale, exemplar, chance)
    answers = {item.value for item in rationale.conclusion.objects}
    # A closing comparison, as in a yes-or-no question, alludes to nothing; the relation before it does.
    telling = (step for step in reversed(rationale.steps) if shares_topic(" ".join(step.template), exemplar.topic))
    last = rationale.steps[-1] if answers else next(telling, rationale.steps[-1])
    answer = next((item for item in reversed(rationale.objects) if item.value in answers), None)
    fallacy = chance.choice(exemplar.fallacies_among(_FALLACIES))
    # Some wording must still allude to the question, or this would ablate relevance as well.
    alludes = shares_topic(" ".join(rationale.conclusion.template), exemplar.topic)
    keeps_relation = fallacy == "wrong_subject" or not alludes or answer is None
    subjects = list({item.value: item for item in last.objects if item.value not in answers}.values())
    wanted = subjects if keeps_relation else []
    count = max(len(walk.heads), len(rationale.steps) - 1, len(wanted))
    reached = [walk.advance(like) for like in [None] * (count - len(wanted)) + [*wanted]]
    if answer and not keeps_relation:
        phrase = chance.choice(bank("qa")["leaps"]).replace("{type}", noun_for(type_of(answer.value, exemplar)))
        return rationale.with_steps([*walk.steps, step_from(phrase, [reached[-1], answer])])
    swapped = {old.value: new for old, new in zip(reversed(wanted), reversed(reached), strict=False)}
    leap = replace(last, objects=tuple(swapped.get(item.value, item) for item in last.objects))
    return rationale.with_steps([*walk.steps, leap])


class _Walk:
    """Chains of irrelevant facts, one from each entity of the question, advanced in turn."""

    def __init__(self, rationale: Rationale, exemplar: Exemplar, chance: Chance) -> None:
        self.exemplar, self.chance = exemplar, chance
        self.strangers = _Strangers(rationale, exemplar, chance)
        self.heads = list({i.value: i for i in rationale.objects if in_question(i.value, exemplar)}.values())
        self.facts = [read(f"{fact}\nEnd", exemplar).steps[0] for fact in chance.shuffled(exemplar.distractors)]
        self.strangers.used.update(item.value for fact in self.facts for item in fact.objects)
        self.steps: list[Step] = []

    def advance(self, like: BridgingObject | None) -> BridgingObject:
        """Add a fact and give the entity that it reaches, which has the type of `like` if there is one."""
        subject = self.heads.pop(0)
        step, reached = self._written_fact(subject, like) or self._bundled_fact(subject, like)
        self.steps.append(step)
        self.heads.append(reached)
        return reached

    def _written_fact(self, subject: BridgingObject, like: BridgingObject | None) -> _Fact | None:
        for fact in self.facts:
            others = [item for item in fact.objects if item.value != subject.value]
            if fact in self.steps or len(others) in (0, len(fact.objects)):
                continue
            if like is None or type_of(like.value, self.exemplar) == type_of(others[-1].value, self.exemplar):
                return fact, others[-1]
        return None

    def _bundled_fact(self, subject: BridgingObject, like: BridgingObject | None) -> _Fact:
        facts = bank("qa")["facts"]
        kind = type_of(like.value, self.exemplar) if like else self.chance.choice(list(facts))
        phrases = facts.get(noun_for(kind)) or [
            phrase.replace("{type}", noun_for(kind)) for phrase in bank("qa")["any_type"]
        ]
        told = {"{}".join(step.template) for step in self.steps}
        phrase = self.chance.choice([phrase for phrase in phrases if phrase not in told] or phrases)
        reached = self.strangers.like(like) if like else self.strangers.of_type(kind)
        return step_from(phrase, [subject, reached]), reached
