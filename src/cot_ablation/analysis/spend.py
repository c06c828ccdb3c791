"""What one item costs under a prompt."""

from typing import NamedTuple

from cot_ablation.core.results import Cell


class Spend(NamedTuple):
    prompt_tokens: float
    reply_tokens: float
    dollars: float | None


class Change(NamedTuple):
    share: float
    unit: str


def spend_per_item(cell: Cell) -> Spend | None:
    """None if the server counted no tokens."""
    origin, replies = cell.provenance, cell.replies
    if origin.tokens is None:
        return None
    prompt, reply = origin.tokens
    return Spend(prompt / replies, reply / replies, None if origin.cost is None else origin.cost / replies)


def change_in_spend(cell: Cell, baseline: Cell) -> Change | None:
    """In money where both have a price, since a reply's tokens cost more than a prompt's."""
    own, other = spend_per_item(cell), spend_per_item(baseline)
    if own is None or other is None:
        return None
    if own.dollars and other.dollars:
        return Change(own.dollars / other.dollars - 1, "cost")
    return Change((own.prompt_tokens + own.reply_tokens) / (other.prompt_tokens + other.reply_tokens) - 1, "tokens")
