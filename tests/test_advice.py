"""What the first screen and the terminal say to do, in studies whose truth is scripted."""

import pytest

from cot_ablation.ablation.settings import CONTROLS, PAPER_ABLATIONS, TABLE_2
from scripted_models import WRONG, but, cut_off, empty, play, right, share
from scripted_server import completion, right_reply

USUAL = share(0.8)
PRICES = {"input": 2, "output": 8}


def bare(right_share):
    return lambda call: f"The answer is {call.item + 7 if call.item % 10 < 10 * right_share else 1}."


def looping(call):
    return completion(call, "The crate holds pears, and so the crate is full. " * 9, "length")


def everywhere(script, **others):
    return dict.fromkeys((*TABLE_2, *CONTROLS), script) | others


def slightly_off(script, *items):
    return but(script, items, WRONG)


FIVE_STUDIES = {
    "exemplars useless": (
        200,
        everywhere(slightly_off(right, 3, 4), zero_shot=slightly_off(right, 3, 4, 5), standard=bare(0.6)),
        "drop exemplars",
        ["**Drop the exemplars,", "The exemplars add nothing to the score", "Dropping them would save"],
    ),
    "only the format matters": (
        200,
        everywhere(USUAL, zero_shot=share(0.5), standard=bare(0.3), invalid_reasoning=slightly_off(USUAL, 1)),
        "keep",
        ["**Keep the exemplars for their format alone", "Validity does not matter", "Coherence does not matter"],
    ),
    "validity matters": (
        200,
        everywhere(USUAL, zero_shot=share(0.5), standard=bare(0.3), invalid_reasoning=share(0.4)),
        "keep",
        ["Their reasoning must be valid.**", "wrong reasoning (①) loses 40.0 points", "Relevance does not matter"],
    ),
    "too few items": (
        10,
        everywhere(USUAL, zero_shot=share(0.7), standard=bare(0.5), invalid_reasoning=share(0.6)),
        "add items",
        ["**Change nothing yet", "dropping them could lose up to", "items would settle it"],
    ),
    "an outage": (
        100,
        everywhere(
            USUAL,
            standard=bare(0.3),
            zero_shot=but(USUAL, range(60), empty),
            invalid_reasoning=but(USUAL, range(70, 100), empty),
        ),
        "fix replies",
        [
            "**Change nothing yet. First",
            "record invalid_reasoning and zero_shot again",
            "60 of 100 replies under zero_shot are",
        ],
    ),
}


def first_screen(study):
    return study.out.markdown.partition("## Effects")[0]


@pytest.mark.parametrize("name", FIVE_STUDIES)
def test_the_first_screen_and_the_terminal_say_what_to_do(study, server, name):
    items, scripts, decision, phrases = FIVE_STUDIES[name]
    terminal = play(study, server, scripts, items, prices=PRICES)
    [advice] = study.out.results["advice"]
    assert advice["decision"] == decision
    assert [phrase for phrase in phrases if phrase not in first_screen(study)] == []
    assert f"m on sums: {advice['action']}" in terminal
    assert len(first_screen(study).split()) < 300


def wordy(call):
    return "Let me see. " * 600 + (USUAL(call) or right_reply(call.item))


@pytest.mark.parametrize(
    ("others", "action"),
    [
        ({"zero_shot": share(0.4), "standard": bare(0.8)}, "Drop the rationales"),
        ({"zero_shot": share(1), "standard": bare(0.8)}, "Drop the exemplars"),
        ({"zero_shot": USUAL, "standard": bare(1)}, "Drop the rationales"),
        ({"zero_shot": but(USUAL, [8, 9], right)}, "Drop the exemplars"),
        ({"zero_shot": wordy}, "Keep the exemplars, but only because the replies cost more"),
        ({"standard": bare(0.3)}, "Keep the rationales."),
        ({"standard": bare(0.3), "zero_shot": cut_off}, "Change nothing yet. First raise max_tokens"),
        ({"standard": bare(0.3), "zero_shot": looping}, "Change nothing yet. First try a repetition penalty"),
        ({"standard": empty, "zero_shot": share(0.4)}, "Keep the exemplars. To learn what is withheld, check the"),
        ({"invalid_reasoning": share(0.4)}, "Run zero_shot and standard"),
        ({"chain_of_thought": share(0), "zero_shot": share(0)}, "CoT scores under 5%"),
        ({"chain_of_thought": share(0), "zero_shot": USUAL}, "Drop the exemplars"),
        ({"chain_of_thought": empty, "zero_shot": USUAL}, "Change nothing yet. First"),
    ],
)
def test_each_rule_of_the_advice(study, server, others, action):
    play(study, server, {"chain_of_thought": USUAL} | others)
    assert study.out.results["advice"][0]["action"].startswith(action)


def test_without_zero_shot_the_exemplars_are_not_said_to_be_needed(study, server):
    play(study, server, {"chain_of_thought": USUAL, "standard": bare(0.3)}, items=30)
    assert "Whether the exemplars are needed at all is untested" in first_screen(study)
    assert ("No exemplars" in first_screen(study), "Cost" in first_screen(study)) == (False, False)


def test_an_aspect_matters_if_breaking_a_part_of_it_hurts(study, server):
    scripts = dict.fromkeys(("chain_of_thought", *PAPER_ABLATIONS), USUAL) | {"no_coherence_templates": share(0.3)}
    play(study, server, scripts, items=30)
    assert "Coherence matters: shuffling (④) loses 50.0 points." in first_screen(study)


def test_tokens_and_cost_stand_beside_the_scores(study, server):
    study.configure(settings=["chain_of_thought", "zero_shot"], prices=PRICES)
    study.record()
    assert "| CoT | 100.0 |  | 100 + 20 | \\$0.360 |" in first_screen(study)


def test_what_is_known_to_matter_is_named_while_the_exemplars_worth_is_still_open(study, server):
    scripts = {"chain_of_thought": USUAL, "zero_shot": slightly_off(USUAL, 1, 2, 3), "no_relevance_both": share(0.2)}
    play(study, server, scripts, items=60)
    [advice] = study.out.results["advice"]
    assert advice["decision"] == "add items"
    assert advice["action"].endswith("the dataset has only 60. Meanwhile keep the reasoning relevant.")
