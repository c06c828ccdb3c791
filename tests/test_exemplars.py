"""Exemplar files, as `cot-ablation show` reads and ablates them."""

import json
import re
from fractions import Fraction

import pytest

PLUMS = """Q: Mira has 20 plums. She picks seven more. How many plums does she have?
A: Mira has 20 plums. She picks 7 more. So she has 20 + 7 = 27 plums. The answer is 27.

Q: A café has 6 trays with 4 buns on each. How many buns are there?
A: The café has 6 trays. Each tray has 4 buns. So there are 6 x 4 = 24 buns. The answer is 24.
"""


@pytest.fixture
def show(study):
    def show(content, *arguments, name="own.txt", **dataset):
        study.write(f"prompts/{name}", content)
        study.configure(settings=None, dataset={"prompts": name} | dataset)
        return study.command("show", "sums", *arguments)

    return show


def answers(output):
    return re.findall(r"(?ms)^A(?:nswer)?: (.*?)\n\n", output)


def toml_exemplar(question, rationale, extra=""):
    return f"\n[[exemplar]]\nquestion = {json.dumps(question)}\nrationale = {json.dumps(rationale)}\n{extra}\n"


@pytest.mark.parametrize(
    "saved",
    [
        PLUMS.encode("utf-8-sig"),
        PLUMS.encode("utf-16"),
        PLUMS.encode("cp1252"),
        PLUMS.replace("\n", "\r\n"),
        PLUMS.replace("\n", "\r"),
        PLUMS.replace("\n", "  \n"),
        PLUMS.replace("\n\n", "\n"),
        "\n\n" + PLUMS.replace("\nA: ", "\n\n  A:") + "\n\n",
        PLUMS + "\nQ: {question}\nA:",
        PLUMS.replace("é", "e\u0301"),
    ],
    ids=range(10),
)
def test_a_prompt_file_gives_the_same_prompts_however_it_was_saved(show, saved):
    clean = show(PLUMS)
    assert clean[0] == 0
    assert show(saved) == clean


def test_labels_and_an_instruction_are_kept(show):
    text = "Work step by step.\n\n" + PLUMS.replace("Q:", "Question:").replace("A:", "Answer:")
    assert "Work step by step.\n\nQuestion: Mira has 20" in show(text, "invalid_reasoning")[1]
    assert answers(show(text, "standard")[1]) == ["27", "24"]
    assert "Work step by step.\n\nQuestion: {question}\nAnswer:\n" in show(text, "zero_shot")[1]


@pytest.mark.parametrize(
    ("question", "rationale"),
    [
        (
            "Kai has 14 corks, finds 8 and loses 5. How many corks has he?",
            "Kai has 14 corks. 14 plus 8 is 22. So 22 minus 5 is 17 corks. The answer is 17.",
        ),
        (
            "Kai has 14 corks and finds 8. How many corks has he?",
            "Let's think step by step. Kai has 14 corks. He finds 8. So he has 14 + 8 = 22. The answer is 22.",
        ),
        (
            "A pen costs $1.50. Bo buys 4 pens. How much does he pay?",
            "A pen costs $1.50. Bo buys 4 pens. So he pays $1.50 × 4 = $6.00. The answer is $6.",
        ),
        (
            "A coat costs $80 and is 25% off. What is the price of the coat?",
            "The coat costs $80. The cut is 80 * 25% = $20. So the price is 80 - 20 = $60. The answer is 60.",
        ),
        (
            "A coat costs $80 and is 25% off. What is the price of the coat?",
            "The cut on the coat is 80 * 0.25 = $<<80*.25=20>>20\nThe price is 80 - 20 = $<<80-20=60>>60\n#### 60",
        ),
        (
            "Bo has 1,200 nails, 30 screws and twenty-five bolts. How many parts has he?",
            "Bo has 1,200 nails, 30 screws and 25 bolts. So he has 1,200 + 30 + 25 = 1,255 parts. The answer is 1,255.",
        ),
        (
            "Bo packs 3 red and 5 blue pens in each of 6 boxes. How many pens does he pack?",
            "1. Bo packs 3 red pens and 5 blue pens.\n2. There are 6 boxes.\n"
            "3. So he packs (3 + 5) * 6 = 8 * 6 = 48 pens.\nThe answer is 48.",
        ),
        (
            "It is 4 degrees in the shed and then it cools by 11 degrees. How warm is the shed?",
            "The shed is at 4 degrees. It cools by 11 degrees. So it is at 4 - 11 = -7 degrees. The answer is -7.",
        ),
    ],
    ids=[
        "words for operators",
        "cue",
        "money",
        "percent",
        "notes",
        "separators and words",
        "list and chain",
        "negative",
    ],
)
def test_arithmetic_is_parsed_unaided(show, question, rationale):
    for seed in range(3):
        code, output = show(f"Q: {question}\nA: {rationale}", "--seed", seed)
        assert code == 0, output
        assert (output.count(question), len(set(answers(output)))) == (9, 9)


