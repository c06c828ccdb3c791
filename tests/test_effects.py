"""One rule for effects and claims, and no finding from a fault."""

import re

import pytest

from cot_ablation.ablation.settings import PAPER_ABLATIONS
from scripted_models import WRONG, but, cut_off, empty, play, right, share
from scripted_server import completion, right_reply

USUAL = share(0.8)
ABLATION = "no_coherence_templates"
ITS_CLAIM = "Coherence of language templates matters (CoT beats ④)"


def outcome(study, setting=ABLATION, claim=ITS_CLAIM):
    [comparison] = study.out.find("comparisons", setting=setting, metric="answer_accuracy")
    [finding] = study.out.find("findings", claim=claim)
    return comparison, finding


def refused(call):
    return completion(call, "", "content_filter")


def unmarked(call):
    return f"It comes to {call.item + 7} pears. That is more than the 1 pear that I ate."


@pytest.mark.parametrize(
    ("script", "items", "margin", "effect", "verdict"),
    [
        (share(0.5), 100, 3, "hurts", "supported"),
        (share(1), 100, 3, "helps", "contradicted"),
        (USUAL, 100, 3, "none", "inconclusive"),
        (USUAL, 30, 3, "unclear", "inconclusive"),
        (USUAL, 30, 10, "none", "inconclusive"),
        (but(USUAL, range(7), WRONG), 100, 3, "hurts", "supported"),
        (but(USUAL, range(7), WRONG), 100, 15, "none", "inconclusive"),
        (but(USUAL, range(5), WRONG), 100, 3, "unclear", "inconclusive"),
        (share(0), 4, 3, "unclear", "inconclusive"),
    ],
)
def test_the_interval_the_test_the_effect_and_the_claim_agree(study, server, script, items, margin, effect, verdict):
    play(study, server, {"chain_of_thought": USUAL, ABLATION: script}, items, dataset={"margin": margin})
    found, finding = outcome(study)
    assert (found["effect"], finding["verdict"]) == (effect, verdict)
    assert (found["low"] <= 0 <= found["high"]) == (found["p_value"] >= 0.05)
    assert (max(-found["low"], found["high"]) <= margin / 100) == (effect == "none")
    assert f"[{-100 * found['high']:+.1f}, {-100 * found['low']:+.1f}]" in finding["evidence"]
    if effect == "unclear":
        loss, needed = -100 * found["low"], found["items_to_settle"]
        assert found["note"] == f"It could lose up to {loss:.1f} points. About {needed:,} items would settle it."
        assert needed > items


def test_a_difference_that_only_the_correction_leaves_unclear_keeps_a_useful_interval(study, server):
    idle = dict.fromkeys(["invalid_reasoning", "no_coherence_objects", "no_relevance_objects", "reordered"], USUAL)
    play(study, server, {"chain_of_thought": USUAL, ABLATION: but(USUAL, range(7), WRONG)} | idle)
    found, _ = outcome(study)
    assert (found["effect"], found["p_value"] < 0.05 < found["p_corrected"]) == ("unclear", True)
    assert -0.16 < found["low"] < found["difference"] < 0 < found["high"] < 0.02


def test_four_items_do_not_contradict_a_claim_to_keep_a_share(study, server):
    play(study, server, {"chain_of_thought": right, "invalid_reasoning": share(0)}, items=4)
    assert {finding["verdict"] for finding in study.out.results["findings"]} == {"inconclusive", "not run"}


def test_five_items_show_no_direction_under_a_graded_score_either(study, server):
    server.script = lambda call: "The answer is Town." if "Kafka" in call.prompt else "The answer is no."
    study.write(
        "fixtures/own.csv", "question,answer\n" + "".join(f"Crate {n}?,Town {'x' * (n == 0)}\n" for n in range(5))
    )
    study.configure(settings=["chain_of_thought", "zero_shot"], dataset={"task": "qa", "path": "own.csv"})
    study.record()
    [found] = study.out.results["comparisons"]
    assert (found["effect"], found["difference"] < -0.9) == ("unclear", True)
    assert (found["high"] > 0, found["p_value"]) == (True, pytest.approx(2**-4))


def test_a_claim_on_several_settings_shows_the_interval_that_decided_it(study, server):
    scripts = dict.fromkeys(("chain_of_thought", *PAPER_ABLATIONS), USUAL) | {ABLATION: but(USUAL, range(6), WRONG)}
    play(study, server, scripts, items=60)
    found, finding = outcome(study, claim="No relevance (⑦) is the worst ablation")
    assert (found["effect"], found["p_value"] < 0.05 < found["p_corrected"], found["high"] > 0) == (
        "unclear",
        True,
        True,
    )
    assert finding["verdict"] == "inconclusive"
    assert re.search(r"-10\.0 points \[-[\d.]+, \+[\d.]+\] at 99\.2%, as the worst of 6", finding["evidence"])


