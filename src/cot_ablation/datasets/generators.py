"""The datasets that are made from a seed, which a dataset's `generator` chooses between."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from cot_ablation.core.problem import Problem
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.last_letters import last_letters
from cot_ablation.datasets.two_hop import two_hop
from cot_ablation.datasets.word_problems import word_problems

_DEFAULT_SIZE = 100


class Generator(NamedTuple):
    task: str
    make: Callable[[Dataset], list[Problem]]
    is_endless: bool = True


def wanted_size(dataset: Dataset) -> int | None:
    """None for as many as there are."""
    return _size(dataset) if dataset.generator and GENERATORS[dataset.generator].is_endless else dataset.sample


def capacity(dataset: Dataset) -> int | None:
    """How many different items the generator has. None if there is no end to them."""
    return None if GENERATORS[dataset.generator or ""].is_endless else len(generate(replace(dataset, sample=None)))


def generate(dataset: Dataset) -> list[Problem]:
    return GENERATORS[dataset.generator or ""].make(dataset)


def _size(dataset: Dataset) -> int:
    return dataset.sample or _DEFAULT_SIZE


GENERATORS = {
    "word_problems": Generator(
        "arithmetic", lambda data: word_problems(_size(data), data.seed, data.depth, data.largest)
    ),
    "two_hop": Generator("qa", lambda data: two_hop(data.seed)[: data.sample], is_endless=False),
    "last_letters": Generator("exact", lambda data: last_letters(_size(data), data.seed)),
}
