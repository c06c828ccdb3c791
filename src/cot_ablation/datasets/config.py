"""One table of `fixtures/datasets.toml`."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from cot_ablation.core.results import DEFAULT_MARGIN

Depth = Annotated[int, Meta(ge=1, le=5)]
Name = Annotated[str, Meta(min_length=1)]
GoldForm = Literal["letter", "text", "index_from_0", "index_from_1"]
"""How a multiple-choice file names the right option."""
MAX_GENERATED = 1_000_000
FILE_KEYS = ("columns", "template", "rows", "header", "group", "ignore", "fill", "answer_is", "skip_unanswerable")
"""The keys that say how to read a file, and mean nothing to a generator."""


class Columns(msgspec.Struct, frozen=True, omit_defaults=True):
    question: str | None = None
    answer: str | None = None
    aliases: str | None = None
    options: str | tuple[str, ...] | None = None
    steps: str | None = None
    entities: str | None = None


class Dataset(msgspec.Struct, frozen=True):
    task: str
    path: str | None = None
    columns: Columns = Columns()
    template: Name | None = None
    rows: Name | None = None
    header: Annotated[tuple[str, ...], Meta(min_length=2)] | None = None
    group: Name | None = None
    ignore: tuple[str, ...] = ()
    fill: Name | bool | None = None
    """What fills placeholders: one column, or with true the columns that they name. With false they stay."""
    answer_is: GoldForm | None = None
    skip_unanswerable: bool = False
    keep_exemplar_items: bool = False
    decimal: Literal[".", ","] | None = None
    answer_pattern: str | None = None
    """A regular expression that finds the answer in a reply."""
    generator: str | None = None
    depth: tuple[Depth, Depth] = (1, 5)
    largest: Annotated[int, Meta(ge=10, le=10**9)] = 30
    sample: Annotated[int, Meta(ge=1, le=MAX_GENERATED)] | None = None
    seed: int = 0

    prompts: str | None = None
    settings: tuple[str, ...] | None = None
    without_controls: tuple[str, ...] = ()
    """The models for which the default settings leave the controls out."""
    written_prompts: dict[str, str] = {}
    draws: Annotated[int, Meta(ge=1, le=100)] | None = None
    """How many draws every item meets. Without it each round has a draw of its own."""
    stop_early: bool = False
    margin: Annotated[float, Meta(gt=0, lt=100)] = DEFAULT_MARGIN
    """In points. A difference within it counts as no effect."""
    fallacies: tuple[str, ...] | None = None
    donors: str | None = None
