"""The manual's commands run, and what it shows is current."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import unquote

import pytest

from cot_ablation.ablation.settings import TABLE_2
from cot_ablation.datasets.config import Dataset
from cot_ablation.models.config import Model
from cot_ablation.study.study import Study
from studies import CHECKOUT, Output, command, crates, files_under, finished

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (CHECKOUT / "docs").glob("*.md"))]
SET_UP = re.compile(r"python3 -m venv \.venv && \.venv/bin/pip install [^&]*&& \.venv/bin/")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (CHECKOUT / page).read_text(encoding="utf-8"))


@pytest.mark.skipif(os.name != "posix", reason="the commands are for a POSIX shell")
@pytest.mark.parametrize(
    "script", [pytest.param(block, id=page) for page in PAGES for block in blocks(page, "sh") if "tox" not in block]
)
def test_shell_commands(script, server, tmp_path, request):
    """Installing is left to `tox -e install`, and tox itself to CI."""
    command(tmp_path, "init", ".")
    (tmp_path / "prompt.txt").write_text(blocks("docs/prompts.md", "text")[0])
    (tmp_path / "questions.csv").write_text(crates(6))
    script = SET_UP.sub("", script).replace("http://127.0.0.1:8080/v1", server.url)
    if "cot-ablation fetch" in script:
        script = script.replace("fetch", f"fetch --from '{request.getfixturevalue('release')}'")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_ci_runs_the_readmes_test_command():
    [line] = [block.partition("   #")[0] for block in blocks("README.md", "sh") if "tox" in block]
    assert line in (CHECKOUT / ".ci/run").read_text()


def test_the_readme_shows_what_its_first_command_prints(tmp_path):
    command(tmp_path, "init", ".")
    assert blocks("README.md", "text")[0] in finished(tmp_path, "evals", "-k", "invalid")[1]


@pytest.mark.parametrize("path", [".github/workflows/ci.yml", "src/cot_ablation/cli/scaffolding/workflow.yml"])
def test_the_workflows_need_neither_node_20_nor_a_sudo_that_keeps_the_environment(path):
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6}
    text = (CHECKOUT / path).read_text(encoding="utf-8")
    actions = re.findall(r"uses: actions/([\w-]+)@v(\d+)", text)
    assert actions
    assert [name for name, version in actions if int(version) < first_on_node_24[name]] == []
    assert all("--preserve-env=GITHUB_STEP_SUMMARY" in line for line in text.splitlines() if "sudo" in line)


def test_the_worked_examples_are_the_real_prompts():
    study = Study(CHECKOUT)
    real = {
        "".join(
            f"{study.prompts[name].generate(setting, 0).prompt.demonstrations[n].answer}\n"
            for name, n in (("word_problems", 3), ("two_hop", 1))
        )
        for setting in TABLE_2
    }
    assert set(blocks("docs/settings.md", "text")) == real


def test_the_example_exemplars_and_provider_entries_load(study):
    [providers] = blocks("docs/recording.md", "toml")
    study.write("fixtures/models.toml", providers)
    assert Study(study.root).models.keys() == tomllib.loads(providers).keys()
    for task, text in zip(("arithmetic", "qa"), blocks("docs/prompts.md", "text"), strict=True):
        study.write("prompts/own.txt", text)
        study.configure(settings=None, dataset={"task": task, "prompts": "own.txt"})
        assert study.command("show", "sums")[0] == 0


@pytest.mark.parametrize(("page", "table"), [("docs/recording.md", Model), ("docs/datasets.md", Dataset)])
def test_every_key_is_documented(page, table):
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    assert [key for key in table.__struct_fields__ if f"`{key}`" not in text] == []


def test_the_bundled_study_is_small_and_its_invalid_reasoning_is_not_copied():
    stored = [files_under(CHECKOUT / name) for name in ("prompts/frozen", "fixtures/frozen")]
    stored += map(files_under, CHECKOUT.glob("cassettes/Smol*"))
    assert sum(len(content) for files in stored for content in files.values()) < 8_000_000
    cells = Output(CHECKOUT / "docs/example").find("cells", setting="invalid_reasoning")
    assert [cell["traits"]["copying"] < 0.05 for cell in cells] == [True] * 6


def test_the_report_of_the_bundled_study_is_under_1500_words():
    assert len((CHECKOUT / "docs/example/report.md").read_text(encoding="utf-8").split()) < 1500


@pytest.mark.parametrize("page", [*PAGES, "docs/example/report.md"])
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```", "", (CHECKOUT / page).read_text(encoding="utf-8"))
    targets = [link.partition("#")[0] for link in re.findall(r"\]\(([^)]+)\)", text) if "://" not in link]
    assert [target for target in targets if not ((CHECKOUT / page).parent / unquote(target)).exists()] == []
