"""Replaying: selection, misses, damage, determinism and the cassette format."""

import json
import shutil
import socket

import openai
import pytest
import vcr

from cot_ablation.models import serializer
from scripted_server import right_reply
from studies import TRIPLES, files_under, finished


def test_replay_opens_no_connection(study, monkeypatch):
    study.record()
    attempts = []
    monkeypatch.setattr(socket.socket, "__init__", lambda *arguments, **options: attempts.append(arguments))
    study.run().assert_outcomes(passed=1)
    study.configure(items=7)
    study.run().assert_outcomes(failed=1)
    assert attempts == []


def test_replay_imports_no_client(study):
    study.record()
    check = "import sys\ndef pytest_unconfigure(): print('loaded:', sorted({'openai', 'vcr'} & set(sys.modules)))"
    study.write("evals/conftest.py", check)
    assert "loaded: []" in finished(study.root, TRIPLES)[1]


def test_a_selected_ablation_is_shown_beside_its_baselines(study):
    study.configure(settings=None)
    study.record()

    result = study.run("-k", "invalid")

    result.assert_outcomes(passed=1, deselected=10)
    result.stdout.fnmatch_lines(["standard *N/A*100.0", "chain_of_thought *100.0", "invalid_reasoning *", "report: *"])
    assert {cell["setting"] for cell in study.out.results["cells"]} == {
        "standard",
        "chain_of_thought",
        "invalid_reasoning",
        "zero_shot",
        "reordered",
    }
    assert {entry["status"] for entry in study.out.results["missing"]} == {"not run"}
    assert "Not run: no_coherence_objects, " in study.out.markdown


@pytest.mark.parametrize(
    ("change", "explanation"),
    [
        ({"items": 7}, "item 6, 'Crate 6 holds*': it is a new question"),
        ({"temperature": 0.5}, "item 0*the parameter `temperature` was 0.0 and is now 0.5"),
        ({"system_prompt": "Be brief."}, "item 0*the prompt differs"),
        ({"api": "completions"}, "item 0*the route was /chat/completions"),
    ],
)
def test_a_miss_says_what_differs_and_how_to_record_it(study, change, explanation):
    study.record()
    study.configure(**change)
    result = study.run()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"*{explanation}*", '*pytest evals --cot-record -k "?chain_of_thought-sums-m?"'])
    assert study.out.results["cells"] == []
    assert "failed" in study.out.markdown


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-40], "damaged cassette"),
        (lambda data: b"", "damaged cassette"),
        (lambda data: b"\xff\xfe" + data, "damaged cassette"),
        (lambda data: data.replace(b'"messages"', b'"massages"'), "damaged cassette"),
        (lambda data: data.replace(b'"version": 1', b'"version": 2'), "format version 2"),
    ],
)
def test_a_damaged_cassette_is_named_and_never_overwritten(study, damage, message):
    study.record()
    damaged = damage(study.cassette().read_bytes())
    study.cassette().write_bytes(damaged)
    for options in ([], ["--cot-record"], ["--cot-record", "--cot-afresh"]):
        result = study.run(*options)
        assert result.ret != 0
        result.stdout.fnmatch_lines([f"*chain_of_thought.json: *{message}*"])
    study.command("prune", "--delete")
    assert study.cassette().read_bytes() == damaged


def test_a_cassette_checked_out_with_crlf_replays(study):
    study.record()
    study.cassette().write_bytes(study.cassette().read_bytes().replace(b"\n", b"\r\n"))
    study.run().assert_outcomes(passed=1)


def test_a_reformatted_cassette_replays(study):
    study.record()
    study.cassette().write_text(json.dumps(json.loads(study.cassette().read_bytes()), indent=2, sort_keys=True))
    study.run().assert_outcomes(passed=1)


def test_the_report_is_the_same_for_any_workers_order_and_shards(study, server, tmp_path):
    server.script = lambda call: "The answer is 1." if (len(call.prompt) + call.item) % 3 == 0 else None
    study.configure(settings=None)
    shard = shutil.copytree(study.root, tmp_path / "shard")
    whole = shutil.copytree(study.root, tmp_path / "whole")
    assert finished(whole, TRIPLES, "--cot-record", "--tx", "2*popen", "--dist", "load")[0] == 0
    assert finished(shard, TRIPLES, "--cot-record", "-k", "coherence")[0] == 0
    study.record("-k", "not coherence")
    shutil.copytree(shard / "cassettes", study.root / "cassettes", dirs_exist_ok=True)
    study.write("evals/conftest.py", "def pytest_collection_modifyitems(items): items.reverse()")

    for workers in ("0", "16"):
        code, output = finished(study.root, TRIPLES, "-n", workers)
        assert code == 0, output
        assert files_under(study.out.folder) == files_under(whole / "reporting/out")
    assert files_under(study.root / "cassettes/m") == files_under(whole / "cassettes/m")


def test_workers_are_capped_at_the_cores_unless_told_otherwise(study):
    study.record()
    assert "workers capped at" in finished(study.root, TRIPLES, "-n", "999")[1]
    assert "3 workers" in finished(study.root, TRIPLES, "-n", "999", "--maxprocesses", "3")[1]


def test_a_dead_worker_fails_one_cell_and_loses_no_other(study, server):
    study.configure(settings=None)
    crash = "import os\ndef pytest_runtest_call(item):\n    if 'invalid' in item.name: os._exit(1)"
    study.write("evals/conftest.py", crash)
    assert finished(study.root, TRIPLES, "--cot-record", "-n", "2")[0] == 1
    assert [(entry["setting"], entry["status"]) for entry in study.out.results["missing"]] == [
        ("invalid_reasoning", "failed")
    ]
    assert (len(study.out.results["cells"]), len(server.calls)) == (10, 66)


def test_runs_without_triples_leave_the_report_alone(study):
    study.record()
    study.write("reporting/out/report.md", "untouched")
    study.write("test_other.py", "def test_other(): assert 1 + 1 == 2")
    study.run("--collect-only")
    study.run("--cot-plan")
    study.run("test_other.py", "-k", "other").assert_outcomes(passed=1, deselected=1)
    assert study.out.markdown == "untouched"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("api", ["chat", "completions"])
def test_stock_vcrpy_and_the_openai_client_replay_our_cassettes_and_write_them_back(study, server, api):
    study.configure(api=api)
    study.record()
    recorded, calls = study.cassette().read_text(), list(server.calls)
    stock = vcr.VCR(serializer="cot", match_on=["method", "path", "body"])
    stock.register_serializer("cot", serializer)

    def ask_all(url):
        client = openai.OpenAI(base_url=url, api_key="none", max_retries=0)
        if api == "chat":
            return [client.chat.completions.create(**call.body).choices[0].message.content for call in calls]
        return [client.completions.create(**call.body).choices[0].text for call in calls]

    with stock.use_cassette(study.cassette(), record_mode="none"):
        assert ask_all(server.url) == [right_reply(call.item) for call in calls]
    assert len(server.calls) == len(calls)

    study.cassette().unlink()
    with stock.use_cassette(study.cassette(), record_mode="all"):
        ask_all(server.url)
    assert json.loads(study.cassette().read_text()) == json.loads(recorded)


def test_the_prefix_is_stored_once_and_each_reply_has_a_line(study):
    study.record()
    text = study.cassette().read_text()
    assert text.count("A beekeeper has 14 hives") == 1
    assert sum("The crate holds" in line for line in text.splitlines()) == 6
