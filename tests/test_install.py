"""From `pip install` to a user's own report, outside the checkout: `tox -e install`."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from studies import CHECKOUT, Output, crates, files_under, toml

pytestmark = pytest.mark.install

PROMPT = """Q: A pond has 9 frogs. Then 4 more frogs hop in. How many frogs are in the pond?
A: The pond has 9 frogs. Then 4 more hop in. So there are 9 + 4 = 13 frogs. The answer is 13.
"""


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(folder, sys.executable, "-m", "pip", "wheel", "--no-deps", "-q", CHECKOUT)
    [built] = folder.glob("*.whl")
    names = zipfile.ZipFile(built).namelist()
    assert all(name.startswith("cot_ablation") for name in names)
    assert not [name for name in names if any(part in name for part in ("/paper/", "davinci", "/out/", ".work"))]
    return built


def git_url(folder):
    """A repository of the working tree, so that uncommitted changes are tested too."""
    repository = folder / "repository"
    for name in run(CHECKOUT, "git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (CHECKOUT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(CHECKOUT / name, repository / name)
    for arguments in ("init", "add --all", "-c user.name=test -c user.email=test@example.invalid commit -m test"):
        run(repository, "git", *arguments.split())
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_install_init_record_and_replay(source, server, tmp_path):
    run(tmp_path, sys.executable, "-m", "venv", "venv")
    scripts, study = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin"), tmp_path / "study"
    run(tmp_path, scripts / "pip", "install", "-q", source(tmp_path))
    [package] = (tmp_path / "venv").rglob("site-packages/cot_ablation")
    installed = files_under(package)

    run(tmp_path, scripts / "cot-ablation", "init", "study")
    assert "87 passed" in run(study, scripts / "pytest", "evals", "-n", "16")

    (study / "fixtures/sums.csv").write_text(crates(5))
    (study / "prompts/frogs.txt").write_text(PROMPT)
    additions = {
        "datasets": {"sums": {"task": "arithmetic", "path": "sums.csv", "prompts": "frogs.txt"}},
        "models": {"mine": {"base_url": server.url, "datasets": ["sums"]}},
    }
    for name, tables in additions.items():
        with (study / f"fixtures/{name}.toml").open("a") as file:
            file.write(toml(tables))
    run(study, scripts / "pytest", "evals", "-k", "mine", "--cot-record", "--cot-report", "recorded")
    calls = len(server.calls)
    run(study, scripts / "pytest", "evals", "-k", "mine")

    assert (calls, len(server.calls)) == (50, 50)
    assert Output(study / "reporting/out").results == json.loads((study / "recorded/results.json").read_bytes())
    assert len(Output(study / "recorded").results["cells"]) == 10
    assert {
        name: data for name, data in files_under(package).items() if "__pycache__" not in name
    }.items() <= installed.items()
