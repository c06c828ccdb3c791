"""A study that the first release wrote, recorded and pinned, under this one."""

import io
import json
import re
import shutil
import subprocess
import tarfile
import tomllib
import zlib
from pathlib import Path

import pytest

from scripted_server import ScriptedServer, right_reply
from studies import CHECKOUT, TRIPLES, Engine, Output, command, crates, engine_copy, files_under, finished, toml

FIRST_RELEASE = "7d17dca"
OWN_TEST = '\n\ndef test_mine():\n    assert repr(st.booleans()) == "booleans()"\n'


def uneven(call):
    """Right or wrong by the whole prompt, so that a prompt or an item out of place changes the scores."""
    numbers = re.findall(r"\d+", call.prompt[-150:]) or [0]
    return right_reply(call.item) if zlib.crc32(call.prompt.encode()) % 4 else f"The answer is {numbers[-1]}."


@pytest.fixture(scope="module")
def own_server():
    server = ScriptedServer()
    server.script = uneven
    yield server
    server.stop()


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the git history, which holds the first release")
    folder = tmp_path_factory.mktemp("first_release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return Engine(folder)


@pytest.fixture(scope="module")
def original(first_release, own_server, tmp_path_factory):
    """The bundled study, and beside it samples, draws, every layout, stale replies and edited files."""
    root = tmp_path_factory.mktemp("original")
    assert first_release.command(root, "init", ".")[0] == 0
    exemplars = "Be exact.\n\nAlways.\n\n" + (root / "prompts/arithmetic.txt").read_text()
    (root / "fixtures/sums.csv").write_text(crates(90))
    three = ["standard", "chain_of_thought", "invalid_reasoning"]
    datasets = {
        "sums": {"path": "sums.csv", "sample": 30, "seed": 4, "prompts": "own.txt", "draws": 3},
        "fresh": {"generator": "word_problems", "sample": 12, "seed": 9, "largest": 80, "settings": three},
        "hops": {"task": "qa", "generator": "two_hop", "sample": 5, "seed": 3, "settings": three},
    }
    (root / "prompts/by_hand").mkdir()
    (root / "prompts/by_hand/standard.txt").write_text("Be brief.\n\nQ: What is 1 + 1?\nA: The answer is 2.\n")
    datasets["by_hand"] = {"path": "sums.csv", "sample": 4, "prompts": "by_hand", "settings": ["zero_shot"]}
    datasets["sums"]["settings"] = [*three, "no_relevance_both", "zero_shot"]
    model = {"base_url": own_server.url, "datasets": list(datasets), "concurrency": 16}
    models = {"mine_turns": model, "mine_text": model | {"api": "completions", "system_prompt": "Hello."}}
    with (root / "fixtures/datasets.toml").open("a") as file:
        file.write(toml({name: {"task": "arithmetic"} | table for name, table in datasets.items()}))
    with (root / "fixtures/models.toml").open("a") as file:
        file.write(toml(models))
    for text in (exemplars.replace("Noor starts with 40 dollars.", "Noor owns 40 dollars."), exemplars):
        (root / "prompts/own.txt").write_text(text)
        code, output = first_release.pytest(root, TRIPLES, "--cot-record", "--cot-pin", "--cot-report", "before")
        assert code == 0, output
    template = root / "reporting/templates/report.md.j2"
    template.write_text("Our banner\n" + template.read_text())
    with (root / "evals/test_operators.py").open("a") as file:
        file.write(OWN_TEST)
    return root


@pytest.fixture
def released(original, own_server, tmp_path):
    own_server.script = uneven
    own_server.calls.clear()
    return Path(shutil.copytree(original, tmp_path / "study"))


def replies_and_scores(folder):
    fields = ("model", "dataset", "setting", "draw", "index", "question", "reply")
    return {tuple(sample[name] for name in fields): sample["scores"] for sample in Output(folder).samples}


def test_every_way_in_names_the_upgrade_and_makes_no_request(released, own_server):
    before = files_under(released / "cassettes")
    outputs = [finished(released, "evals", *options) for options in ([], ["--cot-record"], ["-n", "2"])]
    outputs += [command(released, *line) for line in (["prune", "--delete"], ["regenerate", "sums", "--yes"])]
    assert [(code != 0, "cot-ablation upgrade" in text, "Traceback" in text) for code, text in outputs] == [
        (True, True, False)
    ] * 5
    assert (own_server.calls, files_under(released / "cassettes")) == ([], before)


def test_it_replays_the_same_even_once_operators_and_generators_have_changed(released, own_server, tmp_path):
    engine = engine_copy(tmp_path / "engine")
    engine.edit("ablation/generate.py", "Chance(seed,", 'Chance("another", seed,')
    engine.edit("datasets/word_problems.py", 'Chance("word_problems",', 'Chance("another",')
    engine.edit("datasets/scenarios.toml", "How many", "Just how many")
    engine.edit("datasets/two_hop.py", 'Chance("two_hop",', 'Chance("another",')
    cassettes = files_under(released / "cassettes")

    code, output = engine.command(released, "upgrade")
    assert (code, "keyed 60 pins" in output) == (0, True), output
    code, output = engine.pytest(released, "evals", "--cot-record")

    assert (code, own_server.calls) == (0, []), output
    before, now = (replies_and_scores(released / folder) for folder in ("before", "reporting/out"))
    assert now.keys() == before.keys()
    # Version 2 of the scoring gives "Bonn, Germany" full marks. The run must name that as the cause.
    rescored = [key for key in before if now[key] != before[key]]
    assert [now[key] for key in rescored] == [before[key] | {"answer_f1": 1.0} for key in rescored]
    assert [bool(re.search(r"is: \w+, \w+\.$", reply)) for *_, reply in rescored] == [True] * 12
    assert "the pinned recording, under a new version of the scoring" in output
    assert files_under(released / "cassettes") == cassettes
    assert Output(released / "reporting/out").markdown.startswith("Our banner\n")
    assert "test_operators_own.py ." in output
    assert [path.name for path in (released / "reporting/templates").glob("*.j2")] == ["report.md.j2"]

    engine.command(tmp_path, "init", "bundled")
    code, output = engine.pytest(tmp_path / "bundled", TRIPLES)
    assert (code, "exactly as pinned: all 66 cells" in output) == (0, True), output


@pytest.mark.parametrize("edited", [["report"], ["summary"], ["report", "summary", "prompts", "flips"]])
def test_edited_templates_still_make_a_whole_report(released, edited):
    folder = released / "reporting/templates"
    if "report" not in edited:
        (folder / "report.md.j2").unlink()
    for name in edited:
        template = folder / f"{name}.md.j2"
        template.write_text(f"Our {name}\n" + template.read_text())
    command(released, "upgrade")
    code, output = finished(released, TRIPLES, "-k", "mine_turns")
    assert code == 0, output
    out = Output(released / "reporting/out")
    pages = "".join(page.read_text(encoding="utf-8") for page in out.folder.rglob("*.md"))
    assert [name for name in edited if f"Our {name}" not in pages] == []
    assert out.markdown.count("(differences.svg)") == 1
    assert ("(depth.svg)" in out.markdown, (out.folder / "depth.svg").exists()) == ("report" in edited,) * 2
    assert ("[details]" in out.markdown) == ("report" not in edited)


def test_a_model_that_is_added_after_the_upgrade_gets_the_controls(released, own_server):
    assert "two_hop was recorded without the controls" in command(released, "upgrade")[1]
    with (released / "fixtures/models.toml").open("a") as file:
        file.write(toml({"new": {"base_url": own_server.url, "datasets": ["two_hop"], "concurrency": 16}}))
    code, output = finished(released, TRIPLES, "--cot-record", "-k", "two_hop and (zero_shot or reordered)")
    assert (code, "2 passed" in output) == (0, True), output


def test_its_gate_still_bites(released, own_server):
    command(released, "upgrade")
    cassette = released / "cassettes/mine_turns/sums/invalid_reasoning.json"
    cassette.write_text(cassette.read_text().replace("pears. The answer is ", "pears. The answer is 9"))
    code, output = finished(released, TRIPLES, "-k", "mine_turns")
    assert (code, "1 failed" in output, "differs from its pin" in output) == (1, True, True), output

    own_server.script = lambda call: "The answer is 0."
    code, output = finished(released, TRIPLES, "-k", "chain_of_thought-sums-mine_text", "--cot-record", "--cot-afresh")
    assert (code, "REGRESSION chain_of_thought-sums-mine_text" in output) == (1, True), output


def test_a_worse_recording_from_before_the_upgrade_is_still_a_regression(released, first_release, own_server):
    own_server.script = lambda call: "The answer is 0."
    selection = [TRIPLES, "-k", "chain_of_thought-sums-mine_text"]
    first_release.pytest(released, *selection, "--cot-record", "--cot-afresh")
    command(released, "upgrade")
    assert "REGRESSION" in finished(released, *selection)[1]


def test_exemplars_that_were_changed_and_not_recorded_still_count_as_changed(released):
    own = released / "prompts/own.txt"
    own.write_text(own.read_text().replace("The wall has", "This wall has"))
    command(released, "upgrade")
    code, output = finished(released, TRIPLES, "-k", "invalid_reasoning-sums")
    assert (code, "exemplar 3 has changed" in output) == (1, True), output


def test_a_sample_is_recovered_even_without_pins_or_copied_files(released, own_server):
    shutil.rmtree(released / "reporting")
    (released / "evals/test_operators.py").unlink()
    assert "cot-ablation upgrade" in finished(released, TRIPLES, "--cot-record", "-k", "standard-sums")[1]
    command(released, "upgrade")
    assert (finished(released, TRIPLES, "--cot-record", "-k", "mine")[0], own_server.calls) == (0, [])


def test_interrupted_after_any_write_or_run_twice_it_ends_the_same(released, tmp_path, monkeypatch):
    def contents(root):
        return {name: data for name, data in files_under(root).items() if not name.endswith(".bak")}

    whole = Path(shutil.copytree(released, tmp_path / "whole"))
    command(whole, "upgrade")
    once = files_under(whole)
    assert (command(whole, "upgrade")[1].count("\n"), files_under(whole)) == (1, once)

    replace, written = Path.replace, set()

    def interrupted(path, target):
        replace(path, target)
        name = re.sub(r"\.\d+\.bak", "", str(target))
        # Each kind of step is interrupted, and so is each draw of one setting.
        if name not in written and ("prompts/frozen" not in name or "sums/invalid" in name):
            written.add(name)
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    while command(released, "upgrade")[0] == 130:
        pass
    assert len(written) > 10
    assert contents(released) == contents(whole)
    assert json.loads((released / "reporting/pins.json").read_bytes())["version"] == 2


def rows_read_otherwise_today(root):
    """A dataset for each thing that the first release read in silence, and that is refused or read otherwise now."""
    exemplar = (root / "prompts/arithmetic.txt").read_text().partition("Q: ")[2].partition("\n")[0]
    crate = "Crate {} holds pears. How many?".format
    return {
        "body": [{"Body": f"It has {n} and gets 7.", "question": crate(n), "answer": n + 7} for n in range(9)],
        "holes": [{"question": f"{crate(n)} number0", "numbers": "7", "answer": n + 7 + 1 / 3} for n in range(6)],
        "leak": [{"question": text, "answer": n + 7} for n, text in enumerate([crate(0), exemplar, crate(2)])],
        "options": [{"question": crate(n), "options": ["A)1", "B)2"], "answer": str(n + 7)} for n in range(6)],
        "aliases": [{"question": crate(n), "answer": "many", "answer_aliases": [str(n + 7)]} for n in range(6)],
        "truth": [{"question": crate(n), "answer": n % 2 == 0} for n in range(6)],
    }


@pytest.fixture(scope="module")
def original_with_lossy_files(first_release, own_server, tmp_path_factory):
    root = tmp_path_factory.mktemp("lossy")
    assert first_release.command(root, "init", ".")[0] == 0
    tables = {}
    for name, rows in rows_read_otherwise_today(root).items():
        (root / f"fixtures/{name}.json").write_text(json.dumps(rows))
        task = "arithmetic" if name in ("body", "holes", "leak") else "qa"
        tables[name] = {"task": task, "path": f"{name}.json", "settings": ["chain_of_thought"]}
    tables["body"]["sample"] = 5
    tables["unrecorded"] = tables["body"]
    (root / "fixtures/datasets.toml").write_text(f"# Our own sets\n{toml(tables)}")
    (root / "fixtures/models.toml").write_text(toml({"m": {"base_url": own_server.url, "datasets": list(tables)[:-1]}}))
    own_server.script = lambda call: "The answer is True." if call.item == 0 else uneven(call)
    code, output = first_release.pytest(root, TRIPLES, "--cot-record", "--cot-pin", "--cot-report", "before")
    assert code == 0, output
    return root


@pytest.fixture
def lossy(original_with_lossy_files, own_server, tmp_path):
    own_server.calls.clear()
    return Path(shutil.copytree(original_with_lossy_files, tmp_path / "lossy"))


def test_datasets_that_are_refused_or_read_otherwise_today_replay_as_recorded(lossy, own_server):
    assert "cot-ablation upgrade" in finished(lossy, TRIPLES, "--cot-record")[1]
    code, output = command(lossy, "upgrade")
    assert (code, "keyed 6 pins" in output) == (0, True), output
    assert "body: `Body` looks like part of the question and is NOT SENT" in output

    text = (lossy / "fixtures/datasets.toml").read_text()
    added = {
        name: {key: table[key] for key in table.keys() - {"task", "path", "settings", "sample"}}
        for name, table in tomllib.loads(text).items()
    }
    assert text.startswith("# Our own sets\n")
    assert added == {
        "body": {"ignore": ["Body"]},
        "holes": {"fill": False},
        "leak": {"keep_exemplar_items": True},
        "options": {"ignore": ["options"]},
        "aliases": {"ignore": ["answer_aliases"]},
        "truth": {},
        "unrecorded": {},
    }
    assert output.count("WARNING") == 5

    code, output = finished(lossy, TRIPLES, "--cot-record")
    assert (code, "6 passed" in output, own_server.calls) == (0, True, []), output
    assert replies_and_scores(lossy / "reporting/out").keys() == replies_and_scores(lossy / "before").keys()

    (lossy / "fixtures/datasets.toml").write_text(text.replace('ignore = ["answer_aliases"]', ""))
    assert "WARNING" not in command(lossy, "upgrade")[1]


def test_pins_of_gold_that_is_read_otherwise_today_outlast_a_new_recording(lossy, first_release, own_server):
    own_server.script = lambda call: "No idea."
    first_release.pytest(lossy, TRIPLES, "--cot-record", "--cot-afresh")
    assert "keyed 6 pins" in command(lossy, "upgrade")[1]
