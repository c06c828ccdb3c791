"""The list prices of genai-prices. It is slow to import, so only recording and planning call this."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from cot_ablation.models.config import Model, Prices

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider


class Tariff(NamedTuple):
    prices: Prices
    listed_as: str | None
    """The entry of genai-prices that they come from. None if the study sets them."""


def tariff_of(model: Model, longest_prompt: int) -> Tariff | None:
    """Where a price depends on the hour or on the prompt's tokens, the highest that can apply within a day."""
    if model.prices:
        return Tariff(model.prices, None)
    found = _look_up(model)
    if found is None:
        return None
    from genai_prices.types import calc_unit_price

    provider, entry = found
    now = datetime.now(UTC)
    by_hour = [entry.get_prices(now + timedelta(hours=hour)) for hour in range(24)]

    def highest(*units: str) -> float | None:
        listed = [price for prices in by_hour for unit in units if (price := getattr(prices, unit)) is not None]
        return max((float(calc_unit_price(price, 1, longest_prompt, 1)) for price in listed), default=None)

    per_input, per_output = highest("input_mtok"), highest("output_mtok", "output_reasoning_mtok")
    if per_input is None or per_output is None or highest("requests_kcount"):
        return None  # It is not priced by tokens alone.
    prices = Prices(per_input, per_output, highest("cache_read_mtok"), highest("cache_write_mtok"))
    return Tariff(prices, f"{provider.id}/{entry.id}")


def _look_up(model: Model) -> "tuple[Provider, ModelInfo] | None":
    from genai_prices.data_snapshot import get_snapshot

    snapshot, url = get_snapshot(), urlsplit(model.base_url)
    try:
        provider = snapshot.find_provider(None, None, f"{url.scheme}://{url.hostname}{url.path}")
    except LookupError:
        provider = None  # A gateway, most likely: the model's name then picks its maker.
    try:
        return snapshot.find_provider_model(model.model, provider, None, None)
    except LookupError:
        return None
