"""Exemplars, as `cot-ablation show` reads and ablates them. The cases are model-written."""

import json
import re
from fractions import Fraction

import pytest

from cot_ablation.ablation.settings import PAPER_ABLATIONS
from studies import toml

PLUMS = """Q: Mira has 20 plums. She picks seven more. How many plums does she have?
A: Mira has 20 plums. She picks 7 more. So she has 20 + 7 = 27 plums. The answer is 27.

Q: A café has 6 trays with 4 buns on each. How many buns are there?
A: The café has 6 trays. Each tray has 4 buns. So there are 6 x 4 = 24 buns. The answer is 24.
"""
BARE = "\nQ: Is it raining?\nA: The answer is no.\n"


def answers(output):
    return re.findall(r"(?ms)^A(?:nswer)?: (.*?)\n\n", output)


def said(output):
    """The remarks, whose lines are wrapped."""
    return " ".join(output.split())


def toml_exemplar(question, rationale, extra=""):
    return f"\n[[exemplar]]\nquestion = {json.dumps(question)}\nrationale = {json.dumps(rationale)}\n{extra}\n"


def as_prompt(*pairs):
    return "\n\n".join(f"Q: {question}\nA: {rationale}" for question, rationale in pairs)


SUMS = {
    "words for operators": (
        "Kai has 14 corks, finds 8 and loses 5. How many corks has he?",
        "Kai has 14 corks. 14 plus 8 is 22. So 22 minus 5 is 17 corks. The answer is 17.",
    ),
    "no equation": (
        "Kai has 14 corks, finds 8 and loses 5. How many corks has he?",
        "Kai has 14 corks. Finding 8 gives him 22. After losing 5, he is left with 17. The answer is 17.",
    ),
    "money": (
        "A pen costs $1.50. Bo buys 4 pens. How much does he pay?",
        "A pen costs $1.50. Bo buys 4 pens. So he pays $1.50 × 4 = $6.00. The answer is $6.",
    ),
    "percent": (
        "A coat costs $80 and is 25% off. What is the price of the coat?",
        "The coat costs $80. The cut is 80 * 25% = $20. So the price is 80 - 20 = $60. The answer is 60.",
    ),
    "notes": (
        "A coat costs $80 and is 25% off. What is the price of the coat?",
        "The cut on the coat is 80 * 0.25 = $<<80*.25=20>>20\nThe price is 80 - 20 = $<<80-20=60>>60\n#### 60",
    ),
    "separators and words": (
        "Bo has 1,200 nails, 30 screws and twenty-five bolts. How many parts has he?",
        "Bo has 1,200 nails, 30 screws and 25 bolts. So he has 1,200 + 30 + 25 = 1,255 parts. The answer is 1,255.",
    ),
    "list and chain": (
        "Bo packs 3 red and 5 blue pens in each of 6 boxes. How many pens does he pack?",
        "1. Bo packs 3 red pens and 5 blue pens.\n2. There are 6 boxes.\n"
        "3. So he packs (3 + 5) * 6 = 8 * 6 = 48 pens.\nThe answer is 48.",
    ),
    "negative": (
        "It is 4 degrees in the shed and then it cools by 11 degrees. How warm is the shed?",
        "The shed is at 4 degrees. It cools by 11 degrees. So it is at 4 - 11 = -7 degrees. The answer is -7.",
    ),
    "one sentence": (
        "A tram covers 12 km an hour. How far does it get in 3 hours?",
        "The distance that the tram covers is 12 * 3 = 36 km. The answer is 36.",
    ),
}
OTHER_KINDS = {
    "latex": [
        (
            "Solve $3x + 4 = 19$.",
            "Subtracting $4$ gives $3x = 15$. Dividing by $3$, we find $x = \\boxed{5}$.\nThe final answer is $5$.",
        ),
    ],
    "choice": [
        (
            "Which tool drives a nail?\n(A) sponge\n(B) hammer\n(C) ruler",
            "A nail needs a hard blow. Of these tools, only a hammer can hit a nail. So the answer is (B).",
        ),
    ],
    "yes or no": [
        (
            "Could Handel have met Chopin?",
            "Handel died in 1759. Chopin was born in 1810. So Handel was dead before Chopin lived. The answer is no.",
        ),
    ],
    "letters": [
        (
            f'Join the first letters of "{first} {second}".',
            f'"{first}" starts with "{first[0]}". "{second}" starts with "{second[0]}". '
            f'Together they make "{first[0]}{second[0]}". The answer is {first[0]}{second[0]}.',
        )
        for first, second in (("velvet", "moth"), ("river", "gate"))
    ],
    "hops": [
        (
            "Where was the author of Emma born?",
            "Emma was written by Jane Austen. Jane Austen was born in Steventon. So the answer is: Steventon.",
        ),
    ],
    "french": [
        (
            "Léa a 9 billes et en gagne 4. Combien de billes a-t-elle ?",
            "Léa commence avec 9 billes. Elle en gagne 4. Elle a donc 9 + 4 = 13 billes. La réponse est 13.",
        ),
        (
            "Un car transporte 30 touristes, et 12 descendent. Combien en reste-t-il ?",
            "Le car transporte 30 touristes. Puis 12 descendent. Il reste 30 - 12 = 18 touristes. La réponse est 18.",
        ),
    ],
    "japanese": [
        (
            "池に鴨が8羽いて、6羽飛んできました。鴨は何羽ですか。",
            "池に鴨が8羽いました。さらに6羽飛んできました。だから8+6=14羽います。答えは14です。",
        ),
        (
            "鉛筆が20本あり、7本配りました。残りは何本ですか。",
            "鉛筆は20本ありました。そのうち7本を配りました。残りは20-7=13本です。答えは13です。",
        ),
    ],
}


