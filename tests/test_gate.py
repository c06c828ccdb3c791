"""The gate on pinned scores, as a run shows it."""

import json
import random
import re
from xml.etree import ElementTree

import pytest

from cot_ablation.scoring.tasks import SCORING_VERSIONS, TASKS
from scripted_server import completion
from studies import TRIPLES, crates, finished

WRONG = "The crate holds 1 pear. The answer is 1."
THREE = ["standard", "chain_of_thought", "invalid_reasoning"]


def share(right):
    return lambda call: None if call.item % 10 < 10 * right else WRONG


def gated(study):
    return {entry["setting"]: (entry["status"], entry["items"]) for entry in study.out.results["gate"]["cells"]}


def unused(study):
    return {entry["setting"]: entry["reason"] for entry in study.out.results["gate"]["unused_pins"]}


@pytest.fixture
def pinned(study, server):
    study.configure(items=60, concurrency=16)
    server.script = share(0.8)
    study.record("--cot-pin")
    return study


def test_the_same_recording_must_match_its_pins_exactly(pinned):
    pinned.run().assert_outcomes(passed=1)
    pinned.cassette().write_text(pinned.cassette().read_text().replace("The answer is 10.", "The answer is 11."))
    result = pinned.run()
    result.assert_outcomes(failed=1)
    assert "answer_accuracy differs from its pin on 1 items of the same recording, first on item 3" in result.text
    assert gated(pinned) == {"chain_of_thought": ("edited", 60)}
    pinned.run("--cot-limit", "50").assert_outcomes(failed=1)
    for other in (["--cot-limit", "3"], ["--cot-scoring", "paper"], ["--cot-pin"], []):
        pinned.run(*other).assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("script", "alarm"),
    [
        (lambda call: WRONG if call.item == 0 else share(0.8)(call), None),
        (share(1), None),
        (share(0.4), "REGRESSION"),
        (lambda call: completion(call, ""), "OUTAGE"),
    ],
)
def test_a_new_recording_fails_only_where_it_is_significantly_worse(pinned, server, script, alarm):
    server.script = script
    result = pinned.record("--cot-afresh")
    assert (result.ret, set(re.findall("REGRESSION|OUTAGE", result.text))) == ((1, {alarm}) if alarm else (0, set()))


def test_an_item_whose_pinned_reply_was_empty_is_gated_like_any_other(study, server):
    study.configure(items=40, concurrency=16)
    server.script = lambda call: completion(call, "") if call.item < 10 else None
    study.record("--cot-pin")

    server.script = lambda call: completion(call, "") if call.item >= 30 else None
    result = study.record("--cot-afresh")

    assert (result.ret, gated(study)) == (0, {"chain_of_thought": ("no worse", 40)})


def test_pins_follow_items_that_move_and_hold_for_those_that_stay(pinned, server):
    header, *rows = crates(60).splitlines()
    pinned.write("fixtures/sums.csv", "\n".join([header, rows[0].replace("How", "So how"), *rows[:0:-1]]))
    pinned.record().assert_outcomes(passed=1)
    server.script = share(0.3)
    assert "REGRESSION" in pinned.record("--cot-afresh").text


def test_a_cell_that_shares_no_item_with_its_pin_says_so(pinned):
    pinned.write("fixtures/sums.csv", "question,answer\nCrate 1?,8\n")
    assert "NOT GATED (no item in common with the pin): chain_of_thought-sums-m" in pinned.record().text


def test_another_scoring_version_is_no_regression_but_hides_no_edit(pinned, monkeypatch):
    robust = TASKS["arithmetic"].scorers["robust"]

    def stricter(attempt):
        return robust(attempt._replace(reply=attempt.reply.replace("is 12.", "is 0.")))

    monkeypatch.setitem(TASKS["arithmetic"].scorers, "robust", stricter)
    pinned.run().assert_outcomes(failed=1)

    monkeypatch.setitem(SCORING_VERSIONS, "robust", 99)
    result = pinned.run()
    assert (result.ret, "REGRESSION" in result.text) == (0, False)
    result.stdout.fnmatch_lines(["note: Version 99 of robust scoring*run: pytest evals --cot-pin"])

    pinned.cassette().write_text(pinned.cassette().read_text().replace("The answer is 10.", "The answer is 11."))
    pinned.run().assert_outcomes(failed=1)


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_a_regression_is_a_failed_test_and_is_in_the_report(study, server, workers):
    study.configure(items=30, settings=THREE, concurrency=16)
    study.record("--cot-pin")
    server.script = share(0.5)
    study.record("--cot-afresh", "-k", "invalid")

    code, output = finished(study.root, TRIPLES, "--junitxml=junit.xml", *workers)

    alarm = "REGRESSION invalid_reasoning-sums-m: answer_accuracy fell from 100.0 to 50.0 on 30 items"
    assert (code, "1 failed, 3 passed" in output, alarm in output) == (1, True, True), output
    assert "gate: exactly as pinned: the other 2 cells of m on sums" in output
    suite = ElementTree.parse(study.root / "junit.xml").find("testsuite")
    [failed] = suite.findall("testcase[failure]")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "1")
    assert failed.get("name") == "gate[invalid_reasoning-sums-m]"
    assert alarm in failed.find("failure").get("message")
    assert alarm in study.out.markdown.replace("\\", "")
    assert [status for status, _ in gated(study).values()] == ["matches", "matches", "regression"]
    assert study.out.find("cells", setting="invalid_reasoning")[0]["metrics"]["answer_accuracy"] == 0.5
    study.run("--lf").assert_outcomes(failed=1, passed=1)


