"""What requests cost: an estimate and a bound before they are made, and a ceiling on their sum."""

import asyncio
import math

from cot_ablation.models.config import Prices
from cot_ablation.models.request import Request

CHARACTERS_PER_TOKEN = 3.5
# What a chat template may add: markers around each turn, and a system prompt of its own.
_TOKENS_PER_TURN = 8
_TEMPLATE_TOKENS = 128


def estimated_prompt_tokens(request: Request) -> int:
    return round(request.length / CHARACTERS_PER_TOKEN)


def most_prompt_tokens(request: Request) -> int:
    """No token is shorter than a byte."""
    turns = len(request.prefix.body.get("messages", ()))
    return request.prefix.size + len(request.text.encode()) + turns * _TOKENS_PER_TURN + _TEMPLATE_TOKENS


def most_cost(request: Request, prices: Prices) -> float:
    """Of one attempt. Infinite if nothing caps a reply that is paid for."""
    prompt = most_prompt_tokens(request) * max(prices.input, prices.cached_input or 0, prices.cache_write or 0)
    reply = request.prefix.most_reply_tokens * prices.output if prices.output else 0
    return (prompt + reply) / 1e6


class BudgetReachedError(Exception):
    """The next attempt could cost more than is left."""


class Budget:
    """A ceiling in dollars. Each attempt reserves the most that it can cost before it is sent."""

    def __init__(self, cap: float | None) -> None:
        self.cap = cap
        self.spent = 0.0
        self._unconfirmed = 0.0
        self._reservations: list[float] = []
        self._released = asyncio.Event()

    async def reserve(self, most: float) -> None:
        """Waits for attempts in flight, which mostly cost less than they reserved."""
        if self.cap is None:
            return
        while math.fsum([self.spent, most, *self._reservations]) > self.cap:
            if not self._reservations:
                raise BudgetReachedError
            self._released.clear()
            await self._released.wait()
        self._reservations.append(most)

    def settle(self, most: float, cost: float | None) -> None:
        """An attempt whose cost is unknown, as after a time-out, counts as the most that it can have cost."""
        self.spent += cost or 0
        if self.cap is None:
            return
        if cost is None:
            self.spent += most
            self._unconfirmed += most
        self._reservations.remove(most)
        self._released.set()

    def explain_stop(self, most: float) -> str:
        spent = f"${self.spent:.4f} spent"
        if self._unconfirmed:
            spent += f", counting ${self._unconfirmed:.4f} for requests that timed out, failed or gave no usage"
        return (
            f"the budget of ${self.cap:g} is reached ({spent}): "
            f"the next request could cost ${most:.4f}, if its reply ran to `max_tokens`"
        )
