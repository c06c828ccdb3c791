"""Seeded multi-step word problems, with gold steps by construction."""

import tomllib
from functools import cache
from itertools import combinations
from pathlib import Path

from cot_ablation.core.chance import Chance
from cot_ablation.core.errors import StudyError
from cot_ablation.core.problem import Problem

MAX_DEPTH = 5
_STEPS_TAKEN = {"gain": 1, "loss": 1, "other_loss": 1, "packs": 2, "share": 1}
_TRIES = 2000


@cache
def scenarios() -> list[dict[str, str]]:
    document = tomllib.loads(Path(__file__).with_name("scenarios.toml").read_text(encoding="utf-8"))
    return list(document["scenario"])


@cache
def _plots(depth: int) -> list[tuple[str, ...]]:
    every = (plot for size in range(1, MAX_DEPTH) for plot in combinations(_STEPS_TAKEN, size))
    return [plot for plot in every if sum(_STEPS_TAKEN[event] for event in plot) == depth]


def word_problems(size: int, seed: int, depths: tuple[int, int], largest: int) -> list[Problem]:
    """Distinct problems whose stated numbers are at most `largest`. A larger set extends a smaller one."""
    chance = Chance("word_problems", seed)
    order = chance.shuffled(scenarios())
    found: dict[str, Problem] = {}
    while len(found) < size:
        scenario, depth = order[len(found) % len(order)], chance.between(*depths)
        for attempt in range(_TRIES):
            if attempt % 50 == 0:
                plot = chance.choice(_plots(depth))
            problem = _tell(scenario, plot, largest, chance)
            if problem and problem.question not in found:
                found[problem.question] = problem
                break
        else:
            raise StudyError(f"only {len(found)} distinct problems fit; raise `largest` or widen `depth`")
    return list(found.values())


def _tell(scenario: dict[str, str], plot: tuple[str, ...], largest: int, chance: Chance) -> Problem | None:
    """None where the numbers drawn give a negative count, a remainder or a repeated result."""
    total = chance.between(largest // 3 + 1, largest)
    sentences, sums = [scenario["start"].format(total)], []
    for event in sorted(chance.shuffled(plot), key=lambda event: event == "share"):
        small = min(largest, max(9, largest // 10))
        numbers = [chance.between(2, small if event in ("packs", "share") else largest)]
        change = numbers[0]
        if event == "packs":
            numbers.append(chance.between(2, small))
            change *= numbers[1]
            sums.append((numbers[0], "*", numbers[1], change))
        symbol = {"gain": "+", "packs": "+", "share": "/"}.get(event, "-")
        result = {"+": total + change, "-": total - change, "/": total // change}[symbol]
        if result < 2 or (symbol == "/" and total % change):
            return None
        sums.append((total, symbol, change, result))
        sentences.append(scenario[event].format(*numbers))
        total = result
    if len({result for *_, result in sums}) < len(sums):
        return None
    question = " ".join([*sentences, scenario["ask_share" if "share" in plot else "ask"]])
    steps = "\n".join(f"{a} {symbol} {b} = <<{a}{symbol}{b}={result}>>{result}" for a, symbol, b, result in sums)
    return Problem(question, (str(total),), steps)