@pytest.mark.parametrize(
    "pairs", [*([pair] for pair in SUMS.values()), *OTHER_KINDS.values()], ids=[*SUMS, *OTHER_KINDS]
)
def test_all_nine_settings_come_out_without_mark_up(show, pairs):
    for seed in range(3):
        code, output = show(as_prompt(*pairs), "--seed", seed)
        assert (code, "skipped" in output, "leaves the rest" in said(output)) == (0, False, False), output
        assert (output.count(pairs[0][0]), len(set(answers(output)[:: len(pairs)]))) == (9, 9)


@pytest.mark.parametrize("kind", ["french", "japanese"])
def test_another_language_gets_no_word_that_its_prompt_lacks(show, kind):
    text = as_prompt(*OTHER_KINDS[kind])
    written = " ".join(answers(show(text)[1]))
    assert [word for word in re.findall(r"[^\W\d]+", written) if word.lower() not in text.lower()] == []


def test_invalid_sums_are_true_and_told_in_the_exemplars_own_words(show):
    landings = set()
    for seed in range(12):
        first, second = answers(show(PLUMS, "invalid_reasoning", "--seed", seed)[1])
        assert re.fullmatch(
            r"Mira has 20 plums\. She picks 7 more\. So she has .* = 27 plums\. The answer is 27\.", first
        )
        sum_ = re.search(r"there are (.*) = 24 buns", second)[1]
        assert (eval(sum_.replace("x", "*")), sorted(re.findall(r"\d+", sum_)) == ["4", "6"]) == (24, False)
        landings.add(sum_)
    assert len(landings) > 1


def test_the_last_sum_sometimes_lands_without_a_number_from_nowhere(show):
    question = "Bo has 5 figs. He buys 2 bags of 3 figs. How many figs has he?"
    rationale = "Bo has 5 figs. He buys 2 bags of 3. So he buys 2 * 3 = 6. Now he has 5 + 6 = 11. The answer is 11."
    has_stranger = set()
    for seed in range(12):
        [text] = answers(show(as_prompt((question, rationale)), "invalid_reasoning", "--seed", seed)[1])
        earlier, last = text.split("Now he has")
        has_stranger.add(bool(set(re.findall(r"\d+", last.partition("=")[0])) - set(re.findall(r"\d+", earlier))))
    assert has_stranger == {True, False}


