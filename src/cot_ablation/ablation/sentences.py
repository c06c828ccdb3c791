"""Cutting a text into steps, once its bridging objects have been found."""

import re
from collections.abc import Sequence

from cot_ablation.core.rationale import BridgingObject, Rationale, Step
from cot_ablation.text.words import LIST_MARKER, SENTENCE_GAP

Located = tuple[int, BridgingObject]

# "Let's think step by step" is a cue, not a step: it stays in front, in every setting that has a rationale.
_OPENING = re.compile(rf"\s*(?:[^.\n\d]{{0,60}}step[- ]by[- ]step[^.\n\d]{{0,20}}[.:!]\s+(?=\S))?{LIST_MARKER}?")
_HASH_GAP = re.compile(r"(?<=\S) +(?=####)")


def assemble(text: str, objects: Sequence[Located]) -> Rationale:
    """The last sentence becomes the conclusion. `objects` come in the order of the text."""
    inside = {at for start, item in objects for at in range(start + 1, start + len(item.text))}
    opening = _OPENING.match(text)
    gaps = {0: opening.end() if opening else 0}
    for match in (*SENTENCE_GAP.finditer(text, gaps[0]), *_HASH_GAP.finditer(text)):
        if match.start() not in inside and match.end() < len(text):
            gaps[match.start()] = match.end()
    bounds = sorted(gaps.items())
    steps = []
    for (_, start), end in zip(bounds, [*(at for at, _ in bounds[1:]), len(text)], strict=True):
        own = [(at, item) for at, item in objects if start <= at < end]
        resumes = [start, *(at + len(item.text) for at, item in own)]
        template = (text[a:b] for a, b in zip(resumes, [*(at for at, _ in own), end], strict=True))
        steps.append(Step(tuple(template), tuple(item for _, item in own)))
    return Rationale(tuple(steps[:-1]), steps[-1], tuple(text[start:end] for start, end in bounds))


def step_from(sentence: str, objects: Sequence[BridgingObject]) -> Step:
    """A step from a sentence that has `{}` for each object."""
    return Step(tuple((sentence[0].upper() + sentence[1:]).split("{}")), tuple(objects))
