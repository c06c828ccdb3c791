"""What a setting changed in the prompt, passage by passage against CoT's."""

from difflib import SequenceMatcher
from functools import lru_cache

from cot_ablation.report.formats import Markdown, Row, escape


def is_reordering(original: str, changed: str) -> bool:
    return original != changed and sorted(_passages(original)) == sorted(_passages(changed))


def changed_passages(original: str, changed: str) -> list[Row]:
    before, after = _passages(original), _passages(changed)
    pairs: list[tuple[str, str]] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        old, new = before[start:end], after[new_start:new_end]
        if tag != "equal":
            pairs += zip(old, new, strict=True) if len(old) == len(new) else [(" ".join(old), " ".join(new))]
    return [dict(zip(("CoT", "This setting"), _marked(old, new), strict=True)) for old, new in pairs]


def _passages(transcript: str) -> list[str]:
    return transcript.split("\n\n")


@lru_cache(maxsize=1024)  # The models of a study share their prompts.
def _marked(old: str, new: str) -> tuple[Markdown, Markdown]:
    before, after = old.split(), new.split()
    left, right = [], []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        left.append(_wrapped(before[start:end], "" if tag == "equal" else "del"))
        right.append(_wrapped(after[new_start:new_end], "" if tag == "equal" else "ins"))
    return Markdown(" ".join(filter(None, left))), Markdown(" ".join(filter(None, right)))


def _wrapped(words: list[str], element: str) -> str:
    text = escape(" ".join(words))
    return f"<{element}>{text}</{element}>" if element and words else text
