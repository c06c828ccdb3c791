"""Applying each setting's operators to exemplars, and refusing whatever fails its checks."""

from dataclasses import replace

from cot_ablation.ablation.checks import faults
from cot_ablation.ablation.coherence import shuffle_objects, shuffle_templates
from cot_ablation.ablation.domain import Domain, Operator
from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.ablation.files import ExemplarSet
from cot_ablation.chance import Chance
from cot_ablation.errors import StudyError
from cot_ablation.prompt import Prompt
from cot_ablation.settings import CHAIN_OF_THOUGHT, STANDARD, ZERO_SHOT

# A draw can miss its profile by coincidence, as when a moved number joins a neighbouring sum.
_ATTEMPTS = 6
_REMEDY = (
    "State each premise in a sentence of its own, then each step. Or write this setting's rationale "
    "yourself (`written` in a TOML file), or leave the setting out of the dataset's `settings`."
)


def operators(setting: str, domain: Domain) -> tuple[Operator, ...]:
    return {
        "invalid_reasoning": (domain.invalidate,),
        "no_coherence_objects": (shuffle_objects,),
        "no_relevance_objects": (domain.replace_objects,),
        "no_coherence_templates": (shuffle_templates,),
        "no_relevance_templates": (domain.replace_templates,),
        "no_coherence_both": (shuffle_templates, shuffle_objects),
        "no_relevance_both": (domain.replace_objects, domain.replace_templates),
    }[setting]


def apply_operators(exemplar: Exemplar, setting: str, domain: Domain, seed: object) -> str:
    """One unchecked draw. An operator makes the same choices alone as it does in a `both` setting."""
    rationale = domain.read(exemplar.rationale, exemplar)
    for operator in operators(setting, domain):
        rationale = operator(rationale, exemplar, Chance(seed, exemplar.question, operator.__name__))
    return rationale.render()


def check_exemplar(exemplar: Exemplar, domain: Domain) -> None:
    if mistake := domain.mistake(domain.read(exemplar.rationale, exemplar)):
        raise StudyError(f"{exemplar.place}: {mistake}")


def ablate(exemplar: Exemplar, setting: str, domain: Domain, seed: int) -> str:
    """What stands after this exemplar's question in the setting's prompt."""
    check_exemplar(exemplar, domain)
    if setting == CHAIN_OF_THOUGHT:
        return exemplar.rationale
    written = exemplar.written.get(setting)
    if setting == STANDARD:
        return written or domain.bare_answer(domain.read(exemplar.rationale, exemplar))
    try:
        domain.givens(domain.read(exemplar.rationale, exemplar), exemplar)  # Refuses what no ablation could use.
        for attempt in range(1 if written else _ATTEMPTS):
            text = written or apply_operators(exemplar, setting, domain, (seed, attempt))
            if not (problems := faults(text, setting, exemplar, domain)):
                return text
        raise UnsuitableError(f"in the {'written' if written else 'generated'} rationale, {problems[0]}")
    except UnsuitableError as reason:
        raise StudyError(f"{exemplar.place}: cannot make `{setting}`: {reason}.\n{_REMEDY}") from None


def build_prompt(exemplars: ExemplarSet, setting: str, domain: Domain, seed: int) -> Prompt:
    shown = () if setting == ZERO_SHOT else exemplars.exemplars
    pairs = tuple((exemplar.question, ablate(exemplar, setting, domain, seed)) for exemplar in shown)
    return replace(exemplars.frame, demonstrations=pairs)
