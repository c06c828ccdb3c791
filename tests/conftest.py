import importlib
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cot_ablation.ablation.settings import TABLE_2
from scripted_server import ScriptedServer
from studies import TempStudy

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_job_summary(monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.fixture(scope="session")
def _extensions_loaded():
    """pytester forgets the modules that a run imports, and compiled ones cannot be loaded twice."""
    own = ("cot_ablation.report", "cot_ablation.models.dispatch")
    for module in (*own, "genai_prices.data"):
        importlib.import_module(module)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("cot_ablation.models.endpoint._backoff", lambda state: 0)


@pytest.fixture
def server():
    server = ScriptedServer()
    yield server
    server.stop()


@pytest.fixture
def study(_extensions_loaded, pytester, server):
    return TempStudy(pytester, server.url)


def folder_named_by(variable, holding):
    folder = os.environ.get(variable)
    if not folder:
        pytest.skip(f"needs {holding}: set {variable} to a copy of it")
    assert Path(folder).is_dir(), f"{variable} is set, but {folder} is no folder"
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def release():
    return folder_named_by("COT_PAPER_RELEASE", "the paper's release")


@pytest.fixture(scope="session")
def outside():
    return folder_named_by("COT_OUTSIDE", "the folder of other people's prompts, replies and datasets")


@pytest.fixture
def show(study):
    """`cot-ablation show` for a prompt file with this content. Gives the exit code and the output."""

    def show(content, *arguments, name="own.txt", **dataset):
        study.write(f"prompts/{name}", content)
        study.configure(settings=list(TABLE_2), dataset={"prompts": name} | dataset)
        return study.command("show", "sums", *arguments)

    return show
