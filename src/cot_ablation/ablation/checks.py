"""The paper's definitions, judged on rendered text. Nothing here is shared with the operators."""

import re
from collections import Counter
from collections.abc import Iterable

from cot_ablation.ablation.domain import Domain, Givens
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.profile import Profile
from cot_ablation.core.rationale import Rationale, Value
from cot_ablation.text.words import shares_topic, topic_words

_OPENS_AS_SEQUEL = re.compile(r"\W*(?:So|Then|Now|Therefore|Thus|Finally)\b")
_BEGINNINGS = ("riginally", "nitially", "started with", "At first", "at first")


def profile_of(text: str, exemplar: Exemplar, domain: Domain) -> Profile:
    result, original = domain.read(text, exemplar), domain.read(exemplar.rationale, exemplar)
    givens = domain.givens(original, exemplar)
    aspects = (
        _objects_relevant(domain.mentions(result), givens),
        domain.in_order(result, original, givens),
        _templates_relevant(result, exemplar),
        _templates_in_order(result, original),
    )
    return Profile(*aspects, validity=all(aspects) and domain.entails(result, original, givens))


def shortfalls(text: str, wanted: Profile, exemplar: Exemplar, domain: Domain) -> list[str]:
    """Every way in which `text` falls short of being this setting's version of the exemplar."""
    found = profile_of(text, exemplar, domain).describe()
    problems = [
        f"{aspect} is {found[aspect]}, but should be {state}"
        for aspect, state in wanted.describe().items()
        if found[aspect] != state
    ]
    result, original = domain.read(text, exemplar), domain.read(exemplar.rationale, exemplar)
    if mistake := domain.mistake(result):
        problems.append(mistake)
    elif wanted.object_relevance and _answer(result) != _answer(original):
        problems.append("it does not end on the exemplar's answer")
    return problems


def premature_uses(objects: Iterable[tuple[Value, Iterable[Value]]]) -> set[tuple[Value, Value]]:
    """From (value, needs) in order, the pairs (value, need) where the need is only brought in later."""
    met: set[Value] = set()
    waiting: set[tuple[Value, Value]] = set()
    for value, needs in objects:
        met.add(value)
        waiting.update((value, need) for need in needs if need not in met)
    return {pair for pair in waiting if pair[1] in met}


def told_out_of_order(text: str) -> bool:
    """Whether the wording starts in the middle, or gives the starting point after a calculation."""
    calculation = text.find("=")
    sequel = text.find(". ", calculation) if calculation >= 0 else -1
    return bool(_OPENS_AS_SEQUEL.match(text) or (sequel >= 0 and any(map(text[sequel:].__contains__, _BEGINNINGS))))


def _answer(rationale: Rationale) -> Value:
    objects = rationale.conclusion.objects
    return objects[-1].value if objects else rationale.conclusion.render().rpartition(":")[2]


def _objects_relevant(mentions: list[Value], givens: Givens) -> bool | None:
    counts = Counter(mentions)
    if all(counts[value] <= givens.constant_uses[value] for value in givens.values):
        return False
    return all(counts[value] for value in givens.values) or None


def _templates_relevant(result: Rationale, exemplar: Exemplar) -> bool:
    wording = " ".join(piece for step in (*result.steps, result.conclusion) for piece in step.template)
    # Bare equations are about nothing, and so not about anything else.
    return shares_topic(wording, exemplar.topic) or not topic_words(wording)


def _templates_in_order(result: Rationale, original: Rationale) -> bool:
    before, after = ([step.template for step in rationale.steps] for rationale in (original, result))
    if sorted(before) != sorted(after):
        return not told_out_of_order(result.render()) or told_out_of_order(original.render())
    places: dict[tuple[str, ...], list[int]] = {}
    for place, template in enumerate(after):
        places.setdefault(template, []).append(place)
    moved_to = [places[template].pop(0) for template in before]
    return all(moved_to[earlier] < moved_to[later] for earlier, later in original.step_dependencies())
