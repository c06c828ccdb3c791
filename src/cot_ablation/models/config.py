"""One table of `fixtures/models.toml`."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0)]
Price = Annotated[float, Meta(ge=0)]


class Prices(msgspec.Struct, frozen=True):
    """Dollars per million tokens."""

    input: Price
    output: Price
    cached_input: Price | None = None
    cache_write: Price | None = None

    def cost(self, prompt: float, completion: float, cached: float = 0, cache_write: float = 0) -> float:
        """The tokens read from the cache and written to it are part of `prompt`."""
        read_price = self.input if self.cached_input is None else self.cached_input
        write_price = self.input if self.cache_write is None else self.cache_write
        plain = max(prompt - cached - cache_write, 0)
        return (plain * self.input + cached * read_price + cache_write * write_price + completion * self.output) / 1e6


class Model(msgspec.Struct, frozen=True):
    base_url: str = ""
    model: str = ""
    api: Literal["chat", "completions"] = "chat"
    datasets: tuple[str, ...] | None = None
    stop_early: bool = False
    """On every dataset, and not only on those that say so."""
    release: bool = False
    """One of the paper's retired models, replayed from the authors' generations."""

    layout: Literal["turns", "single"] = "turns"
    system_prompt: str = ""
    temperature: Annotated[float, Meta(ge=0)] = 0.0
    max_tokens: Count = 4096
    token_cap: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    stop: tuple[str, ...] | None = None
    omit: tuple[str, ...] = ()
    extra_body: dict[str, Any] = {}

    api_key_env: str = ""
    extra_headers: dict[str, str] = {}
    header_env: dict[str, str] = {}
    concurrency: Annotated[int, Meta(ge=1, le=1000)] = 8
    requests_per_minute: Positive | None = None
    timeout: Positive = 600.0
    detect_truncation: bool = True
    prices: Prices | None = None

    def __repr__(self) -> str:
        # Tracebacks print arguments, and the URL or a header may hold a secret.
        return f"Model({self.model!r})"
