"""Multi-hop question answering: the bridging objects are entities."""

from cot_ablation.ablation.domain import Domain
from cot_ablation.ablation.qa import checks, operators, parse

QA = Domain(
    read=parse.read,
    mistake=parse.mistake,
    bare_answer=parse.bare_answer,
    replace_objects=operators.substitute,
    replace_templates=operators.borrow_templates,
    invalidate=operators.invalidate,
    givens=checks.givens,
    mentions=checks.mentions,
    in_order=checks.in_order,
    entails=checks.entails,
)