@pytest.mark.parametrize(
    ("chain", "ablated", "reason"),
    [
        (USUAL, but(USUAL, range(60), empty), f"60 of 100 replies under {ABLATION} are empty"),
        (but(USUAL, range(60), empty), USUAL, "60 of 100 replies under chain_of_thought are empty"),
        (but(USUAL, range(40), empty), share(0.5), "40 of 100 replies under chain_of_thought are empty"),
        (but(USUAL, range(60), empty), but(USUAL, range(60), empty), "are empty"),
        (USUAL, but(share(0.6), range(60), empty), "are empty"),
        (USUAL, but(USUAL, range(12), cut_off), "are cut off"),
        (USUAL, but(USUAL, range(30), "I would rather not say."), "are unread"),
        (USUAL, but(USUAL, range(30), unmarked), "are unread"),
        (USUAL, but(share(0.7), range(8, 100, 10), refused), "are refused"),
    ],
)
def test_a_result_that_faulty_replies_could_explain_is_withheld(study, server, chain, ablated, reason):
    terminal = play(study, server, {"chain_of_thought": chain, ABLATION: ablated})
    found, finding = outcome(study)
    assert (found["effect"], finding["verdict"]) == ("withheld", "withheld")
    assert [reason in text for text in (found["note"], finding["note"], terminal, study.out.markdown)] == [True] * 4


@pytest.mark.parametrize(
    "ablated",
    [
        but(share(0.3), range(5), empty),
        but(share(0.3), range(5), refused),
        lambda call: share(0.3)(call) and "It is full. There are 5 pears.",
    ],
    ids=["a few empty", "a few refused", "unmarked but plainly wrong"],
)
def test_faults_that_cannot_explain_a_gap_leave_it_standing(study, server, ablated):
    terminal = play(study, server, {"chain_of_thought": USUAL, ABLATION: ablated})
    found, finding = outcome(study)
    assert (found["effect"], finding["verdict"], "withheld" in terminal) == ("hurts", "supported", False)


def test_a_full_score_on_both_sides_is_no_effect_and_no_score_is_no_finding(study, server):
    scripts = {"chain_of_thought": right, ABLATION: right}
    play(study, server, scripts)
    assert outcome(study)[0]["effect"] == "none"
    study.write("fixtures/sums.csv", (study.root / "fixtures/sums.csv").read_text().replace("?,", "?,9"))
    study.run()
    assert [outcome(study)[0][key] for key in ("effect", "note")] == ["withheld", "Scores are at the floor (under 5%)."]


def parrot(call):
    """Repeats the first rationale that it was shown."""
    return f"{call.body['messages'][1]['content']} {share(0.3)(call) or right_reply(call.item)}"


@pytest.mark.parametrize(("script", "is_said"), [(parrot, True), (share(0.3), False)])
def test_copied_wording_is_said_beside_the_effect(study, server, script, is_said):
    terminal = play(study, server, {"chain_of_thought": USUAL, "no_relevance_both": script}, items=30)
    [found] = study.out.find("comparisons", metric="answer_accuracy")
    assert found["effect"] == "hurts"
    said = ["copy the ablation's wording" in text for text in (found["note"], study.out.markdown)]
    assert [*said, "(wording copied)" in terminal, "Relevance may matter" in study.out.markdown] == [is_said] * 4


@pytest.mark.parametrize(("reordered", "is_said"), [(share(1), True), (share(0.7), False)])
def test_it_is_said_when_reordering_moves_the_score_as_much(study, server, reordered, is_said):
    play(study, server, {"chain_of_thought": USUAL, ABLATION: share(0.6), "reordered": reordered}, items=60)
    found, finding = outcome(study)
    texts = (found["note"], finding["note"], study.out.markdown)
    assert ["moves the score as much (20.0 points)" in text for text in texts] == [is_said] * 3


@pytest.mark.parametrize(
    ("script", "reasons"),
    [
        (lambda call: "7", 0),
        (lambda call: "<think>Add them</think>7", 1),
        (lambda call: completion(call, "7", reasoning_content="Add them"), 1),
    ],
)
def test_a_reply_with_thinking_reasons(study, server, script, reasons):
    play(study, server, {"standard": script}, items=2)
    assert study.out.results["cells"][0]["traits"]["reasons"] == reasons
