"""The operators that depend on what the bridging objects are."""

from cot_ablation.ablation.arithmetic import ARITHMETIC
from cot_ablation.ablation.domain import Domain
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.qa import QA
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import Rationale


def domain_of(exemplar: Exemplar) -> Domain:
    """It follows from the text, whatever the dataset's task."""
    has_numbers = any(map(str.isdigit, exemplar.rationale))
    return ARITHMETIC if has_numbers and not exemplar.entity_types else QA


def invalidate(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> Rationale:
    return domain_of(exemplar).invalidate(rationale, exemplar, chance)


def replace_objects(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> Rationale:
    return domain_of(exemplar).replace_objects(rationale, exemplar, chance)


def replace_templates(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> Rationale:
    return domain_of(exemplar).replace_templates(rationale, exemplar, chance)
