"""Datasets in the shapes in which they are published. The rows are model-written."""

import io
import json
import re
import tomllib
import tracemalloc
from functools import partial

import pytest

from cot_ablation.core.errors import StudyError
from cot_ablation.scoring.gold import read_gold
from cot_ablation.study.study import Study
from dataset_files import DatasetFile, lines, offered, pairs
from scripted_server import right_reply
from studies import CHECKOUT

STORIES = ["A kiln holds 8 jugs and 3 crack.", "Ivo plants 6 rows of 7 leeks."]
ASKS = ["How many are whole?", "How many leeks is that?"]
WHOLE = [f"{story} {ask}" for story, ask in zip(STORIES, ASKS, strict=True)]
EXPECTED = [(WHOLE[0], ("5",)), (WHOLE[1], ("42",))]
ROWS = [{"question": question, "answer": answer} for question, (answer,) in EXPECTED]


@pytest.fixture
def file(tmp_path):
    return partial(DatasetFile, tmp_path)


def shaped(shape):
    return [shape(*row) for row in zip(STORIES, ASKS, WHOLE, (5, 42), strict=True)]


def turn(role, content):
    return {"role": role, "content": content}


@pytest.mark.parametrize(
    "content",
    [
        {"canary": "x", "keywords": ["a"], "examples": shaped(lambda _, __, q, a: {"input": q, "target": str(a)})},
        {"data": {"test": ROWS}, "authors": [{"name": "Ivo"}]},
        {"p1": ROWS[0], "p2": ROWS[1]},
        {"question": WHOLE, "answer": [5, 42]},
        {"question": {"0": WHOLE[0], "1": WHOLE[1]}, "answer": {"0": 5, "1": 42}},
        shaped(lambda _, __, q, a: {"prompt": [turn("user", q)], "reward_model": {"style": "", "ground_truth": a}}),
        shaped(lambda _, __, q, a: {"sQuestion": f" {q} ", "lSolutions": [float(a)]}),
        shaped(lambda s, _, q, a: {"Question": q, "Body": s.upper(), "Answer": f"{a} (whole jugs)"}),
        shaped(lambda _, __, q, a: {"problem": q, "answer": f"So it is $\\boxed{{{a}}}$.", "context": None}),
        shaped(lambda _, __, q, a: {"question": q, "answer": a, "seed_question": "Why 2?", "context_id": "c1"}),
    ],
)
def test_shapes_that_need_no_key(file, content):
    assert pairs(file("own.json", content).problems()) == EXPECTED


ADVISED = {
    "body.json": (shaped(lambda s, k, _, a: {"Body": s, "Question": k, "Answer": a}), "template"),
    "camel.json": (shaped(lambda s, k, _, a: {"storyText": s, "question": k, "answer": a}), "template"),
    "any_name.json": (shaped(lambda s, k, _, a: {"given": s, "question": k, "answer": a}), "template"),
    "inside.json": (shaped(lambda s, k, _, a: {"question": {"passage": s, "text": k}, "answer": a}), "template"),
    "body.csv": (f"context,question,answer\n{STORIES[0]},{ASKS[0]},5\n{STORIES[1]},{ASKS[1]},42", "template"),
    "bare.tsv": (f"{WHOLE[0]}\t5\n{WHOLE[1]}\t42\n", "header"),
    "bare.csv": (f"1;{WHOLE[0]};5\n2;{WHOLE[1]};42\n", "header"),
    "answer_first.csv": (f"5,{WHOLE[0]}\n42,{WHOLE[1]}\n", "header"),
    "bare.jsonl": (lines([WHOLE[0], 5], [WHOLE[1], 42]), "header"),
    "bare.json": ([[WHOLE[0], 5], [WHOLE[1], 42]], "header"),
    "splits.json": ({"train": ROWS[:1], "test": ROWS}, "rows"),
    "named.csv": (f"Nr,Aufgabe,Lösung\n1,{WHOLE[0]},5\n2,{WHOLE[1]},42\n", "columns"),
    "nested.json": (shaped(lambda _, __, q, a: {"id": "x", "item": {"ask": q, "gold": a}}), "columns"),
    "fields.json": (shaped(lambda _, __, q, a: {"question": q, "answer": {"number": a, "unit": "x"}}), "columns"),
    "chat.json": (
        shaped(lambda _, __, q, a: {"prompt": [turn("user", q), turn("assistant", str(a))], "answer": a}),
        "columns",
    ),
    "gaps.jsonl": (
        lines(ROWS[0], {"question": "Who?", "answer": "None"}, {"question": "Why?"}, ROWS[1]),
        "skip_unanswerable",
    ),
}