def test_a_cue_stays_in_front_and_a_fraction_is_one_answer(show):
    text = PLUMS.replace("A: ", "A: Let's think step by step. ")
    assert [answer[:26] for answer in answers(show(text)[1])[2:]] == ["Let's think step by step. "] * 16
    text = "Q: Bo eats 2 of 8 slices. What part is that?\nA: Bo eats 2 / 8 = 1/4 of them. The answer is 1/4."
    assert answers(show(text, "standard")[1]) == ["1/4"]


def test_fractions_are_renumbered_whole(show):
    text = (
        "Q: Bo pours 1/2 cup of milk and 1/4 cup of cream. How many cups is that?\n"
        "A: Bo pours 1/2 cup of milk. He adds 1/4 cup of cream. That is 1/2 + 1/4 = 3/4 cup. The answer is 3/4."
    )
    [changed] = answers(show(text, "no_relevance_objects")[1])
    first, second, *equation, answer = map(Fraction, re.findall(r"\d+/\d+", changed))
    assert [*equation, answer] == [first, second, first + second, first + second] != [0.5, 0.25, 0.75, 0.75]


def test_an_implied_constant_stays_unless_toml_says_otherwise(show):
    question = "Bo has 9 cards. He gets two cards each from Ann and Cy. How many cards has he?"
    rationale = "Bo has 9 cards. He gets 2 each. So he gets 2 * 2 = 4 cards. Now he has 9 + 4 = 13. The answer is 13."
    [default] = answers(show(toml_exemplar(question, rationale), "no_relevance_objects", name="a.toml")[1])
    assert re.search(r"gets ([3-9]) each. So he gets \1 \* 2 =", default)
    both = toml_exemplar(question, rationale, "question_uses = { 2 = 2 }")
    assert re.search(r"gets ([3-9]) \* \1 =", answers(show(both, "no_relevance_objects", name="a.toml")[1])[0])


def test_a_number_used_twice_changes_both_times_and_one_becomes_plural(show):
    text = (
        "Q: There is 1 box of 30 figs. Bo doubles the figs and adds the box. How many things are there?\n"
        "A: There is 1 box. It has 30 figs. So 30 + 30 = 60 figs. Then 60 + 1 = 61 things. The answer is 61."
    )
    [changed] = answers(show(text, "no_relevance_objects")[1])
    assert re.match(r"There are \d boxes\. It has (\d+) figs\. So \1 \+ \1 =", changed)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLUMS.replace("= 24 buns", "= 25 buns"), "own.txt, line 4: the equation `6 x 4 = 25` is wrong"),
        (PLUMS.replace(" The answer is 24.", ""), "own.txt, line 4: a rationale needs its steps and then a final"),
        (PLUMS.replace("\nA: The café", " The café"), "own.txt, line 4: this exemplar has no answer"),
        (PLUMS.replace("6 x 4 = 24", "24"), "own.txt, line 4: cannot make `"),
        (PLUMS.replace("answer is 24", "answer is 25"), "own.txt, line 4: the final answer, 25, is not what the steps"),
        (PLUMS.replace("answer is 24", "answer is 24, on 6 trays"), "line 4: the final-answer sentence has several"),
        (PLUMS + "A: Or 25.", "own.txt, line 4: this exemplar has two answers"),
        ("Mira has 20 plums.", "own.txt: expected exemplars"),
        (b"\x00\x01\x02\x89PNG" * 9, "own.txt: not readable as text"),
        ("x" * 2_000_001, "own.txt: larger than the limit of 2 MB"),
    ],
    ids=range(10),
)
def test_a_bad_exemplar_is_refused_with_its_place_and_reason(show, text, message):
    code, output = show(text)
    assert (code, message in output) == (2, True), output


