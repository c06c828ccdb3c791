"""Applying each setting's operators to exemplars, and refusing whatever fails its checks."""

from dataclasses import replace

from cot_ablation.ablation.checks import shortfalls
from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.ablation.files import ExemplarSet
from cot_ablation.ablation.operators import domain_of
from cot_ablation.ablation.settings import STANDARD, ZERO_SHOT, Setting
from cot_ablation.core.chance import Chance
from cot_ablation.core.errors import StudyError
from cot_ablation.core.prompt import Demonstration, Prompt

# A draw can miss its profile by coincidence, as when a moved number joins a neighbouring sum.
_ATTEMPTS = 6
_REMEDY = (
    "State each premise in a sentence of its own, then each step. Or write this setting's rationale "
    "yourself (`written` in a TOML file), or leave the setting out of the dataset's `settings`."
)


def apply_operators(exemplar: Exemplar, setting: Setting, seed: object) -> str:
    """One unchecked draw. An operator makes the same choices alone as it does in a `both` setting."""
    rationale = domain_of(exemplar).read(exemplar.rationale, exemplar)
    for operator in setting.operators:
        rationale = operator(rationale, exemplar, Chance(seed, exemplar.question, operator.__name__))
    return rationale.render()


def check_written(text: str, exemplar: Exemplar, _: ExemplarSet, setting: Setting, place: str) -> None:
    if setting.profile and (problems := shortfalls(text, setting.profile, exemplar, domain_of(exemplar))):
        raise StudyError(f"{place}: cannot make `{setting.id}`: in the written rationale, {problems[0]}")


def ablate(exemplar: Exemplar, setting: Setting, seed: int) -> str:
    """What stands after this exemplar's question in the setting's prompt."""
    domain = domain_of(exemplar)
    original = domain.read(exemplar.rationale, exemplar)
    if mistake := domain.mistake(original):
        raise StudyError(f"{exemplar.place}: {mistake}")
    written = exemplar.written.get(setting.id)
    if setting.id == STANDARD:
        return written or domain.bare_answer(original)
    if not setting.operators:
        return exemplar.rationale
    try:
        domain.givens(original, exemplar)  # Refuses what no ablation could use.
        for attempt in range(1 if written else _ATTEMPTS):
            text = written or apply_operators(exemplar, setting, (seed, attempt))
            problems = shortfalls(text, setting.profile, exemplar, domain) if setting.profile else []
            if not problems:
                return text
        raise UnsuitableError(f"in the {'written' if written else 'generated'} rationale, {problems[0]}")
    except UnsuitableError as reason:
        raise StudyError(f"{exemplar.place}: cannot make `{setting.id}`: {reason}.\n{_REMEDY}") from None


def build_prompt(exemplars: ExemplarSet, setting: Setting, seed: int) -> tuple[Prompt, tuple[str, ...]]:
    shown = () if setting.id == ZERO_SHOT else exemplars.exemplars
    pairs = tuple(Demonstration(exemplar.question, ablate(exemplar, setting, seed)) for exemplar in shown)
    return replace(exemplars.frame, demonstrations=pairs), ()
