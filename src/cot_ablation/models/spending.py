"""What requests cost, estimated before a run and counted during it."""

from cot_ablation.models.config import Prices
from cot_ablation.models.reply import Reply, Usage
from cot_ablation.models.request import Request

CHARACTERS_PER_TOKEN = 3.5


def estimated_tokens(characters: int) -> int:
    return round(characters / CHARACTERS_PER_TOKEN)


def prompt_tokens(request: Request) -> int:
    return estimated_tokens(request.prefix.length + len(request.text))


class Budget:
    """A cap in dollars. A request in flight counts as the dearest one so far."""

    def __init__(self, cap: float | None) -> None:
        self.cap = cap
        self.spent = 0.0
        self.in_flight = 0
        self._dearest = 0.0

    def allows(self, request: Request, prices: Prices | None) -> bool:
        if self.cap is None or prices is None:
            return True
        each = max(self._dearest, prices.cost(prompt_tokens(request), 0))
        return self.spent + each * (self.in_flight + 1) <= self.cap

    def charge(self, request: Request, reply: Reply, prices: Prices | None) -> None:
        if prices:
            usage = reply.usage or Usage(prompt_tokens(request), estimated_tokens(len(reply.text + reply.thinking)))
            cost = prices.cost(usage.prompt, usage.completion, usage.cached)
            self.spent += cost
            self._dearest = max(self._dearest, cost)
