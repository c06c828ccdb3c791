"""One table of `fixtures/datasets.toml`."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Depth = Annotated[int, Meta(ge=1, le=5)]
MAX_GENERATED = 1_000_000


class Columns(msgspec.Struct, frozen=True):
    question: str | None = None
    answer: str | None = None
    steps: str | None = None
    entities: str | None = None


class Dataset(msgspec.Struct, frozen=True):
    task: str
    path: str | None = None
    columns: Columns = Columns()
    decimal: Literal[".", ","] | None = None
    answer_pattern: str | None = None
    """A regular expression that finds the answer in a reply."""
    generator: Literal["word_problems", "two_hop"] | None = None
    depth: tuple[Depth, Depth] = (1, 5)
    largest: Annotated[int, Meta(ge=10, le=10**9)] = 30
    sample: Annotated[int, Meta(ge=1, le=MAX_GENERATED)] | None = None
    seed: int = 0

    prompts: str | None = None
    settings: tuple[str, ...] | None = None
    written_prompts: dict[str, str] = {}
    draws: Annotated[int, Meta(ge=1, le=100)] = 1
    fallacies: tuple[str, ...] | None = None
    donors: str | None = None
