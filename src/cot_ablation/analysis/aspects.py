"""Validity, relevance and coherence: which ablation speaks for each."""

from typing import NamedTuple

from cot_ablation.analysis.effects import Effect


class Aspect(NamedTuple):
    name: str
    quality: str
    """What a rationale that has it is."""
    breaking: str
    settings: tuple[str, ...]
    """The ablation that breaks all of it, then those that break a part."""


ASPECTS = (
    Aspect("validity", "valid", "wrong reasoning", ("invalid_reasoning",)),
    Aspect(
        "relevance",
        "relevant",
        "off-topic content",
        ("no_relevance_both", "no_relevance_objects", "no_relevance_templates"),
    ),
    Aspect(
        "coherence", "coherent", "shuffling", ("no_coherence_both", "no_coherence_objects", "no_coherence_templates")
    ),
)


def dependence(effects: dict[str, Effect]) -> dict[Aspect, Effect]:
    """Without the aspects of which no ablation was run."""
    found = {}
    for aspect in ASPECTS:
        if run := [effects[setting] for setting in aspect.settings if setting in effects]:
            found[aspect] = _telling(run, effects.get(aspect.settings[0]))
    return found


def _telling(run: list[Effect], whole: Effect | None) -> Effect:
    """If breaking even a part hurts, the aspect matters. A loss with no caveat says so best."""
    if hurting := [effect for effect in run if effect.kind == "hurts"]:
        return min(hurting, key=lambda effect: (bool(effect.caveats), effect is not whole, effect.difference.value))
    return whole or max(run, key=lambda effect: (effect.kind != "none", effect.possible_loss))
