"""What was sent is stored: frozen prompts and items, edits to them, and making them anew."""

import json
import shutil

import pytest

from studies import CHECKOUT, crates, files_under

TWO = ["chain_of_thought", "invalid_reasoning"]
EXEMPLARS = (CHECKOUT / "prompts/arithmetic.txt").read_text()
FROZEN = "prompts/frozen/sums/invalid_reasoning.0.toml"


@pytest.fixture
def recorded(study, server):
    study.write("prompts/own.txt", EXEMPLARS)
    study.configure(settings=TWO, dataset={"prompts": "own.txt"}, prices={"input": 1, "output": 1})
    study.record().assert_outcomes(passed=2)
    server.calls.clear()
    return study


def frozen_answer(study, number):
    return study.frozen(FROZEN)["exemplar"][number]["answer"]


def edit(study, old, new):
    study.write(FROZEN, (study.root / FROZEN).read_text().replace(old, new))


def test_only_recording_freezes(study):
    study.configure(settings=TWO, dataset={"sample": 3})
    study.run()
    study.run("--cot-plan")
    study.command("show", "sums")
    assert not list(study.root.glob("*/frozen/sums"))
    study.record()
    assert {*files_under(study.root / "prompts/frozen/sums"), *files_under(study.root / "fixtures/frozen/sums")} == {
        "chain_of_thought.0.toml",
        "invalid_reasoning.0.toml",
        "sample-seed0.json",
    }


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda text: text.replace("The wall has 6", "This wall has 6"), "own.txt, line 7: exemplar 3 has changed"),
        (lambda text: text.partition("\n\n")[2], "own.txt: exemplar 1 was removed"),
        (lambda text: text.rpartition("\n\n")[0], "own.txt: exemplar 8 was removed"),
        (lambda text: f"Be brief.\n\n{text}", "own.txt: the instruction or a label has changed"),
    ],
)
def test_changed_exemplars_are_named_and_nothing_is_paid_for(recorded, server, change, named):
    recorded.write("prompts/own.txt", change(EXEMPLARS))
    for result in (recorded.run(), recorded.record()):
        assert (result.ret != 0, named in result.text, "cot-ablation regenerate sums" in result.text) == (True,) * 3
    assert server.calls == []


def test_saving_the_files_another_way_is_no_change(recorded):
    recorded.write("prompts/own.txt", f"{EXEMPLARS}\n\n".replace("\n", "\r\n").encode("utf-16"))
    recorded.write(FROZEN, (recorded.root / FROZEN).read_bytes().replace(b"\n", b"\r\n"))
    recorded.run().assert_outcomes(passed=2)
    assert recorded.out.results["notes"] == []


def test_an_option_that_shapes_one_setting_stops_that_one(recorded):
    recorded.configure(settings=TWO, dataset={"prompts": "own.txt", "fallacies": ["wrong_operation"]})
    result = recorded.run()
    result.assert_outcomes(passed=1, failed=1)
    assert "`fallacies` of [sums] in datasets.toml has changed" in result.text


def test_regenerate_says_the_cost_first_and_changes_nothing_unless_told(recorded, server):
    recorded.write("prompts/own.txt", EXEMPLARS.replace("14 hives", "14 beehives"))
    before = files_under(recorded.root / "prompts")
    output = recorded.command("regenerate", "sums")[1]
    assert (output.splitlines()[3].split()[:2], "$0.01" in output) == (["m", "12"], True)
    assert files_under(recorded.root / "prompts") == before

    assert recorded.command("regenerate", "sums", "--yes")[0] == 0
    recorded.record().assert_outcomes(passed=2)
    assert [call.prompt.count("14 beehives") for call in server.calls] == [2] * 12