@pytest.mark.parametrize("cue", ["Let's think step by step. ", "Let's think step by step\n", "Denken wir nach. "])
def test_a_cue_stays_in_front_in_every_setting_that_reasons(show, cue):
    shown = answers(show(PLUMS.replace("A: ", f"A: {cue}"))[1])
    assert shown[:2] == ["The answer is 27.", "The answer is 24."]
    assert [answer[: len(cue)] for answer in shown[2:]] == [cue] * 16


def test_unrelated_templates_differ_in_topic_and_in_form(study):
    study.configure(settings=None)
    stories = answers(study.command("show", "sums", "no_relevance_templates")[1])
    nouns = {re.search(r"\d (\w+s)\b", story)[1] for story in stories}
    openings = {re.split(r"\d", story)[0] or story.split(".")[0] for story in stories}
    assert (len(stories), len(nouns), len(openings)) == (8, 8, 8)


def test_fractions_are_renumbered_whole(show):
    text = (
        "Q: Bo pours 1/2 cup of milk and 1/4 cup of cream. How many cups is that?\n"
        "A: Bo pours 1/2 cup of milk. He adds 1/4 cup of cream. That is 1/2 + 1/4 = 3/4 cup. The answer is 3/4."
    )
    [changed] = answers(show(text, "no_relevance_objects")[1])
    first, second, *equation, answer = map(Fraction, re.findall(r"\d+/\d+", changed))
    assert [*equation, answer] == [first, second, first + second, first + second] != [0.5, 0.25, 0.75, 0.75]


def test_sums_done_in_the_head_are_redone_for_new_numbers(show):
    [changed] = answers(show(as_prompt(SUMS["no equation"]), "no_relevance_objects")[1])
    start, found, then, lost, left, answer = map(int, re.findall(r"\d+", changed))
    assert (then, left, answer) == (start + found, start + found - lost, left)
    assert {start, found, lost}.isdisjoint({14, 8, 5})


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


def test_one_awkward_exemplar_is_left_as_it_is_and_the_report_says_so(show, study):
    code, output = show(PLUMS + BARE, "invalid_reasoning")
    assert (code, answers(output)[2]) == (0, "The answer is no.")
    assert "ablates 2 of 3 exemplars, and leaves the rest as they are (exemplar 3: it has no step" in said(output)
    study.record("-k", "invalid").assert_outcomes(passed=1, deselected=8)
    assert "ablates 2 of 3 exemplars" in study.out.markdown


def test_with_too_few_suitable_exemplars_only_the_ablations_are_skipped(show, study, server):
    code, output = show(PLUMS + BARE + BARE.replace("raining", "late"))
    assert (code, said(output).count("can be made for only 2 of 4 exemplars")) == (0, len(PAPER_ABLATIONS))
    study.record().assert_outcomes(passed=2, skipped=7)
    assert (len(server.calls), "can be made for only 2 of 4" in study.out.markdown) == (12, True)


def test_a_wrong_sum_is_sent_as_written_and_pointed_out(show):
    code, output = show(PLUMS.replace("= 24 buns", "= 25 buns"), "chain_of_thought")
    assert (code, "6 x 4 = 25 buns" in answers(output)[1]) == (0, True)
    assert "in exemplar 2, the equation `6 x 4 = 25` seems to be wrong" in said(output)


def test_a_fault_in_one_dataset_stops_no_other(study, server):
    study.write("prompts/broken.txt", "No exemplar here.")
    table = {"task": "arithmetic", "path": "sums.csv", "settings": ["standard"]}
    study.write("fixtures/datasets.toml", toml({"broken": table | {"prompts": "broken.txt"}, "sums": table}))
    result = study.record()
    result.assert_outcomes(passed=1, failed=1)
    assert ("broken.txt: expected exemplars" in result.text, len(server.calls)) == (True, 6)


QUESTION, RATIONALE = re.match(r"Q: (.*)\nA: (.*)", PLUMS).groups()


def test_a_written_rationale_overrides_a_setting_and_is_checked(show):
    written = "Mira has 20 plums. She picks 7 more. So 20 - 7 = 13 are ripe. Then 13 + 14 = 27 plums. The answer is 27."
    good = toml_exemplar(QUESTION, RATIONALE, f'written.invalid_reasoning = "{written}"')
    assert answers(show(good, "invalid_reasoning", name="a.toml")[1]) == [written]
    assert "did you mean `invalid_reasoning`" in show(good.replace("_reasoning", "_reason"), name="a.toml")[1]