def test_rewording_one_question_leaves_the_others_gated(pinned, server):
    pinned.write("fixtures/sums.csv", crates(60).replace("How many now?", "How many are there?", 1))
    assert "gate: exactly as pinned (on 59 of 60 items): chain_of_thought-sums-m" in pinned.record().text
    server.script = share(0)
    pinned.record("--cot-afresh").assert_outcomes(failed=1, passed=1)
    assert gated(pinned) == {"chain_of_thought": ("regression", 59)}


def test_under_a_limit_it_bites_or_says_that_it_cannot(pinned, server):
    server.script = share(0)
    pinned.record("--cot-afresh")
    pinned.run("--cot-limit", "10").assert_outcomes(failed=1, passed=1)
    result = pinned.run("--cot-limit", "4")
    result.assert_outcomes(passed=1)
    assert "NOT GATED (too few items in common with the pin to show any fall: 4)" in result.text


def test_a_fall_that_differs_between_draws_is_caught(study, server):
    def model(name, chance_of):
        return lambda call: None if random.Random(name + call.prompt).random() < chance_of(call) else WRONG

    study.configure(items=100, settings=["invalid_reasoning"], dataset={"draws": 3}, concurrency=16)
    server.script = model("old", lambda call: 0.8)
    study.record("--cot-pin")
    draws = sorted({json.dumps(call.body["messages"][:-1]) for call in server.calls})
    chances = dict(zip(draws, (0.25, 0.05, 0.45), strict=True))
    server.script = model("new", lambda call: chances[json.dumps(call.body["messages"][:-1])])
    study.record("--cot-afresh").assert_outcomes(failed=1, passed=1)


def test_every_cell_and_every_pin_is_accounted_for(study):
    study.configure(settings=THREE)
    (study.root / "reporting/pins.json").unlink()
    assert "gate: NOT GATED (no pin under robust scoring): all 3 cells of this run" in study.record().text
    study.run("--cot-pin")
    assert "gate: exactly as pinned: all 3 cells of this run" in study.run().text

    study.configure(settings=[*THREE[1:], "zero_shot"])
    result = study.record("-k", "not invalid")

    result.stdout.fnmatch_lines(
        [
            "gate: NOT GATED (no pin under robust scoring): zero_shot-sums-m",
            "gate: exactly as pinned: chain_of_thought-sums-m",
            "gate: pins unused (not selected): 1",
            "gate: pins unused (the study has no such cell): standard-sums-m",
        ]
    )
    assert gated(study) == {"chain_of_thought": ("matches", 6), "zero_shot": ("not gated", 0)}
    assert unused(study) == {"invalid_reasoning": "not selected", "standard": "the study has no such cell"}
    assert "NOT GATED (no pin under robust scoring): zero_shot-sums-m" in study.out.markdown.replace("\\", "")

    study.cassette("invalid_reasoning").unlink()
    study.run("--cot-scoring", "paper")
    assert (
        unused(study).items()
        > {"invalid_reasoning": "cell failed", "chain_of_thought": "made under robust scoring"}.items()
    )


@pytest.mark.parametrize("stop_early", [False, True])
def test_a_study_in_rounds_is_gated_on_the_items_that_both_sides_asked(study, server, stop_early):
    study.configure(items=200, settings=THREE, dataset={"draws": None, "stop_early": stop_early}, concurrency=16)
    server.script = lambda call: share(0.9 if " = " in call.prompt else 0.2)(call)
    study.record("--cot-pin")
    for options in ([], ["--cot-rounds", "2"]):
        study.run(*options).assert_outcomes(passed=3)
        assert {status for status, _ in gated(study).values()} == {"matches"}

    server.script = share(0.2)
    study.record("--cot-afresh").assert_outcomes(failed=2, passed=3)
    status, items = gated(study)["standard"]
    assert (status, items < 200) == ("matches", stop_early)


def test_an_edit_that_moves_where_a_row_stops_is_still_an_edit(study, server):
    server.script = lambda call: share(0.9 if " = " in call.prompt else 0.6)(call)
    for stop_early in (False, True):
        study.configure(items=200, settings=THREE[:2], dataset={"stop_early": stop_early}, concurrency=16)
        study.record("--cot-pin")
    asked = len(study.out.samples)
    cassette = study.cassette("standard")
    cassette.write_text(cassette.read_text().replace("pears. The answer is ", "pears. The answer is 9"))
    study.run()
    status, items = gated(study)["standard"]
    assert (status, 2 * items < asked) == ("edited", True)
