"""Checks on a whole prompt, for differences from CoT that a model could learn besides the one that is meant."""

from collections import Counter
from collections.abc import Sequence

from cot_ablation.ablation.operators.length import TOLERANCE
from cot_ablation.ablation.reading.reading import PromptReading, Reading
from cot_ablation.text.english import ASIDE, is_english
from cot_ablation.text.scripts import phrases_of

_STOCK_PHRASE_LENGTH = 4


def confounds(rationales: Sequence[str], prompt: PromptReading) -> list[str]:
    originals = [reading.exemplar.rationale for reading in prompt.readings]
    found = []
    growth = sum(map(len, rationales)) / sum(map(len, originals)) - 1
    if abs(growth) > TOLERANCE:
        found.append(f"its rationales are {abs(growth):.0%} {'longer' if growth > 0 else 'shorter'} than CoT's")
    if is_english(" ".join(rationales)) and not prompt.is_english:
        found.append("its language is not CoT's")
    if phrase := _stock_phrase(rationales, prompt):
        found.append(f'many of its rationales say "{phrase}", which CoT never does')
    for text, reading in zip(rationales, prompt.readings, strict=True):
        found += [f"exemplar {reading.index + 1} {change}" for change in changes_of_form(text, reading)]
    return found


def changes_of_form(text: str, reading: Reading) -> list[str]:
    original, conventions = reading.exemplar.rationale, reading.prompt.conventions
    changes = []
    if not text.startswith(original[: conventions.cue_end(original)]):
        changes.append("lacks the cue")
    if reading.ending.answer:
        lead_in = ASIDE.sub("", original[reading.ending.start : reading.ending.answer[0]]).strip()
        sign_off = original[reading.ending.answer[1] :].strip()
        if lead_in not in ASIDE.sub("", text) or not text.endswith(sign_off):
            changes.append("gives its final answer in another form")
    if ("\n" in text and "\n" not in original) or (original.count("\n") > 2 and "\n" not in text):
        changes.append("is laid out in other lines")
    return changes


def _stock_phrase(rationales: Sequence[str], prompt: PromptReading) -> str | None:
    own = phrases_of(prompt.text, _STOCK_PHRASE_LENGTH)
    counts = Counter(phrase for text in rationales for phrase in sorted(phrases_of(text, _STOCK_PHRASE_LENGTH) - own))
    for phrase, count in counts.most_common(1):
        if count >= max(3, len(rationales) / 3):
            return " ".join(phrase)
    return None