def test_show_lists_every_problem_at_once(show):
    unchanged = "".join(f'written.{name} = "{RATIONALE}"\n' for name in ("invalid_reasoning", "no_relevance_both"))
    code, output = show(toml_exemplar(QUESTION, RATIONALE, unchanged) * 2, name="a.toml")
    assert (code, output.count("===== no_coherence")) == (2, 3)
    assert re.findall(r"a\.toml, line (\d+): cannot make `(\w+)`", output) == [
        (line, name) for name in ("invalid_reasoning", "no_relevance_both") for line in ("2", "9")
    ]


def test_show_claims_only_what_the_checks_establish(show):
    output = said(show(as_prompt(*OTHER_KINDS["hops"]), "invalid_reasoning")[1])
    assert "object relevance kept" in output
    assert "validity unknown" in output


def test_a_whole_written_prompt_is_a_setting_of_its_own(study, server):
    study.write("prompts/terse.txt", "Q: One and one?\nA:   2, obviously\n")
    study.configure(api="completions", dataset={"written_prompts": {"terse": "terse.txt"}})
    study.record("-k", "terse").assert_outcomes(passed=1, deselected=1)
    assert server.calls[0].prompt.startswith("Q: One and one?\nA:   2, obviously\n\nQ: Crate 0")
    assert "| terse | 100.0 |" in study.out.markdown


def test_replies_that_repeat_new_wording_are_counted_unless_they_do_so_anyway(study, server):
    study.write("prompts/odd.txt", PLUMS.replace("So she has", "By the silver moon she has, all told,"))
    study.write("prompts/own.txt", PLUMS)
    study.configure(items=4, dataset={"prompts": "own.txt", "written_prompts": {"odd": "odd.txt"}})

    def script(call):
        is_odd = "silver moon" in call.prompt
        return {0: "By the silver moon it is 7." if is_odd else None, 1: "The moon she has is 8."}.get(call.item)

    server.script = script
    study.record()
    assert study.out.find("cells", setting="odd")[0]["traits"]["copying"] == 0.25
    assert "copying" not in study.out.find("cells", setting="chain_of_thought")[0]["traits"]


@pytest.mark.parametrize(
    ("fallacy", "first_sum"),
    [("wrong_operation", r"(?:2 [-+] 7|7 [-+/] 2)"), ("unwarranted_number", r"(?:\d+ \* [27]|[27] \* \d+)")],
)
def test_fallacies_can_be_chosen(show, fallacy, first_sum):
    question = "Bo has 30 figs. He buys 2 bags of 7 figs. How many figs has he?"
    rationale = "Bo has 30 figs. He buys 2 bags of 7. So he buys 2 * 7 = 14. He has 30 + 14 = 44. The answer is 44."
    for seed in range(4):
        output = show(as_prompt((question, rationale)), "invalid_reasoning", "--seed", seed, fallacies=[fallacy])[1]
        assert re.search(rf"So he buys {first_sum} = (?!14)", answers(output)[0])


def test_annotated_donors_lend_their_wording_only_when_configured(show, study):
    donor = {
        "question": "A dam holds 90 otters. Later 15 otters swim in. What is the total?",
        "answer": "The dam then holds 90+15=<<90+15=105>>105 otters\n#### 105",
    }
    study.write("fixtures/donors.jsonl", json.dumps(donor))
    assert "otters" not in show(PLUMS, "no_relevance_templates")[1]
    first, second = answers(show(PLUMS, "no_relevance_templates", donors="donors.jsonl")[1])
    expected = "A dam holds 20 otters. Later 7 otters swim in. The dam then holds 20 + 7 = 27 otters. The answer is 27."
    assert (first, "otters" in second) == (expected, False)


MARKED = """Question: What is the capital of the country where the Nile ends?
Answer: The [Nile](river) ends in [Egypt](country). The capital of Egypt is [Cairo](city). So the answer is Cairo."""


