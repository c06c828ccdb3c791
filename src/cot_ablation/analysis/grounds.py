"""The effects behind a piece of advice, in plain sentences."""

from cot_ablation.ablation.settings import (
    CHAIN_OF_THOUGHT,
    CONTROLS,
    PAPER_ABLATIONS,
    REORDERED,
    STANDARD,
    UNEDITED,
    ZERO_SHOT,
    label,
)
from cot_ablation.analysis.aspects import dependence
from cot_ablation.analysis.caveats import reordering_noise
from cot_ablation.analysis.effects import Effect
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.spend import change_in_spend
from cot_ablation.analysis.wording import margin_points, percent, points, score

_DROPPED = {ZERO_SHOT: "exemplars", STANDARD: "rationales"}
_WORTH = {
    "hurts": "The {} earn their tokens",
    "helps": "The {} do harm",
    "none": "The {} add nothing to the score",
    "unclear": "Whether the {} earn their tokens is unclear",
    "withheld": "Whether the {} earn their tokens is withheld",
}
_MATTERS = {
    "hurts": "matters",
    "helps": "is not needed",
    "none": "does not matter",
    "unclear": "is unclear",
    "withheld": "is withheld",
}
_MOSTLY = 0.5


def worth_grounds(experiment: Experiment, effects: dict[str, Effect]) -> list[str]:
    sentences = []
    are_needless = ZERO_SHOT in effects and effects[ZERO_SHOT].kind in ("none", "helps")
    for setting, part in _DROPPED.items():
        effect = effects.get(setting)
        if effect is None:
            sentences.append(f"Whether the {part} are needed at all is untested: {setting} has no scores.")
        elif effect.kind == "hurts" and are_needless:  # Rationales then only undo the harm of bare answers.
            sentences.append(_outcome("Exemplars with bare answers are no middle way: that", effect))
        else:
            sentences.append(f"{_WORTH[effect.kind].format(part)}: {_outcome('dropping them', effect)}")
            if effect.kind in ("none", "helps", "unclear"):
                sentences += _upside(experiment, setting)
    return sentences


def content_grounds(experiment: Experiment, effects: dict[str, Effect]) -> list[str]:
    lines = []
    for aspect, effect in dependence(effects).items():
        matters = "may matter" if effect.kind == "hurts" and effect.caveats else _MATTERS[effect.kind]
        change = f"{aspect.breaking} ({label(effect.setting)[0]})"
        lines.append(f"{aspect.name.capitalize()} {matters}: {_outcome(change, effect)}")
    lines += [f"Against CoT: {_outcome(effect.setting, effect)}" for effect in _own_settings(effects)]
    if (noise := reordering_noise(experiment, experiment.answer_metric)) is not None:
        # An order that met only one round's items is not measured alone.
        extent = (
            f"{score(noise)} points on average" if experiment.cells[REORDERED].dealt else f"up to {score(noise)} points"
        )
        movement = f"moved the score by {extent}" if noise else "left the score as it was"
        lines.append(f"For scale, merely reordering the exemplars {movement} on these items.")
    return lines


def digest(effects: dict[str, Effect]) -> str:
    named = {setting: effects[setting] for setting in _DROPPED if setting in effects}
    named |= {f"breaking {aspect.name}": effect for aspect, effect in dependence(effects).items()}
    named |= {effect.setting: effect for effect in _own_settings(effects)}
    return "; ".join(f"{name}: {_brief(effect)}" for name, effect in named.items())


def _own_settings(effects: dict[str, Effect]) -> list[Effect]:
    known = (STANDARD, UNEDITED, *CONTROLS, *PAPER_ABLATIONS)
    return [effect for setting, effect in effects.items() if setting not in known]


def _brief(effect: Effect) -> str:
    if effect.withheld:
        return effect.kind
    tags = "".join(f" ({caveat.tag})" for caveat in effect.caveats)
    return f"{effect.kind} {points(effect.difference.value)}{tags}"


def _outcome(change: str, effect: Effect) -> str:
    if effect.withheld:
        return effect.withheld.reason[0].lower() + effect.withheld.reason[1:]
    if effect.kind == "none":
        return f"{change} moves the score by less than {margin_points(effect.contrast.margin)}."
    if effect.kind == "unclear":
        return f"{change} could lose up to {score(effect.possible_loss)} points. {effect.contrast.what_would_settle}"
    verb = "loses" if effect.kind == "hurts" else "gains"
    return f"{change} {verb} {score(abs(effect.difference.value))} points. {effect.note}".strip()


def _upside(experiment: Experiment, setting: str) -> list[str]:
    cell, sentences = experiment.cells[setting], []
    change = change_in_spend(cell, experiment.cells[CHAIN_OF_THOUGHT])
    if change and round(change.share, 2):
        verb = "save {} of" if change.share < 0 else "add {} to"
        sentences.append(f"Dropping them would {verb.format(percent(abs(change.share)))} the {change.unit}.")
    if setting == STANDARD and cell.style["reasons"] >= _MOSTLY:
        sentences.append(f"Without them, {percent(cell.style['reasons'])} of replies reason anyway.")
    return sentences
