"""The item lists that 0.1.0 drew and did not store.

A cassette has their questions, but not their gold answers, nor the order on which pins depended. So this module
draws them as 0.1.0 did. It shares nothing with today's generators, and must never change with them.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec

from cot_ablation.core.chance import Chance
from cot_ablation.core.problem import Problem
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.load import read_problems
from cot_ablation.datasets.tables import Row
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.scoring.tasks import TASKS
from cot_ablation.study.configuration import require_fetched
from cot_ablation.study.items import FrozenItem, as_frozen, write_frozen_items
from cot_ablation.study.study import Study

_EVENTS = {"gain": ("+", 1), "loss": ("-", 1), "other_loss": ("-", 1), "packs": ("+", 2), "share": ("/", 1)}
"""Each with its operator, and the number of equations that it takes."""


def released_problems(root: Path, dataset: Dataset) -> list[Problem]:
    """In the order in which they were scored, repeated questions included."""
    if dataset.generator == "word_problems":
        return _word_problems(dataset)
    if dataset.generator:
        every = msgspec.convert(_data()["two_hop"], list[Problem])
        return Chance("two_hop", dataset.seed).shuffled(every)[: dataset.sample]
    rows, places = _sample(root, dataset)
    return [rows[place] for place in sorted(places)]


def recorded_datasets(study: Study) -> list[str]:
    recorded = {
        triple.dataset for triple in study.triples if study.is_live(triple) and study.cassette(triple).parent.exists()
    }
    return [name for name in study.datasets if name in recorded]


def unfrozen_datasets(study: Study) -> list[str]:
    """Those whose items are drawn and recorded, and stored nowhere."""
    drawn = (name for name in recorded_datasets(study) if study.datasets[name].generator or study.datasets[name].sample)
    return [name for name in drawn if not study.frozen_items_path(name).exists()]


def asked_questions(study: Study, name: str) -> set[str]:
    asked = set()
    for triple in study.triples:
        if triple.dataset == name:
            for _, text in CassetteFile(study.cassette(triple)).interactions:
                # Laid out as one text, a question stands between its labels.
                asked |= {text, text.partition(" ")[2].rpartition("\n")[0]}
    return asked


def was_drawn_by_release(study: Study, name: str) -> bool:
    """Whether the cassettes answer more of the list that 0.1.0 drew than of today's."""
    asked = asked_questions(study, name)
    then = {problem.question for problem in released_problems(study.root, study.datasets[name])}
    now = {problem.question for problem in study.items(name).problems}
    return len(then & asked) > len(now & asked)


def freeze_released_items(study: Study, name: str) -> Path:
    dataset, path = study.datasets[name], study.frozen_items_path(name)
    if dataset.generator:
        write_frozen_items(path, map(as_frozen, released_problems(study.root, dataset)))
    else:
        rows, places = _sample(study.root, dataset)
        write_frozen_items(path, [FrozenItem(rows[place].question) for place in places])
    return path


def _sample(root: Path, dataset: Dataset) -> tuple[list[Problem], list[int]]:
    require_fetched(root, dataset.path)
    rows = read_problems(dataset, root / "fixtures", _released_problem)
    return rows, Chance("sample", dataset.seed).shuffled(range(len(rows)))[: dataset.sample]


def _released_problem(row: Row, dataset: Dataset) -> Problem:
    """With the gold that old pins were hashed with: no aliases, eight decimals, and true and false as written."""
    stated = row.fields.get("answer")
    listed = stated if isinstance(stated, list) else [stated]
    rounded = [round(answer, 8) if isinstance(answer, float) else answer for answer in listed]
    row.fields |= {"answer": rounded if isinstance(stated, list) else rounded[0], "aliases": None}
    problem = TASKS[dataset.task].from_row(row, dataset)
    written = str(listed[0]).strip()
    is_truth_value = dataset.task == "qa" and len(listed) == 1 and written.lower() in ("true", "false")
    return replace(problem, answers=(written,)) if is_truth_value else problem


@cache
def _data() -> dict[str, Any]:
    return dict(json.loads(Path(__file__).with_name("version_1_items.json").read_bytes()))


def _word_problems(dataset: Dataset) -> list[Problem]:
    chance = Chance("word_problems", dataset.seed)
    scenarios = chance.shuffled(_data()["scenarios"])
    found: dict[str, Problem] = {}
    for number in range(dataset.sample or 100):
        attempts = _attempts(
            scenarios[number % len(scenarios)], chance.between(*dataset.depth), dataset.largest, chance
        )
        problem = next((problem for problem in attempts if problem and problem.question not in found), None)
        if problem is None:
            break
        found[problem.question] = problem
    return list(found.values())


def _attempts(scenario: dict[str, str], depth: int, largest: int, chance: Chance) -> Iterator[Problem | None]:
    every = (plot for size in range(1, 5) for plot in combinations(_EVENTS, size))
    plots = [plot for plot in every if sum(_EVENTS[event][1] for event in plot) == depth]
    for _ in range(40):
        plot = chance.choice(plots)
        yield from (_story(scenario, plot, largest, chance) for _ in range(50))


def _story(scenario: dict[str, str], plot: tuple[str, ...], largest: int, chance: Chance) -> Problem | None:
    few = min(largest, max(9, largest // 10))
    total = chance.between(largest // 3 + 1, largest)
    sentences, equations = [scenario["start"].format(total)], []
    for event in sorted(chance.shuffled(plot), key="share".__eq__):
        symbol, size = _EVENTS[event]
        numbers = [chance.between(2, few if event in ("packs", "share") else largest) for _ in range(size)]
        change = numbers[0]
        if event == "packs":
            change *= numbers[1]
            equations.append((numbers[0], "*", numbers[1], change))
        after = {"+": total + change, "-": total - change, "/": total / change}[symbol]
        if after < 2 or after % 1:
            return None
        equations.append((total, symbol, change, int(after)))
        sentences.append(scenario[event].format(*numbers))
        total = int(after)
    if len({equation[-1] for equation in equations}) < len(equations):
        return None
    sentences.append(scenario["ask_share" if "share" in plot else "ask"])
    steps = ["{0} {1} {2} = <<{0}{1}{2}={3}>>{3}".format(*equation) for equation in equations]
    return Problem(" ".join(sentences), (str(total),), "\n".join(steps))
