"""Reading a QA rationale. An entity is marked once, as `[Lima](city)`, and then known everywhere."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache

from cot_ablation.ablation.banks import bank
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.sentences import assemble
from cot_ablation.core.rationale import BridgingObject, Rationale, Value

PEOPLE = ("person", "man", "woman")
HINT = re.compile(r" \([^()]*\)(?= is\b|:)")
"""The aside in `So the final answer (the name of the river) is: ...`."""


def entity(name: str) -> BridgingObject:
    return BridgingObject(name, name.removeprefix("the "))


def substitutes(exemplar: Exemplar, kind: str) -> list[BridgingObject]:
    """Names of this type that the exemplar has no use for."""
    own = f"{exemplar.question} {exemplar.rationale}".lower()
    names = exemplar.substitutes.get(kind) or bank("qa")["names"].get(kind, [])
    return [item for item in map(entity, names) if str(item.value).lower() not in own]


def type_of(value: Value, exemplar: Exemplar) -> str:
    return exemplar.entity_types.get(str(value)) or exemplar.entity_types.get(f"the {value}", "name")


def noun_for(kind: str) -> str:
    return "person" if kind in PEOPLE else kind.replace("_", " ")


def in_question(value: Value, exemplar: Exemplar) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(str(value))}(?!\w)", exemplar.question))


def _surnames(exemplar: Exemplar) -> dict[str, str]:
    """The full name behind each surname that belongs to one person only."""
    people = [name for name, kind in exemplar.entity_types.items() if kind in PEOPLE and " " in name]
    counts = Counter(name.split()[-1] for name in exemplar.entity_types)
    return {name.split()[-1]: name for name in people if counts[name.split()[-1]] == 1}


@lru_cache(maxsize=256)
def _entity_pattern(exemplar: Exemplar) -> re.Pattern[str]:
    kinds = {*exemplar.entity_types.values(), *bank("qa")["facts"]}
    known = [*map(entity, exemplar.entity_types), *(item for kind in kinds for item in substitutes(exemplar, kind))]
    names = sorted({*(str(item.value) for item in known), *_surnames(exemplar)}, key=lambda name: (-len(name), name))
    unmarked = "|".join(set(re.findall(r"\d+", exemplar.rationale)) - set(names)) or "x"
    article = r"(?:(?<=[^.!?\n] )the |(?<![^.!?\n] )The )?"
    return re.compile(rf"(?<!\w){article}({'|'.join(map(re.escape, names))}|(?!(?:{unmarked})\b)\d+)(?!\w)")


def read(text: str, exemplar: Exemplar) -> Rationale:
    full_names = _surnames(exemplar)
    located = [
        (match.start(), BridgingObject("the " * (match[0] != match[1]) + match[1], full_names.get(match[1], match[1])))
        for match in _entity_pattern(exemplar).finditer(text)
    ]
    rationale = assemble(text, located)
    known = {item.value for item in rationale.objects if in_question(item.value, exemplar)}
    needs: dict[Value, tuple[Value, ...]] = {}
    for step in rationale.steps:
        names = list(dict.fromkeys(item.value for item in step.objects))
        needs.update((name, tuple(n for n in names if n in known)) for name in names if name not in known)
        known.update(names)
    return rationale.filled(replace(item, needs=needs.get(item.value, ())) for item in rationale.objects)


def mistake(rationale: Rationale) -> str | None:
    if rationale.steps and "answer" in rationale.conclusion.render().lower():
        return None
    return "a rationale needs its steps and then a final-answer sentence, such as `So the final answer is: Lima.`"


def bare_answer(rationale: Rationale) -> str:
    return HINT.sub("", rationale.conclusion.render(), count=1)
