"""The bundled phrases and names that operators draw on. They are model-written."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.core.chance import Chance
from cot_ablation.text.words import topic_words


@cache
def bank(task: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / task / "bank.toml").read_text(encoding="utf-8"))


def unrelated_topic(topics: Sequence[dict[str, Any]], exemplar: Exemplar, chance: Chance) -> dict[str, Any]:
    """A topic that shares no word of substance with the exemplar."""
    for topic in chance.shuffled(topics):
        phrases = " ".join(str(phrase) for phrase in topic.values() if not isinstance(phrase, bool))
        if exemplar.topic.isdisjoint(topic_words(phrases.replace("[", "").replace("]", ""))):
            return topic
    raise UnsuitableError("the exemplar shares a word with every bundled topic")