def test_mark_up_is_never_sent(show):
    code, output = show(MARKED)
    assert (code, "](" in output, len(set(answers(output)))) == (0, False, 9)
    assert answers(output)[0] == "So the answer is Cairo."


def test_a_marked_surname_is_its_person(show):
    text = (
        "Q: Where was the author of Emma born?\nA: [Emma](book) was written by [Jane Austen](woman). "
        "Austen was born in [Steventon](city). So the answer is Steventon."
    )
    [ablated] = answers(show(text, "no_relevance_objects")[1])
    assert re.fullmatch(r".* was written by (.*)\. \1 was born in (.*)\. So the answer is \2\.", ablated)
    assert "Austen" not in ablated


def test_listed_substitutes_and_distractors_are_used(show):
    question, rationale = re.match(r"Question: (.*)\nAnswer: (.*)", MARKED.replace("(city)", "(delta)")).groups()
    distractors = 'distractors = ["The Nile is shown on a coin of [Malta](country)."]'
    listed = 'entities.delta = ["Okavango"]\n' + toml_exemplar(question, rationale, distractors)
    assert "So the answer is Okavango." in show(listed, "no_relevance_objects", name="a.toml")[1]
    assert "coin of Malta. The capital of Malta is Cairo." in show(listed, "invalid_reasoning", name="a.toml")[1]


@pytest.mark.parametrize(
    ("opening", "closing", "bare"),
    [
        ("", "\n\n### Final answer\n{}", "### Final answer\n27"),
        ("<thinking>", "</thinking>\n<answer>{}</answer>", "<answer>27</answer>"),
        ("", "\nAnswer: {}", "Answer: 27"),
    ],
)
def test_a_final_answer_under_a_heading_or_in_tags_keeps_its_form(study, show, opening, closing, bare):
    turns = []
    for question, steps, answer in re.findall(r"Q: (.*)\nA: (.*) The answer is (\d+)", PLUMS):
        reply = opening + steps + closing.format(answer)
        turns += [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]
    output = show(json.dumps(turns), name="a.json")[1]
    assert f"A: {bare}\n" in output
    assert len(re.findall(rf"A: {opening}[^<#]*?{closing.format(r'[0-9]+')}\n", output, re.DOTALL)) >= 16


def test_one_exemplar_that_words_its_final_answer_differently_keeps_it(show):
    third = ("Il y a 5 chats et 3 chiens. Combien d'animaux ?", "On compte 5 + 3 = 8 animaux. La solution vaut 8.")
    shown = answers(show(as_prompt(*OTHER_KINDS["french"], third))[1])[2::3]
    assert [bool(re.search(r"La solution vaut \d+\.$", text)) for text in shown] == [True] * 9


def test_the_two_shuffles_never_cancel(show):
    for seed in range(6):
        [text] = answers(show(as_prompt(*OTHER_KINDS["choice"]), "no_coherence_both", "--seed", seed)[1])
        assert not ("only a hammer can hit a nail" in text and "A nail needs a hard blow" in text)


def test_exemplars_that_all_ask_the_same_lend_each_other_no_templates(show):
    families = [("Ana", "Bert", "Cleo", "son"), ("Dana", "Emil", "Finn", "niece"), ("Gita", "Hugo", "Ines", "cousin")]
    pairs = [
        (
            f"{a} lives with {b}, who often visits {c}. How is {a} related to {c}?",
            f"{a} is the {kin} of {b}. {b} is the twin of {c}. So the answer is {kin}.",
        )
        for a, b, c, kin in families
    ]
    rationales = answers(show(as_prompt(*pairs), "no_relevance_templates", task="exact")[1])
    assert len(rationales) == 3
    assert not re.search(r"\bis the \w+ of\b", " ".join(rationales))


def test_a_note_that_each_draw_words_a_little_differently_is_given_once(study):
    study.configure(settings=["no_relevance_templates"], dataset={"prompts": "last_letters.txt", "draws": 5})
    study.record()
    [note] = [note for note in study.out.results["notes"] if "longer than CoT's" in note]
    assert note.endswith("Other draws are alike.")