def test_a_written_rationale_overrides_a_setting_and_is_checked(show):
    question, rationale = re.match(r"Q: (.*)\nA: (.*)", PLUMS).groups()
    written = "Mira has 20 plums. She picks 7 more. So 20 - 7 = 13 are ripe. Then 13 + 14 = 27 plums. The answer is 27."
    good, bad = (toml_exemplar(question, rationale, f'written.invalid_reasoning = "{t}"') for t in (written, rationale))
    assert answers(show(good, "invalid_reasoning", name="a.toml")[1]) == [written]
    assert "a.toml, line 2: cannot make `invalid_reasoning`: in the written" in show(bad, name="a.toml")[1]
    assert "did you mean `invalid_reasoning`" in show(good.replace("_reasoning", "_reason"), name="a.toml")[1]


def test_a_whole_written_prompt_is_a_setting_of_its_own(study, server):
    study.write("prompts/terse.txt", "Q: One and one?\nA:   2, obviously\n")
    study.configure(api="completions", dataset={"written_prompts": {"terse": "terse.txt"}})
    study.record("-k", "terse").assert_outcomes(passed=1, deselected=1)
    assert server.calls[0].prompt.startswith("Q: One and one?\nA:   2, obviously\n\nQ: Crate 0")
    assert "| terse | 100.0 |" in study.out.markdown


def test_fallacies_can_be_chosen(show):
    for seed in range(5):
        [text, _] = answers(show(PLUMS, "invalid_reasoning", "--seed", seed, fallacies=["unwarranted_number"])[1])
        assert not re.search(r"20 . 7 =", text)


def test_annotated_donors_lend_their_wording_only_when_configured(show, study):
    donor = {
        "question": "A dam holds 90 otters. Later 15 otters swim in. What is the total?",
        "answer": "The dam then holds 90+15=<<90+15=105>>105 otters\n#### 105",
    }
    study.write("fixtures/donors.jsonl", json.dumps(donor))
    assert "otters" not in show(PLUMS, "no_relevance_templates")[1]
    first, second = answers(show(PLUMS, "no_relevance_templates", donors="donors.jsonl")[1])
    assert (
        first
        == "A dam holds 20 otters. Later 7 otters swim in. The dam then holds 20 + 7 = 27 otters. The answer is 27."
    )
    assert "otters" not in second


QA_TEXT = """Question: What is the capital of the country where the Nile ends?
Answer: The [Nile](river) ends in [Egypt](country). The capital of Egypt is [Cairo](city). So the answer is Cairo."""


def test_qa_mark_up_is_never_sent(show):
    code, output = show(QA_TEXT, task="qa")
    assert (code, "](" in output, len(set(answers(output)))) == (0, False, 9)
    assert answers(output)[0] == "So the answer is Cairo."


def test_a_surname_is_its_person_and_a_pronoun_is_refused(show):
    text = (
        "Q: Where was the author of Emma born?\nA: [Emma](book) was written by [Jane Austen](woman). "
        "Austen was born in [Steventon](city). So the answer is Steventon."
    )
    for setting in ("no_relevance_objects", "invalid_reasoning"):
        [ablated] = answers(show(text, setting, task="qa")[1])
        assert "Austen" not in ablated
    assert "a step starts with `She`" in show(text.replace(". Austen", ". She"), task="qa")[1]


def test_qa_needs_marked_entities_of_a_known_type(show):
    assert (
        "mark each entity once" in show(re.sub(r"\[(\w+)\]\(\w+\)", r"\1", QA_TEXT), "invalid_reasoning", task="qa")[1]
    )
    assert "too few other entities of type `delta`" in show(QA_TEXT.replace("(city)", "(delta)"), task="qa")[1]
    question, rationale = re.match(r"Question: (.*)\nAnswer: (.*)", QA_TEXT.replace("(city)", "(delta)")).groups()
    listed = 'entities.delta = ["Okavango"]\n' + toml_exemplar(question, rationale)
    assert "So the answer is Okavango." in show(listed, "no_relevance_objects", name="a.toml", task="qa")[1]