@pytest.mark.parametrize("name", ADVISED)
def test_the_advice_in_a_refusal_works_when_followed(file, name):
    content, key = ADVISED[name]
    items, added = file(name, content).as_advised()
    assert (pairs(items.problems), list(added)) == (EXPECTED, [key])


@pytest.mark.parametrize(
    ("question", "others", "fill"),
    [
        ("A kiln holds number0 jugs and number1 crack.", {"Numbers": "8.0 3.0"}, "Numbers"),
        ("A kiln holds number1 jugs and number2 crack.", {"id": 4, "given": [8, 3]}, "given"),
        ("A kiln holds N_00 jugs and N_01 crack.", {"num_list": "[8, 3]"}, "num_list"),
        ("A kiln holds [NUM] jugs and [NUM] crack.", {"values": "8, 3"}, "values"),
        ("A kiln holds {all} jugs and {some} crack.", {"vars": {"some": 3, "all": 8}}, "vars"),
        ("A kiln holds {{all}} jugs and {{some}} crack.", {"all": 8, "some": 3}, True),
    ],
)
def test_placeholders_are_filled_or_kept_as_the_refusal_offers(file, question, others, fill):
    own = file("own.json", [{"question": question, "answer": 5} | others])
    assert offered(own.refusal()) == [{"fill": fill}, {"fill": False}]
    assert [own.problems(fill=choice)[0].question for choice in (fill, False)] == [STORIES[0], question]


def test_where_the_first_row_may_be_an_item_a_header_is_offered_too(file):
    items, _ = file("own.tsv", "Capital of Peru\tLima\nCapital of Mali\tBamako\n", task="qa").as_advised(choosing=1)
    assert pairs(items.problems) == [("Capital of Peru", ("Lima",)), ("Capital of Mali", ("Bamako",))]


def test_a_placeholder_without_a_value_is_refused(file):
    own = file("own.csv", "question,numbers,answer\nAdd number0 to number2.,1 2,3\n")
    assert "row 2: found no value for the placeholder `number2`" in own.refusal(fill="numbers")


@pytest.mark.parametrize(
    ("task", "question"),
    [("arithmetic", r"What is \frac {a} {b} for a = 2b?"), ("math", "Is {x} a set?"), ("exact", "Close: { [ {a}")],
)
def test_braces_of_other_kinds_are_no_placeholders(file, task, question):
    assert pairs(file("own.json", [{"question": question, "answer": "2"}]).problems(task=task)) == [(question, ("2",))]


def test_a_column_can_be_left_out_on_purpose_beside_others(file):
    own = file("own.json", shaped(lambda s, k, _, a: {"body": s, "table": "x | y", "question": k, "answer": a}))
    assert offered(own.refusal(ignore=["table"]))[1] == {"ignore": ["table", "body"]}
    assert [problem.question for problem in own.as_advised(choosing=1)[0].problems] == ASKS


def test_a_context_on_a_late_row_only_is_noticed(file):
    own = file("own.jsonl", lines(*ROWS, {"question": "And now?", "answer": 1, "context": "One more jug."}))
    assert "line 3: `context` looks like part of the question" in own.refusal()


def test_a_template_reaches_nested_fields_and_lists(file):
    row = {"docs": [{"id": 1, "title": "Kilns", "lines": ["Hot.", "Dry."]}], "ask": {"Text": "Wet?"}, "answer": 0}
    [problem] = file("own.json", [row]).problems(template="{docs}\n{{{ask.text}}} {docs.0.id} \\boxed{}")
    assert problem.question == "Kilns\nHot.\nDry.\n{Wet?} 1 \\boxed{}"


