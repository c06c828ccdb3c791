"""The manual's recipes for extending the engine, followed to the letter."""

import re

import pytest

from studies import CHECKOUT, TRIPLES, Output, engine_copy, toml


@pytest.fixture
def engine(tmp_path):
    """With every block of the recipes appended to the file that its first line names."""
    engine = engine_copy(tmp_path / "engine")
    manual = (CHECKOUT / "docs/architecture.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```python\n# src/cot_ablation/(\S+)\n(.*?)^```", manual)
    assert len(blocks) >= 2
    for relative, code in blocks:
        with (engine.package / relative).open("a", encoding="utf-8") as file:
            file.write(f"\n\n{code}")
    return engine


def test_a_new_setting_runs_and_is_compared(engine, study, server):
    study.configure(settings=["chain_of_thought", "no_last_step"])
    code, output = engine.pytest(study.root, "evals", "--cot-record")
    assert (code, "3 passed" in output) == (0, True), output
    assert sum("3 * 8 = 24 dollars on kites. The answer is 16." in call.prompt for call in server.calls) == 6
    assert len(study.out.find("comparisons", setting="no_last_step", metric="answer_accuracy")) == 1
    assert "| Without the last step | 100.0 |" in study.out.markdown


def test_a_new_setting_leaves_the_paper_and_the_bundled_study_alone(engine, release, tmp_path):
    engine.command(tmp_path, "init", "new")
    assert engine.command(tmp_path / "new", "fetch", "--from", release)[0] == 0
    code, output = engine.pytest(tmp_path / "new", TRIPLES, "-k", "two_hop or bamboogle")
    assert (code, "41 passed" in output) == (0, True), output


def test_a_new_kind_of_answer_is_scored_under_every_setting(engine, study, server):
    study.write("fixtures/trains.csv", "question,answer\nCrate 1 leaves when?,14:05\nCrate 2 leaves when?,9:30\n")
    study.write("fixtures/datasets.toml", toml({"trains": {"task": "time_of_day", "path": "trains.csv"}}))
    server.script = lambda call: "It is loaded at 9:30, so it leaves at 14:05."
    code, output = engine.pytest(study.root, TRIPLES, "--cot-record")
    assert code == 0, output
    assert [cell["metrics"] for cell in Output(study.out.folder).results["cells"]] == [{"answer_accuracy": 0.5}] * 11
