"""The pytest plugin. A study's `conftest.py` loads it; there is no entry point."""

import argparse
import gc
import math
import os
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import pytest

from cot_ablation.core.errors import StudyError
from cot_ablation.plugin.worker import Options, Runner
from cot_ablation.study.layout import find_study
from cot_ablation.study.study import Study
from cot_ablation.upgrade.steps import check_up_to_date

_RUNNER = pytest.StashKey[Runner]()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number of at least 1")
    return int(text)


def _dollars(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError("expected an amount such as 2.50")


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("cot-ablation").addoption
    add("--cot-record", action="store_true", help="request the replies that are missing; nothing else connects")
    add("--cot-afresh", action="store_true", help="with --cot-record: record anew, and replace cassettes when done")
    add("--cot-budget", type=_dollars, metavar="DOLLARS", help="with --cot-record: never spend more than this")
    add("--cot-plan", action="store_true", help="show the requests still to make and their cost, and run nothing")
    add("--cot-limit", type=_positive, metavar="N", help="use only the first N items of each dataset")
    add("--cot-rounds", type=_positive, metavar="N", help="use only the first N rounds, as of an unfinished run")
    add("--cot-scoring", choices=["paper", "robust"], help="default: robust, but paper for the paper's models")
    add("--cot-pin", action="store_true", help="store the current per-item scores in reporting/pins.json")
    add("--cot-report", type=Path, metavar="DIR", help="where the report goes (default: reporting/out)")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    """Workers only replay, which is bound by CPU, so more of them than cores is pure start-up cost."""
    asked = getattr(config.option, "numprocesses", None)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if asked and config.option.cot_plan:
        config.option.numprocesses = 0
    elif isinstance(asked, int) and asked > cores and not config.option.maxprocesses:
        config.option.maxprocesses = cores
    return (yield)


def pytest_configure(config: pytest.Config) -> None:
    options = Options(**{name: config.getoption(f"cot_{name}") for name in Options.__annotations__})
    if options.afresh and (options.limit or options.rounds or not (options.record or options.plan)):
        raise pytest.UsageError(
            "--cot-afresh needs --cot-record, and no --cot-limit or --cot-rounds: it replaces whole cassettes"
        )
    if options.budget is not None and not options.record:
        raise pytest.UsageError("--cot-budget needs --cot-record")
    gc.set_threshold(50_000)  # Items and scores hold no cycles, so frequent collections would find nothing.
    try:
        root = find_study(_places_to_look(config))
        study = Study(root, recording=options.record or options.plan)
        if not hasattr(config, "workerinput"):
            check_up_to_date(study)
        runner = Runner(study, options)
    except StudyError as error:
        raise pytest.UsageError(str(error)) from None
    config.stash[_RUNNER] = runner
    config.pluginmanager.register(runner, "cot-runner")
    if not hasattr(config, "workerinput") and not config.option.collectonly:
        from cot_ablation.plugin.controller import Controller

        config.pluginmanager.register(Controller(config, runner), "cot-controller")


def _places_to_look(config: pytest.Config) -> list[Path]:
    """Before it knows our options, pytest takes the value of one for a test path, and loads the conftest.py there."""
    here = config.invocation_params.dir
    tests = [(here / argument.partition("::")[0]).resolve() for argument in config.args]
    files = (getattr(plugin, "__file__", None) for _, plugin in config.pluginmanager.list_name_plugin())
    folders = [Path(file).parent for file in files if file and Path(file).name == "conftest.py"][::-1]
    above = [folder for folder in folders if any(path.is_relative_to(folder.resolve()) for path in tests)]
    below = [folder for folder in folders if any(folder.resolve().is_relative_to(path) for path in tests)]
    return [*above, *below, here]


@pytest.fixture(scope="session")
def runner(pytestconfig: pytest.Config) -> Runner:
    """Replays the study's triples and holds its pins."""
    return pytestconfig.stash[_RUNNER]
