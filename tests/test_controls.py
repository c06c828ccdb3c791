"""The controls `zero_shot` and `reordered`, as they reach the model."""

import shutil

import pytest

from studies import files_under, toml

CONTROLS = ("zero_shot", "reordered")
THREE = ("chain_of_thought", *CONTROLS)


def exemplars(closing, answers=("4", "9", "12")):
    return "\n\n".join(
        f"Q: What is in box {number}?\nA: We open the lid of box {number}. It is full. {closing.replace('@', answer)}"
        for number, answer in enumerate(answers)
    )


def own_prompt(study, text, settings=THREE, **dataset):
    study.write("prompts/own.txt", text)
    study.configure(items=2, settings=settings, dataset={"prompts": "own.txt"} | dataset)


def zero_shot_sent(server):
    return {call.prompt.rpartition("\n\n")[0] for call in server.calls if len(call.body["messages"]) == 1}


def orders_sent(server):
    earlier = (call.body["messages"][:-1] for call in server.calls)
    return {tuple(turn["content"] for turn in turns) for turns in earlier if turns}


def test_a_new_dataset_gets_both_and_a_selection_reports_them(study):
    study.configure(settings=None)
    study.record("-k", "standard").assert_outcomes(passed=1, deselected=10)
    study.record().assert_outcomes(passed=11)
    study.run("-k", "invalid").assert_outcomes(passed=1, deselected=10)
    assert {comparison["setting"] for comparison in study.out.results["comparisons"]} >= set(CONTROLS)


def test_a_new_model_gets_them_on_a_dataset_whose_first_models_lack_them(study, server):
    study.configure(settings=None, dataset={"without_controls": ["old"]})
    study.write("fixtures/models.toml", toml({name: {"base_url": server.url} for name in ("old", "new")}))
    output = study.run("--collect-only", "-q", "-k", "zero_shot or reordered").text
    collected = [line.partition("[")[2] for line in output.splitlines() if "::" in line]
    assert collected == ["zero_shot-sums-new]", "reordered-sums-new]"]


@pytest.mark.parametrize(
    ("closing", "answers", "ending"),
    [
        ("The answer is @.", ("4", "9", "12"), "your answer alone:\nThe answer is X."),
        ("\n#### @", ("4", "9", "12"), "your answer alone:\n#### X"),
        ("So the answer is @.", ("(A)", "(C)", "(B)"), "the letter of your choice:\nSo the answer is (X)."),
        ("So the answer is @.", ("no", "yes", "no"), "yes or no:\nSo the answer is X."),
        ("So the final answer (the thing in it) is: @.", ("tea", "salt", "rice"), ":\nSo the final answer is: X."),
        ("它是满的，选项为@。", ("(B)", "(B)", "(A)"), "the letter of your choice:\n选项为(X)。"),
        ("@", ("Tea it holds.", "There was salt.", "Rice, then."), ":\nThe answer is X."),
    ],
)
def test_zero_shot_keeps_the_instruction_and_asks_for_the_exemplars_form(study, server, closing, answers, ending):
    own_prompt(study, "Be exact.\n\n" + exemplars(closing, answers), settings=["zero_shot"])
    study.record().assert_outcomes(passed=1)
    [sent] = zero_shot_sent(server)
    assert sent.startswith("Be exact.\n\nReason step by step. ")
    assert sent.endswith(ending)
    assert "box" not in sent


def test_zero_shot_in_another_language_keeps_to_it_and_can_be_reworded(study, server):
    shown = (f"问题：盒子里有几个球？\n解答：先有 {n} 个球。再放 1 个。答案是 {n + 1}。" for n in (3, 5, 8))
    own_prompt(study, "\n\n".join(shown), settings=["zero_shot"])
    study.record()
    [sent] = zero_shot_sent(server)
    assert "in the language of the question" in sent
    assert sent.endswith("答案是 X。")
    assert "edit `instruction`" in study.out.results["notes"][0]

    frozen = study.root / "prompts/frozen/sums/zero_shot.0.toml"
    study.write(frozen, frozen.read_text(encoding="utf-8").replace("Reason step by step", "请逐步推理"))
    study.record().assert_outcomes(passed=1)
    assert server.calls[-1].prompt.startswith("请逐步推理")


def test_each_draw_is_another_order_of_the_same_exemplars(study, server):
    study.write("prompts/own.txt", exemplars("The answer is @."))
    study.configure(items=50, settings=THREE, dataset={"prompts": "own.txt", "draws": 5})
    study.record().assert_outcomes(passed=3)
    orders = orders_sent(server)
    assert len(orders) == 6
    assert len({frozenset(zip(order[::2], order[1::2], strict=True)) for order in orders}) == 1


def test_both_run_where_no_rationale_can_be_ablated(study):
    own_prompt(study, "Q: One?\nA: 1\n\nQ: Two?\nA: 2", settings=None)
    study.record()
    assert {cell["setting"] for cell in study.out.results["cells"]} == {"standard", *THREE}


def test_one_exemplar_has_no_other_order(study):
    own_prompt(study, exemplars("The answer is @.", ["4"]))
    result = study.record()
    result.assert_outcomes(passed=2, skipped=1)
    assert "needs at least two exemplars" in result.text


@pytest.mark.parametrize("dataset", [{"prompts": "own"}, {"written_prompts": {"chain_of_thought": "own/cot.txt"}}])
def test_they_follow_a_written_prompt_and_notice_when_it_changes(study, server, dataset):
    written = [
        study.write(f"prompts/own/{name}.txt", exemplars("Final answer: @", ("4", "9")))
        for name in ("chain_of_thought", "cot")
    ]
    study.configure(items=2, settings=THREE, dataset=dataset)
    study.record().assert_outcomes(passed=3)
    assert [sent.endswith("\nFinal answer: X") for sent in zero_shot_sent(server)] == [True]
    assert {order[0] for order in orders_sent(server)} == {"What is in box 0?", "What is in box 1?"}

    for path in written:
        path.write_text(path.read_text().replace("lid", "top"))
    assert "has changed since the prompts" in study.run("-k", "reordered").text
    assert study.command("regenerate", "sums", "--yes")[0] == 0
    study.record().assert_outcomes(passed=3)


def test_an_upgrade_after_the_frozen_prompts_were_lost_keeps_them(study):
    own_prompt(study, "Be exact.\n\n" + (study.root / "prompts/arithmetic.txt").read_text(), settings=None, draws=None)
    study.record()
    frozen = files_under(study.root / "prompts/frozen/sums")
    shutil.rmtree(study.root / "prompts/frozen")
    assert study.command("upgrade")[0] == 0
    study.run().assert_outcomes(passed=11)
    made = files_under(study.root / "prompts/frozen/sums")
    assert {name: text for name, text in frozen.items() if name.startswith(CONTROLS)}.items() <= made.items()


def test_reordered_says_when_it_no_longer_holds_the_exemplars_of_cot(study):
    own_prompt(study, exemplars("The answer is @."))
    stale = "differs from CoT in more than the order"
    study.record()
    assert stale not in study.run().text
    frozen = study.root / "prompts/frozen/sums/chain_of_thought.0.toml"
    frozen.write_text(frozen.read_text().replace("lid", "top"))
    assert stale in study.record().text
    study.command("regenerate", "sums", "reordered", "--yes")
    assert stale not in study.record().text