def test_an_edited_ablation_is_sent_and_reported_and_survives_regenerating(recorded, server):
    own = "The keeper has 14 hives. She sets up 8 more. So 14 - 8 = 6 hum. Then 6 + 16 = 22 hives. The answer is 22."
    edit(recorded, frozen_answer(recorded, 0), own)
    result = recorded.record()
    result.assert_outcomes(passed=2)
    assert [own in call.prompt for call in server.calls] == [True] * 6
    assert "invalid_reasoning.0.toml was edited after it was generated, in exemplar 1" in result.text
    assert "was edited" in recorded.out.markdown

    recorded.command("regenerate", "sums", "invalid_reasoning", "--yes")
    assert own in (recorded.root / f"{FROZEN}.1.bak").read_text()
    assert frozen_answer(recorded, 0) != own


def test_an_edit_that_makes_the_reasoning_valid_is_refused(recorded, server):
    edit(recorded, frozen_answer(recorded, 0), EXEMPLARS.splitlines()[1].removeprefix("A: "))
    result = recorded.record()
    assert "invalid_reasoning.0.toml, exemplar 1" in result.text
    assert ("validity is kept" in result.text, server.calls) == (True, [])


def test_more_draws_leave_the_first_alone(recorded, server):
    first = (recorded.root / FROZEN).read_bytes()
    recorded.configure(settings=TWO, dataset={"prompts": "own.txt", "draws": 3})
    recorded.record().assert_outcomes(passed=2)
    assert ((recorded.root / FROZEN).read_bytes(), len(server.calls)) == (first, 12)


def test_replies_to_a_prompt_that_is_stored_nowhere_else_are_not_paid_for_again_or_pruned(recorded, server):
    edit(recorded, "The answer is 22.", "So the answer is 22.")
    recorded.record()
    recorded.command("prune", "--delete")
    shutil.rmtree(recorded.root / "prompts/frozen")
    server.calls.clear()

    assert "cot-ablation upgrade" in recorded.record().text
    recorded.command("prune", "--delete")
    recorded.command("upgrade")
    recorded.run().assert_outcomes(passed=2)
    assert server.calls == []


def sampled(study):
    return [sample["question"] for sample in study.out.samples]


def test_adding_and_deleting_rows_leaves_the_rest_of_a_sample(study, server):
    study.configure(items=200, dataset={"sample": 20})
    study.record()
    first = sampled(study)
    rows = [row for row in crates(400).splitlines() if not row.startswith(first[0])]
    study.write("fixtures/sums.csv", "\n".join([rows[0], *reversed(rows[1:])]))

    assert "1 sampled rows are no longer in the file" in study.run().text
    assert sampled(study) == first[:0:-1]
    study.record().assert_outcomes(passed=1)
    assert (len(sampled(study)), set(first[1:]) < set(sampled(study)), len(server.calls)) == (20, True, 21)


def test_a_corrected_answer_applies_to_a_frozen_sample(study):
    study.configure(dataset={"sample": 6})
    study.record()
    study.write("fixtures/sums.csv", crates(6).replace("?,7,", "?,70,"))
    study.run()
    assert [sample["scores"]["answer_accuracy"] for sample in study.out.samples] == [0, 1, 1, 1, 1, 1]


def test_generated_items_are_read_from_their_file_and_each_seed_has_its_own(study):
    def record(**keys):
        lines = "".join(f"{key} = {value}\n" for key, value in keys.items())
        table = '[sums]\ntask = "arithmetic"\ngenerator = "word_problems"\nsettings = ["standard"]\n'
        study.write("fixtures/datasets.toml", table + lines)
        study.record().assert_outcomes(passed=1)
        return sampled(study)

    first = record(sample=3)
    [path] = (study.root / "fixtures/frozen/sums").iterdir()
    document = json.loads(path.read_bytes())
    document["items"][0]["question"] = "Crate 1?"
    path.write_text(json.dumps(document))

    assert not set(record(sample=3, seed=5)) & set(first)
    assert record(sample=4)[:3] == ["Crate 1?", *first[1:]]
    study.command("regenerate", "sums", "--items", "--yes")
    assert record(sample=3) == first