@pytest.mark.parametrize("name", ["question.__class__", "question.0", "question!r", "question:>9", "question[0]", "0"])
def test_a_template_evaluates_nothing(file, name):
    assert f"found no column `{name}`" in file("own.json", ROWS).refusal(template=f"{{question}} {{{name}}}")


@pytest.mark.parametrize(
    ("name", "content", "keys", "message"),
    [
        ("a.json", ROWS, {"group": "kind"}, "a.json: found no column `kind` among question, answer"),
        ("a.json", ROWS, {"template": "question"}, "`template` names no column"),
        ("a.json", {"test": ROWS}, {"rows": "tests"}, 'rows = "test"'),
        ("a.json", ROWS, {"rows": "test"}, "delete `rows`"),
        ("a.json", ROWS, {"answer_is": "text"}, '`answer_is` needs task = "choice"'),
        ("a.json", ROWS, {"answer_pattern": "(a"}, "`answer_pattern` is not a regular expression"),
        ("a.csv", "question,answer\nOne?,1", {"rows": "test"}, "`rows` names a key of a JSON file"),
        ("a.csv", "question,answer\nOne?,1", {"header": ["question", "answer"]}, "has a header of its own"),
        ("a.csv", "question,answer\nOne?,1", {"template": "{bdy} {question}"}, "found no column `bdy`"),
        ("a.csv", "body,question,answer\n,One?,1", {"template": "{body} {question}"}, "the column `body` is empty"),
        ("a.tsv", "One?\t1", {"header": ["question", "gold"]}, "`header` in datasets.toml names no column `answer`"),
        ("a.tsv", "One?\tx\t1", {"header": ["question", "answer"]}, "row 1: more cells than the header"),
        ("a.csv", "question,answer\nOne?,x", {"skip_unanswerable": True}, "No row has a usable answer in `answer`"),
        ("a.csv", "question,answer\nOne?,5 (thousand)", {}, "`5 (thousand)` is not a number"),
        ("a.csv", "question,answer\nOne?,5 (or 6)", {}, "`5 (or 6)` is not a number"),
        ("a.csv", "question,answer\nOne?,maybe", {"task": "yes_no"}, "`maybe` is neither yes nor no"),
        ("a.json", [{"question": "Sort?", "answer": ["a", "b"]}], {"task": "exact"}, "the answer is a list"),
        ("a.csv", "problem,solution\nWhy?,It is so as we all know it.", {"task": "math"}, "has no answer in a \\boxed"),
    ],
)
def test_keys_and_golds_that_cannot_work_are_refused(file, name, content, keys, message):
    assert message in file(name, content).refusal(**keys)


@pytest.mark.parametrize(
    ("task", "cell", "answers"),
    [
        ("arithmetic", 2 / 7, ("0.2857142857142857",)),
        ("arithmetic", 1.25e-9, ("0.00000000125",)),
        ("arithmetic", "$-\\dfrac{5}{6}$", ("-5/6",)),
        ("arithmetic", "2\\frac12", ("5/2",)),
        ("arithmetic", "\\$1{,}250", ("1250",)),
        ("arithmetic", "90^\\circ", ("90",)),
        ("arithmetic", "7.5 (cm2)", ("7.5",)),
        ("qa", True, ("yes",)),
        ("qa", "False", ("no", "False")),
        ("qa", {"value": "Oslo", "aliases": ["Christiania", "Oslo"]}, ("Oslo", "Christiania")),
        ("qa", "{}", ("{}",)),
        ("yes_no", False, ("no",)),
        ("yes_no", "TRUE", ("yes",)),
        ("yes_no", 1, ("yes",)),
        ("yes_no", "No. Jugs are not alive.", ("no",)),
        ("math", "First $\\boxed{1}$, then $\\boxed{\\{\\frac{1}{2}\\}}$.", ("\\{\\frac{1}{2}\\}",)),
        ("math", "It is $\\boxed 7$.", ("7",)),
        ("math", "$|x|$", ("|x|",)),
        ("math", "[0, 1]", ("[0, 1]",)),
        ("exact", "[ a | b ]", ("[ a | b ]",)),
        ("exact", "['a']", ("['a']",)),
        ("exact", "#### 03/09/1998", ("03/09/1998",)),
        ("exact", ".. #### ..#", (".. #### ..#",)),
        ("qa", "mother-sister #### aunt", ("aunt",)),
        ("yes_no", "Jugs are not alive.\n#### False", ("no",)),
    ],
)
def test_gold(file, task, cell, answers):
    assert pairs(file("own.json", [{"question": "Well?", "answer": cell}]).problems(task=task)) == [("Well?", answers)]


