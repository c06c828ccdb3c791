"""Scoring as a run shows it: every task, the rules that fired, and a dataset's own markers."""

import json

import pytest

from cot_ablation.scoring import equivalence
from scripted_server import completion
from studies import TRIPLES, finished, toml

BASELINES = ["standard", "chain_of_thought"]


def own_dataset(study, task, gold, question="Crate {} is sent. What then?", **keys):
    rows = (json.dumps({"question": question.format(item), "answer": gold}) for item in range(4))
    study.write("fixtures/own.jsonl", "\n".join(rows))
    table = {"task": task, "path": "own.jsonl", "settings": BASELINES} | keys
    study.write("fixtures/datasets.toml", toml({"own": table}))


def readings(study):
    return {(sample["extracted"], sample["rule"]) for sample in study.out.samples}


@pytest.mark.parametrize(
    ("task", "question", "gold", "right", "wrong"),
    [
        ("choice", "Crate {} holds what?\n(A) pears\n(B) figs", "B", "figs", "(A)"),
        ("yes_no", "Is Crate {} full?", True, "Yes", "false"),
        ("math", "How full is Crate {}?", r"\frac{1}{2}", "$0.5$", r"$\frac{1}{3}$"),
        ("exact", "What closes Crate {}?", "> ]", "> ]", "] >"),
    ],
)
def test_each_task_runs_on_its_bundled_exemplars(study, server, task, question, gold, right, wrong):
    own_dataset(study, task, gold, question)
    server.script = lambda call: f"The crate was packed. The answer is {right if call.item else wrong}."
    code, output = finished(study.root, TRIPLES, "--cot-record", "--cot-pin", "-n", "2")
    assert code == 0, output
    cells = study.out.results["cells"]
    assert [(cell["metrics"], cell["rules"]) for cell in cells] == [({"answer_accuracy": 0.75}, {"marker": 4})] * 2
    assert "N/A" not in study.out.markdown


def test_a_symbolic_reply_is_credited_for_the_gold_objects_that_it_mentions(study, server):
    row = {"question": "Which last letters have 'Crate 1 lid top'?", "answer": "edp", "entities": "e; d; p"}
    study.write("fixtures/own.jsonl", json.dumps(row))
    study.write("fixtures/datasets.toml", toml({"own": {"task": "exact", "path": "own.jsonl", "settings": BASELINES}}))
    server.script = lambda call: 'The words end in "e", "d" and "op". The answer is edop.'
    study.record().assert_outcomes(passed=2)
    [cell] = study.out.find("cells", setting="chain_of_thought")
    assert cell["metrics"] == {"answer_accuracy": 0.0, "inter_recall": 0.5}


def test_math_without_its_extra_is_refused_before_any_request(study, server, monkeypatch):
    own_dataset(study, "math", "1")
    monkeypatch.setattr(equivalence, "find_spec", lambda name: None)
    result = study.record()
    assert (result.ret != 0, "cot-ablation[math]" in result.text, server.calls) == (True, True, [])


@pytest.mark.parametrize(
    ("task", "closing", "answers", "reply", "read"),
    [
        ("arithmetic", "Die Antwort lautet {}.", "5 8", "Die Antwort lautet 2,5. Probe: 2 + 3 = 5.", "2.5"),
        ("arithmetic", "答案是 {}。", "5 8", "答案是12。一共用了 3 步。", "12"),
        ("arithmetic", "정답은 {}입니다.", "5 8", "정답은 12입니다. 3 단계였습니다.", "12"),
        ("exact", "答えは{}です。", "東京 大阪", "答えは京都です。", "京都"),
        ("yes_no", "Die Antwort lautet {}.", "ja nein", "Es regnet. Die Antwort lautet nein.", "no"),
        ("exact", "Result: {}", "ab cd", "Result: xy\nThat took a while.", "xy"),
    ],
)
@pytest.mark.parametrize("key", ["prompts", "written_prompts"])
def test_the_form_of_the_exemplars_is_a_marker(study, server, key, task, closing, answers, reply, read):
    shown = (
        f"Q: Was ist {answer}?\nA: Erst kommt eins. Dann ist es {answer}. {closing.format(answer)}"
        for answer in answers.split()
    )
    study.write("prompts/own.txt", "\n\n".join(shown))
    source = "own.txt" if key == "prompts" else {"chain_of_thought": "own.txt"}
    own_dataset(study, task, read, settings=["chain_of_thought", "zero_shot"], **{key: source})
    server.script = lambda call: reply
    result = study.record()
    assert result.ret == 0, result.text
    assert readings(study) == {(read, "exemplar form")}


def test_a_datasets_pattern_comes_first(study, server):
    own_dataset(study, "arithmetic", 12, answer_pattern=r"\\out\[(.+?)\]")
    server.script = lambda call: r"\out[\frac{24}{2}] The answer is 3." if call.item else "The answer is 3."
    study.record()
    assert readings(study) == {("12", "pattern"), ("3", "marker")}


@pytest.mark.parametrize(("unreasoned", "is_noted"), [("It is full. There are 12 pears.", True), ("12", False)])
def test_a_setting_that_is_read_by_a_weaker_rule_is_named(study, server, unreasoned, is_noted):
    own_dataset(study, "arithmetic", 12)
    server.script = lambda call: "The answer is 12." if " = " in call.prompt else unreasoned
    terminal = " ".join(study.record().text.split())
    places = (terminal, study.out.markdown, " ".join(study.out.results["notes"]))
    assert ["100% under standard, against 0%" in text for text in places] == [is_noted] * 3


def test_a_loss_is_withheld_where_the_right_answer_stands_inside_what_was_read(study, server):
    own_dataset(study, "exact", "north")
    rows = (json.dumps({"question": f"Crate {item} is sent. Where to?", "answer": "north"}) for item in range(30))
    study.write("fixtures/own.jsonl", "\n".join(rows))
    wordy = "The answer is it goes due north today."
    server.script = lambda call: wordy if call.body["messages"][1]["content"].startswith("The answer") else "north"
    study.record()
    assert [each["effect"] for each in study.out.find("comparisons", setting="standard")] == ["withheld"]


@pytest.mark.parametrize("name", ["length", "model_length", "max_tokens", "MAX_TOKENS"])
def test_a_cut_off_reply_is_known_by_any_name(study, server, name):
    server.script = lambda call: completion(call, f"So there are {call.item + 7}", name)
    study.record()
    assert f'"{name}"' in study.cassette().read_text()
    assert {(sample["outcome"], sample["extracted"]) for sample in study.out.samples} == {("cut off", None)}


@pytest.mark.parametrize("thinking", ["The answer is 1.", [{"type": "text", "text": "The answer is 1."}]])
def test_thinking_in_a_content_part_is_kept_apart(study, server, thinking):
    parts = [{"type": "thinking", "thinking": thinking}, {"type": "text", "text": "7"}]
    server.script = lambda call: completion(call, parts)
    study.record()
    assert {(sample["thinking"], sample["reply"]) for sample in study.out.samples} == {("The answer is 1.", "7")}
