"""Joining the last letters of a few words. The letters are the gold intermediate objects."""

import tomllib
from pathlib import Path

from cot_ablation.core.chance import Chance
from cot_ablation.core.problem import Problem

_FEWEST_WORDS, _MOST_WORDS = 3, 4


def last_letters(size: int, seed: int) -> list[Problem]:
    """Distinct problems. A larger set extends a smaller one."""
    vocabulary = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))["words"].split()
    chance = Chance("last_letters", seed)
    found: dict[str, Problem] = {}
    while len(found) < size:
        words = [chance.choice(vocabulary) for _ in range(chance.between(_FEWEST_WORDS, _MOST_WORDS))]
        letters = [word[-1] for word in words]
        # With a letter twice, one mention would count for both.
        if len(set(letters)) == len(letters):
            question = f'Take the last letter of each word in "{" ".join(words)}" and join the letters.'
            found[question] = Problem(question, ("".join(letters),), entities=tuple((letter,) for letter in letters))
    return list(found.values())
