"""What every pytest process does: parametrize the triples, replay them, and pass the results on."""

import pickle
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from cot_ablation.ablation.settings import BASELINES, CHAIN_OF_THOUGHT, CONTROLS, SETTINGS
from cot_ablation.analysis.pin_file import PinFile
from cot_ablation.analysis.pins import drift, pair
from cot_ablation.analysis.published import Published
from cot_ablation.core.errors import NotFetchedError, SkippedError, StudyError
from cot_ablation.core.results import Cell, Triple
from cot_ablation.running.replay import replay
from cot_ablation.study.layout import PINS
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study

CELL_PROPERTY = "cot_cell"


@dataclass(frozen=True)
class Options:
    record: bool
    afresh: bool
    budget: float | None
    plan: bool
    limit: int | None
    rounds: int | None
    scoring: str | None
    pin: bool
    report: Path | None


class Runner:
    """Tests get it as the fixture `runner`."""

    def __init__(self, study: Study, options: Options) -> None:
        self.study, self.options = study, options
        self.pins = PinFile(study.root / PINS)
        self._published = Published(study.root / "reporting/published.json")
        self._latest: Cell | None = None

    def __repr__(self) -> str:
        return "<runner>"

    def plan(self, triple: Triple) -> Plan:
        return self.study.plan(triple, self.options.limit, self.options.rounds)

    def score(self, triple: Triple) -> Cell:
        plan, original = self.plan(triple), None
        if triple.setting not in (*BASELINES, *CONTROLS):
            with suppress(StudyError):  # A folder of written prompts need not hold CoT's.
                original = self.plan(triple._replace(setting=CHAIN_OF_THOUGHT))
        return replay(plan, self.options.scoring, original)

    def replay(self, triple: Triple) -> Cell:
        """Score the triple for the report. The test fails here unless every item has a reply."""
        self._latest = self.score(triple)
        return self._latest

    def drift(self, cell: Cell) -> list[str]:
        """How the cell departs from the pins that it must match exactly."""
        pairing = None if self.options.pin else pair(cell, self.pins)
        return self._published.drift(cell) + (drift(pairing) if pairing else [])

    def ablate(self, dataset: str, setting: str, exemplar: int, seed: int) -> tuple[str, str]:
        """One of the dataset's rationales, and what this version's operators make of it, whatever is frozen."""
        return self.study.prompts[dataset].maker.sample(SETTINGS[setting], exemplar, seed)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "triple" in metafunc.fixturenames:
            metafunc.parametrize("triple", self.study.triples, ids=[triple.id for triple in self.study.triples])
        if "ablation" in metafunc.fixturenames:
            pairs = []
            for dataset, prompts in self.study.prompts.items():
                with suppress(NotFetchedError):
                    pairs += [(name, dataset) for name in self.study.settings(dataset) if prompts.is_ablation(name)]
            metafunc.parametrize("ablation", pairs, ids=map("-".join, pairs))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        self._latest = None
        try:
            return (yield)
        except StudyError as error:
            if "runner" not in getattr(item, "fixturenames", ()):
                raise
            if isinstance(error, SkippedError):
                raise pytest.skip.Exception(str(error)) from None
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "call" and self._latest:
            # On the item, properties reach --junitxml. The cell rides on this one report alone.
            item.user_properties += [
                ("n", self._latest.asked),
                ("scoring", self._latest.scoring),
                *self._latest.metrics.items(),
            ]
            report.user_properties.append((CELL_PROPERTY, pickle.dumps(self._latest)))
            self._latest = None
        return report