def test_mathematics_is_not_a_number_and_the_advice_is_its_task(file):
    golds = ["(1,7)", "\\frac{2}{9}", "3\\sqrt{5}"]
    own = file("own.json", [{"problem": f"Case {gold}?", "answer": gold} for gold in golds])
    assert "item 1: the answer `(1,7)` is not a number" in own.refusal()
    assert [problem.answers[0] for problem in own.as_advised()[0].problems] == golds
    items, _ = own.as_advised(choosing=1)
    assert [problem.answers for problem in items.problems] == [("2/9",)]
    assert items.notes[0].startswith("Left out 2 of 3 rows without a usable answer, such as own.json, item 1")


@pytest.mark.parametrize(
    ("steps", "derived"),
    [
        (["X=((9.0+4.0)*2.0)"], (13, 26)),
        ("( ( 9.0 + 4.0 ) * 2.0 )", (13, 26)),
        ("2 * (9 + 4) = x", (13, 26)),
        ("/ - 56 4 2", (52, 26)),
        ("30-x=4", None),
        ("lcm(2,13)=26", None),
    ],
)
def test_an_equation_as_the_steps(file, steps, derived):
    [problem] = file("own.json", [{"question": "Well?", "answer": 26, "steps": steps}]).problems()
    assert (problem.steps and read_gold(problem.steps).derived) == derived


def test_placeholders_in_the_steps_are_filled_too(file):
    own = file("own.csv", "Question,Numbers,Equation,Answer\nTake number0 from number1.,3 8,- number1 number0,5\n")
    assert own.problems(fill="Numbers", columns={"steps": "Equation"})[0].steps == "<<8-3=5>>"


def saved(book):
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def test_formats_on_empty_cells_of_a_workbook_cost_no_memory(file):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["question", "answer"], [WHOLE[0], 5], [WHOLE[1], 0.42]):
        book.active.append(row)
    for place in ("B3", "XFD2", "Z20000"):
        book.active[place].number_format = "0%"
    own = file("own.xlsx", saved(book))
    tracemalloc.start()
    try:
        problems, (_, peak) = own.problems(), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (pairs(problems), peak < 10_000_000) == (EXPECTED, True)


def test_a_workbook_with_several_sheets_and_no_header(file):
    book = pytest.importorskip("openpyxl").Workbook()
    for sheet in (book.active, book.create_sheet("Copy")):
        sheet.append([WHOLE[0], 5])
        sheet.append([WHOLE[1], 42])
    items, added = file("own.xlsx", saved(book)).as_advised()
    assert (pairs(items.problems), list(added)) == (EXPECTED, ["header", "rows"])


EXEMPLAR = "Q: a KILN holds 8 jugs\nand 3 crack.  How many are whole?\nA: It keeps 8 - 3 = 5. The answer is 5.\n"


@pytest.mark.parametrize("keys", [{"prompts": "own.txt"}, {"written_prompts": {"mine": "own.txt"}}])
def test_an_item_that_is_an_exemplar_is_left_out_and_named(file, keys):
    own = file("own.json", ROWS, **keys)
    own.write("prompts/own.txt", EXEMPLAR)
    items = own.items(sample=1)
    assert (pairs(items.problems), WHOLE[0] in items.notes[0]) == (EXPECTED[1:], True)
    assert pairs(own.problems(keep_exemplar_items=True)) == EXPECTED
    own.write("fixtures/own.json", ROWS[:1])
    assert own.as_advised()[1] == {"keep_exemplar_items": True}


