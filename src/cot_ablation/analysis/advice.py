"""What to do with the prompt. `docs/report.md` states these rules, in this order."""

from dataclasses import dataclass
from typing import Literal

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, STANDARD, ZERO_SHOT
from cot_ablation.analysis.aspects import ASPECTS, dependence
from cot_ablation.analysis.effects import Effect
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.grounds import content_grounds, digest, worth_grounds
from cot_ablation.analysis.spend import change_in_spend
from cot_ablation.analysis.withholding import FLOOR, remedies
from cot_ablation.analysis.wording import listed, percent

Decision = Literal["drop exemplars", "drop rationales", "keep", "add items", "add controls", "fix replies", "floor"]

_CUTS: dict[str, tuple[Decision, str]] = {
    ZERO_SHOT: ("drop exemplars", "Drop the exemplars, and ask for step-by-step reasoning instead."),
    STANDARD: ("drop rationales", "Drop the rationales: show only each exemplar's question and answer."),
}


@dataclass(frozen=True)
class Advice:
    decision: Decision
    action: str
    worth: list[str]
    """Whether the exemplars, and their rationales, earn their tokens."""
    content: list[str]
    """What in them matters."""
    digest: str
    """The grounds in one line."""


def advise(experiment: Experiment, effects: dict[str, Effect]) -> Advice | None:
    """From the effects on the answer score. None if nothing was compared."""
    if not effects:
        return None
    decision, action = _decide(experiment, effects)
    if repairs := remedies([effect.withheld for effect in effects.values() if effect.withheld]):
        opening = "First" if decision == "fix replies" else "To learn what is withheld,"
        action += f" {opening} {'; '.join(repairs)}."
    grounds = worth_grounds(experiment, effects), content_grounds(experiment, effects)
    return Advice(decision, action, *grounds, digest(effects))


def _decide(experiment: Experiment, effects: dict[str, Effect]) -> tuple[Decision, str]:
    controls = [effects[setting] for setting in _CUTS if setting in effects]
    is_at_floor = experiment.cells[CHAIN_OF_THOUGHT].metrics[experiment.answer_metric] < FLOOR
    cuts = [effect for effect in controls if effect.kind == "helps" or (_is_free_saving(effect) and not is_at_floor)]
    if cuts:
        return _CUTS[min(cuts, key=_rank).setting]
    deciding = controls[:1] or list(effects.values())
    if all(effect.withheld and effect.withheld.fault for effect in deciding):
        return "fix replies", "Change nothing yet."
    if is_at_floor:
        return "floor", f"CoT scores under {percent(FLOOR)}: check how replies are scored, or try a stronger model."
    if not controls:
        return "add controls", f"Run {ZERO_SHOT} and {STANDARD}, to learn whether the exemplars earn their tokens."
    control = controls[0]
    if control.kind == "unclear" and not _loses_little(control):
        more = _what_to_run(control.items_to_settle, experiment.cells[CHAIN_OF_THOUGHT].items.available)
        needed, perhaps = _qualities(effects)
        meanwhile = f" Meanwhile keep the reasoning {listed(needed + perhaps)}." if needed or perhaps else ""
        return "add items", f"Change nothing yet: the evidence is too thin. Run {more}.{meanwhile}"
    return "keep", _how_to_keep(control, effects)


def _what_to_run(wanted: int | None, available: int | None) -> str:
    if not wanted:
        return "more items or draws"
    shortage = f"; the dataset has only {available:,}" if available and available < wanted else ""
    return f"about {wanted:,} items in all{shortage}"


def _loses_little(effect: Effect) -> bool:
    return not effect.withheld and effect.possible_loss <= effect.contrast.margin


def _extra_spend(effect: Effect) -> float:
    cells = effect.contrast.experiment.cells
    change = change_in_spend(cells[effect.setting], cells[CHAIN_OF_THOUGHT])
    return change.share if change else 0.0


def _is_free_saving(effect: Effect) -> bool:
    return _loses_little(effect) and _extra_spend(effect) <= 0


def _rank(cut: Effect) -> tuple[float, float]:
    """The larger gain, and otherwise the larger saving."""
    return -cut.difference.value if cut.kind == "helps" else 0.0, _extra_spend(cut)


def _qualities(effects: dict[str, Effect]) -> tuple[list[str], list[str]]:
    """Those whose loss hurts, without a caveat and with one."""
    hurting = {aspect.quality: effect for aspect, effect in dependence(effects).items() if effect.kind == "hurts"}
    needed = [quality for quality, effect in hurting.items() if not effect.caveats]
    return needed, [quality for quality in hurting if quality not in needed]


def _how_to_keep(control: Effect, effects: dict[str, Effect]) -> str:
    kept = "exemplars" if control.setting == ZERO_SHOT else "rationales"
    if _loses_little(control):
        return f"Keep the {kept}, but only because the replies cost more without them."
    needed, perhaps = _qualities(effects)
    if needed:
        hedge = f", and to be safe {listed(perhaps)}" if perhaps else ""
        return f"Keep the {kept}. Their reasoning must be {listed(needed)}{hedge}."
    if perhaps:
        return f"Keep the {kept}. To be safe, keep their reasoning {listed(perhaps)}."
    if sum(map(_loses_little, dependence(effects).values())) == len(ASPECTS):
        return f"Keep the {kept} for their format alone: spoiling what they say costs nothing."
    return f"Keep the {kept}."
