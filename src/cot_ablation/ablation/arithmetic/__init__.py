"""Arithmetic reasoning: the bridging objects are numbers and equations."""

from cot_ablation.ablation.arithmetic import checks, parse
from cot_ablation.ablation.arithmetic.donors import borrow_templates
from cot_ablation.ablation.arithmetic.invalid import invalidate
from cot_ablation.ablation.arithmetic.renumber import renumber
from cot_ablation.ablation.domain import Domain

ARITHMETIC = Domain(
    read=parse.read,
    mistake=parse.mistake,
    bare_answer=parse.bare_answer,
    replace_objects=renumber,
    replace_templates=borrow_templates,
    invalidate=invalidate,
    givens=checks.givens,
    mentions=checks.mentions,
    in_order=checks.in_order,
    entails=checks.entails,
)
