"""Words in any script, for telling what two texts have in common."""

import re
from collections.abc import Iterator

from cot_ablation.text.words import topic_words

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Burmese, Khmer, kana and Han, which put no space between words."""

_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WITH_VOWEL_SIGNS = re.compile("[\u0900-\u0963\u0970-\u0dff]{3,}")
_TOKEN = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\S")


def content_words(text: str) -> frozenset[str]:
    """Stems, without English function words. Text without spaces gives its pairs of characters."""
    if text.isascii():
        return topic_words(text)
    pairs = {run[at : at + 2] for run in _UNSPACED_RUN.findall(text) for at in range(len(run) - 1)}
    spaced = _UNSPACED_RUN.sub(" ", text)
    return topic_words(_WITH_VOWEL_SIGNS.sub(" ", spaced)).union(pairs, _WITH_VOWEL_SIGNS.findall(spaced))


def tokens_of(text: str) -> list[str]:
    """Words in lower case, and every other character on its own."""
    return _TOKEN.findall(text.lower())


def runs_of(text: str, length: int = 3) -> Iterator[tuple[str, ...]]:
    """Each run of so many tokens."""
    tokens = tokens_of(text)
    return zip(*(tokens[start:] for start in range(length)), strict=False)


def phrases_of(text: str, length: int = 3) -> set[tuple[str, ...]]:
    """Each run of words that no number or punctuation breaks."""
    return {run for run in runs_of(text, length) if all(token[0].isalpha() for token in run)}