def test_an_exemplar_is_known_as_an_item_although_only_the_prompt_labels_its_parts(file):
    own = file("own.json", ROWS, prompts="own.txt")
    parts = [(STORIES[0], ASKS[0]), ("A pond has 8 frogs and 3 leave.", "How many stay?")]
    shown = (f"Context:\n{story}\n\nQuestion: {ask}\nAnswer: 8 - 3 = 5. The answer is 5." for story, ask in parts)
    own.write("prompts/own.txt", "\n\n".join(shown))
    assert pairs(own.problems()) == EXPECTED[1:]


def test_a_choice_may_follow_its_working(file):
    rows = [{"question": "Which is red? (A) a leek (B) a cherry", "answer": "Leeks are green. #### B"}]
    assert [problem.answers for problem in file("own.json", rows).problems(task="choice")] == [("B",)]


def test_every_setting_loses_the_exemplar_of_one_and_the_report_says_so(study, server):
    study.write("prompts/own.txt", "Q: Crate 2 holds 2 pears and gets 7 more. How many now?\nA: The answer is 9.\n")
    study.configure(dataset={"written_prompts": {"mine": "own.txt"}})
    study.record()
    assert sorted(call.item for call in server.calls) == [0, 0, 1, 1, 3, 3, 4, 4, 5, 5]
    assert "Left out 1 of 6 items that the prompt also shows" in study.out.markdown


def test_show_ends_on_the_first_item_with_its_gold(study):
    study.write("fixtures/own.json", json.dumps([{"question": "Which?", "options": ["jug", "leek"], "answer": "leek"}]))
    study.write("prompts/own.txt", EXEMPLAR)
    study.configure(dataset={"task": "choice", "path": "own.json", "prompts": "own.txt"})
    code, output = study.command("show", "sums")
    assert (code, output.strip().endswith("\nWhich?\n(A) jug\n(B) leek\n\n----- gold: B")) == (0, True), output


