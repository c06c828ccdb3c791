"""Compositional questions over a small table of well-known facts."""

import tomllib
from pathlib import Path

from cot_ablation.core.chance import Chance
from cot_ablation.core.problem import Problem


def two_hop(seed: int) -> list[Problem]:
    """Every question that the table supports, in a seeded order."""
    table = tomllib.loads(Path(__file__).with_name("facts.toml").read_text(encoding="utf-8"))
    problems = []
    for first_hop in table["first_hop"]:
        kind = table[first_hop["leads_to"]]
        for subject, bridge in first_hop["facts"].items():
            for relation, answer in kind["facts"][bridge].items():
                question = kind["questions"][relation].format(first_hop["phrase"].format(subject))
                names, answers = tuple(bridge.split("|")), tuple(answer.split("|"))
                if not any(_gives_away(question, name) for name in (*names, *answers)):
                    problems.append(Problem(question, answers, entities=(names,)))
    return Chance("two_hop", seed).shuffled(problems)


def _gives_away(question: str, name: str) -> bool:
    """A code in capitals, such as `TRY`, may be part of any word."""
    return name in question if name.isupper() else name.lower() in question.lower()