def test_groups_are_one_unit_in_comparisons_claims_and_the_gate(study, server):
    """Ten questions in ten variants each, of which the settings differ on one."""
    rows = [{"question": f"Crate {n}?", "answer": n + 7, "kind": n // 10} for n in range(100)]
    study.write("fixtures/own.json", json.dumps(rows))

    def run(*options, **keys):
        study.configure(settings=("standard", "chain_of_thought"), dataset={"path": "own.json"} | keys)
        text = study.run(*options).text
        return study.out.results["comparisons"][0]["p_value"], study.out.results["findings"][0]["verdict"], text

    server.script = lambda call: right_reply(call.item if call.item < (60 if " = " in call.prompt else 50) else 999)
    assert run("--cot-record", "--cot-pin")[:2] == (pytest.approx(2**-9), "supported")
    assert run(group="kind")[:2] == (pytest.approx(1), "inconclusive")

    server.script = lambda call: right_reply(call.item if call.item < 50 else 999)
    assert "REGRESSION" in run("--cot-record", "--cot-afresh")[2]
    assert "REGRESSION" not in run(group="kind")[2]


BBH_PROMPT = """canary GUID 0000
-----
Tell the day.

Q: Today is Friday. What was yesterday?
Options:
(A) Thursday
(B) Sunday
A: Let's think step by step.
Today is Friday. The day before Friday is Thursday. So the answer is (A).
"""


def test_the_manuals_tables_read_the_published_shapes(study, server):
    tables = re.findall(r"(?ms)^```toml\n(.*?)^```", (CHECKOUT / "docs/datasets.md").read_text(encoding="utf-8"))
    assert max(table.count("\n") for table in tables) <= 6
    day = "Today is Monday. What is next?\nOptions:\n(A) Friday\n(B) Tuesday"
    examples = [{"input": day, "target": "(B)"}, {"input": f"Again: {day}", "target": "Friday, Tuesday"}]
    files = {
        "date_understanding.json": {"canary": "0000", "examples": examples},
        "SVAMP.json": [
            {"ID": "1", "Body": STORIES[0], "Question": ASKS[0], "Equation": "( 8.0 - 3.0 )", "Answer": 5.0}
        ],
        "AQuA/test.json": {"question": WHOLE[0], "options": ["A)4", "B)5"], "rationale": "8 - 3", "correct": "B"},
        "MATH/test/algebra/1.json": {"problem": "Halve $x$.", "level": "1", "solution": "So $\\boxed{\\frac{x}{2}}$."},
        "MATH/test/geometry/1.json": {"problem": "Sides?", "level": "1", "solution": "It has $\\boxed{3}$."},
    }
    for name, content in files.items():
        study.write(f"fixtures/{name}", json.dumps(content))
    study.write("prompts/date_understanding.txt", BBH_PROMPT)
    study.write("fixtures/datasets.toml", "\n".join(tables))
    loaded = Study(study.root)
    assert {name: pairs(loaded.items(name).problems) for name in loaded.datasets} == {
        "date_understanding": [(day, ("B",))],
        "svamp": EXPECTED[:1],
        "aqua": [(f"{WHOLE[0]}\n(A) 4\n(B) 5", ("B",))],
        "math": [("Halve $x$.", ("\\frac{x}{2}",)), ("Sides?", ("3",))],
    }
    server.script = lambda call: "After Monday comes Tuesday. So the answer is (B)."
    result = study.record("-k", "chain_of_thought-date_understanding")
    assert (result.ret, study.out.samples[0]["scores"]["answer_accuracy"]) == (0, 1), result.text


SUMS = ["17", "14", "12"]
RIGHT_REPLIES = {
    "aliases_ignored": ["UK", "Tomas Reyl", "EU"],
    "body_and_question": SUMS,
    "boolean_gold": ["no", "yes", "no"],
    "equation_as_steps": SUMS,
    "item_is_an_exemplar": SUMS[1:],
    "latex_gold": ["3/8"],
    "long_decimal_gold": ["0.6667", "0.000000375", "731450912.6"],
    "nested_examples": SUMS,
    "nested_fields": SUMS,
    "no_header": SUMS,
    "number_placeholders": SUMS,
    "options_dropped": ["(B)"] * 3,
    "repeated_rows": SUMS[:1],
    "unanswerable_row": SUMS[::2],
    "unit_in_brackets": SUMS,
}


@pytest.mark.parametrize("name", RIGHT_REPLIES)
def test_other_peoples_shapes_give_their_expected_values(study, server, outside, name):
    folder = outside / "datasets"
    tables = tomllib.loads((folder / "datasets.toml").read_text())
    assert tables.keys() == RIGHT_REPLIES.keys()
    table = tables[name]
    study.write("prompts/leak_prompt.txt", (folder / "leak_prompt.txt").read_bytes())
    own = DatasetFile(study.root, table["path"], (folder / table["path"]).read_bytes(), **table)
    items, added = own.as_advised(choosing=1 if name == "latex_gold" else 0)
    replies = dict(zip((problem.question for problem in items.problems), RIGHT_REPLIES[name], strict=True))

    study.configure(settings=("standard",), dataset=table | added)
    server.script = lambda call: next(f"The answer is {replies[asked]}." for asked in replies if asked in call.prompt)
    result = study.record()

    scores = [sample["scores"] for sample in study.out.samples]
    assert [each.get("answer_accuracy", each.get("answer_f1")) for each in scores] == [1] * len(replies), result.text
    assert bool(study.out.results["notes"]) == (len(replies) < 3)
    if RIGHT_REPLIES[name] is SUMS or name == "options_dropped":
        # Each story states two numbers, and each option one.
        assert all(len(re.findall(r"\b\d+\b", each.question)) == 2 + len(each.choices) for each in items.problems)
    if name == "equation_as_steps":
        assert [read_gold(problem.steps).derived for problem in items.problems] == [(17,), (14,), (12,)]


def test_a_key_for_files_is_refused_on_a_generator(study):
    study.write("fixtures/datasets.toml", '[sums]\ntask = "arithmetic"\ngenerator = "word_problems"\ngroup = "x"\n')
    with pytest.raises(StudyError, match="`group` says how to read a file"):
        Study(study.root)
