"""Datasets from files as people save them, and from the generators."""

import datetime
import io
import json
import re
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.last_letters import last_letters
from cot_ablation.datasets.two_hop import two_hop
from cot_ablation.datasets.word_problems import scenarios, word_problems
from cot_ablation.scoring.gold import read_gold
from cot_ablation.study.study import Study
from cot_ablation.text.words import topic_words
from dataset_files import pairs
from studies import CHECKOUT

CLEAN = 'question,answer\n"Zoë has 1,000 figs, and 200 more?",1200\nHow much is a café ticket?,5\n'
EXPECTED = [("Zoë has 1,000 figs, and 200 more?", ("1200",)), ("How much is a café ticket?", ("5",))]
RECORDS = [{"question": question, "answer": int(answer)} for question, (answer,) in EXPECTED]


@pytest.fixture
def load(study):
    def load(content, name="own.csv", **dataset):
        study.write(f"fixtures/{name}", content)
        study.configure(dataset={"path": name} | dataset)
        loaded = Study(study.root)
        return loaded.items("sums").problems

    return load


SAVED = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "semicolons.csv": f"sep=;\nquestion;answer\n{EXPECTED[0][0]};1,200\n{EXPECTED[1][0]};$5\n",
    "title.CSV": "My questions,\n,\n"
    + CLEAN.replace("question,answer", " Question , ANSWER ").replace("0\n", "0\n\n,\n"),
    "spelling.csv": CLEAN.replace(",1200", ', "$1,200.00"').replace(",5", ",5 dollars"),
    "unicode.tsv": f"id\tanswer\tquestion\n1\t1 200\t{EXPECTED[0][0]}\n2\t5.0\t{EXPECTED[1][0]}".encode("utf-16"),
    "array.json": json.dumps(RECORDS, indent=2),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_gives_the_same_problems_however_it_was_saved(load, name):
    assert pairs(load(SAVED[name], name)) == EXPECTED


def workbook(rows):
    book, output = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(output)
    return output.getvalue()


def test_xlsx(load):
    rows = [["Quiz"], [], ["Question", "Answer"], [EXPECTED[0][0], 1200.0], [], [EXPECTED[1][0], "$5"]]
    assert pairs(load(workbook(rows), "own.xlsx")) == EXPECTED
    with pytest.raises(StudyError, match=r"row 2: the answer is a datetime"):
        load(workbook([["question", "answer"], ["When?", datetime.datetime(1932, 5, 29)]]), "own.xlsx")
    with pytest.raises(StudyError, match=r"own\.xlsx: not a readable xlsx file"):
        load(CLEAN, "own.xlsx")


def test_parquet(load, tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist(RECORDS), tmp_path / "own.parquet")
    assert pairs(load((tmp_path / "own.parquet").read_bytes(), "own.parquet")) == EXPECTED
    with pytest.raises(StudyError, match="not a readable Parquet file"):
        load(CLEAN, "own.parquet")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("question,answer\nHow many?,1,200\n", "a.csv", "a.csv, row 2: more cells than the header"),
        ("question,answer,steps\nHow many?,1,200\n", "a.csv", "a.csv, row 2: a comma seems to split a cell"),
        ("question,answer,notes\nOne?,1\nCost?,$1,200.50\n", "a.csv", "row 3: a comma seems to split a cell"),
        ("question,answer,notes\nIn May, how many?,3\n", "a.csv", "row 2: a comma seems to split a cell"),
        ("question,answer,\nCost?,1,200\n", "a.csv", "row 2: more cells than the header"),
        ('question\tanswer\n"One?\t1\nTwo?\t2\nSix"\t6\n', "a.tsv", "row 2: the question holds further rows"),
        ("question,answer\nOne?,1\nquestion,answer\n", "a.csv", "row 3: the header again"),
        ("question,answer\nHow many?,2 dozen\n", "a.csv", "`2 dozen` is not a number"),
        ('question,answer,steps\nHow many?,26,"13,26"\n', "a.csv", "row 2: the steps `13,26` is ambiguous"),
        ("question,answer,steps\nHow many?,26,add them\n", "a.csv", "the step `add them` is not a number"),
        ("question,answer\nOne?,1\nTwo?,\n", "a.csv", "a.csv, row 3: the answer is empty"),
        ("question,answer\nOne?,1\nTotal,1\n", "a.csv", "row 3: `Total` looks like a summary row"),
        ("question,answer\n,1\n", "a.csv", "a.csv, row 2: the question is empty"),
        ("question,answer\nHow many?,lots\n", "a.csv", "row 2: the answer `lots` is not a number"),
        ("question,answer\nHow many?,3-Apr\n", "a.csv", "row 2: the answer `3-Apr` is not a number"),
        ("question,answer\nHow many?,5k\n", "a.csv", "row 2: the answer `5k` is not a number"),
        ("question;answer\nHow many?;1,5\n", "a.csv", "row 2: the answer `1,5` is ambiguous"),
        ("question;answer\nHow many?;0,125\n", "a.csv", "is ambiguous"),
        ("question;answer\nHow many?;1.200\n", "a.csv", "row 2: the answer `1.200` is ambiguous"),
        ('question,answer\n"How many?,1\nTwo?,2\n', "a.csv", "look for an unmatched quote"),
        ("question,answer,Answer\nOne?,1,2\n", "a.csv", "two columns are called `answer`"),
        ("Frage,Lösung\nOne?,1\n", "a.csv", "a.csv: found no columns `question` and `answer` among Frage, Lösung"),
        ("question,answer\n", "a.csv", "a.csv: no questions found"),
        ('{"question": "One?", "answer": 1}\n{"question": "Two?"}', "a.jsonl", "a.jsonl, line 2: the answer is empty"),
        (
            '{"question": "One?", "answer": 1}\n{"question": ',
            "a.jsonl",
            "a.jsonl: not valid JSON: Expecting value: line 2",
        ),
        ('[{"question": "One?", "answer": 1}, 2]', "a.json", "a.json, item 2: expected an object"),
        ("question,answer", "a.docx", "a.docx: unknown format"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_place(load, content, name, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        load(content, name)


def test_a_file_past_the_limit_is_refused_unread(study):
    with (study.root / "fixtures/sums.csv").open("wb") as file:
        file.truncate(200_000_001)
    assert "sums.csv: larger than the limit of 200 MB" in study.run().text


def test_valid_utf_8_is_never_taken_for_another_encoding(load):
    assert {problem.question for problem in load("question,answer\n" + "What is √4?,2\n" * 59)} == {"What is √4?"}
    assert pairs(load("question;answer\n5€+3€;8€".encode("cp1252"))) == [("5€+3€", ("8",))]


def test_lists_in_cells_and_blank_entities(load):
    [problem] = load("question,answer,entities\nWhere?,\"['Paris', 'City of Light']\",\n", task="qa")
    assert (problem.answers, problem.entities) == (("Paris", "City of Light"), None)


def test_decimal_commas_apply_to_steps_too(load):
    [problem] = load("question;answer;steps\nA?;2.407,5;1.200 * 2 = 2.400. 2.400 + 7,5 = 2.407,5", decimal=",")
    assert read_gold(problem.steps).derived == (2400, 2407.5)


def test_decimal_commas_mapped_columns_and_several_answers(load):
    text = "Frage;Lösung\nEins?;1,5\nZwei?;1.200 | 3/4\n"
    problems = load(text, decimal=",", columns={"question": "frage", "answer": "Lösung"})
    assert pairs(problems) == [("Eins?", ("1.5",)), ("Zwei?", ("1200", "3/4"))]


def test_gold_steps_in_every_layout(load):
    rows = [
        {"question": "A?", "answer": "He has 3*4=<<3*4=12>>12 figs\nThen 12+1,000=<<12+1000=1012>>1,012\n#### 1,012"},
        {"question": "B?", "answer": 1012, "steps": "He has 3 bags. 3 * 4 = 12 in 2 days; 12 + 1,000 = 1,012."},
        {"question": "C?", "answer": 1012, "Gold steps": ["3 x 4 = 12", "12 + 1000 = 1012"]},
        {"question": "D?", "answer": 1012, "steps": [12, 1012]},
        {"question": "E?", "answer": "1.012 Thousand", "steps": "12; 1,012"},
    ]
    problems = load(json.dumps(rows), "own.json")
    assert {(problem.answers, read_gold(problem.steps).derived) for problem in problems} == {(("1012",), (12, 1012))}


def test_without_gold_steps_the_inter_columns_are_not_applicable(study):
    study.write("fixtures/sums.csv", "question,answer\nCrate 1?,8\n")
    study.record()
    assert "| CoT (Chain-of-thought prompting) | 100.0 |" in study.out.markdown


def test_qa_answers_and_entities(load):
    [problem] = load("question,answer,entities\nWhere?,UK|United Kingdom,Dickens|Charles Dickens; Kent\n", task="qa")
    assert (problem.answers, problem.entities) == (
        ("UK", "United Kingdom"),
        (("Dickens", "Charles Dickens"), ("Kent",)),
    )


def test_a_sample_is_seeded_in_file_order_and_grows_without_changing(load):
    text = "question,answer\n" + "".join(f"Item {n}?,{n}\n" for n in range(100))
    small, large, other = (
        [int(problem.answers[0]) for problem in load(text, sample=size, seed=seed)]
        for size, seed in ((10, 0), (20, 0), (10, 1))
    )
    assert (len(small), small == sorted(small), set(small) < set(large), small == other) == (10, True, True, False)


@settings(max_examples=25)
@given(st.integers(), st.integers(1, 5), st.sampled_from([10, 30, 500, 10**6]))
def test_each_generated_answer_follows_from_its_steps(seed, depth, largest):
    problems = word_problems(33, seed, (depth, depth), largest)
    assert len({problem.question for problem in problems}) == 33
    for problem in problems:
        available = [int(number) for number in re.findall(r"\d+", problem.question)]
        assert max(available) <= largest
        for left, symbol, right, result in re.findall(r"<<(\d+)(.)(\d+)=(\d+)>>", problem.steps):
            a, b = int(left), int(right)
            assert {"+": a + b, "-": a - b, "*": a * b, "/": a / b}[symbol] == int(result) > 0
            available.remove(a)
            available.remove(b)
            available.append(int(result))
        assert (available, len(read_gold(problem.steps).derived)) == ([int(problem.answers[0])], depth)


@pytest.mark.parametrize("make", [partial(word_problems, depths=(1, 5), largest=30), last_letters])
def test_generated_sets_grow_without_changing_and_differ_by_seed(make):
    small, large, other = make(50, 1), make(100, 1), make(50, 2)
    assert small == large[:50]
    assert not set(small) & set(other)


def test_there_are_over_30_scenarios_and_none_is_an_exemplars():
    things = {re.search(r"{} (?:clean )?(\w+)", scenario["start"])[1] for scenario in scenarios()}
    assert len(things) >= 30
    assert not topic_words(" ".join(things)) & topic_words((CHECKOUT / "prompts/arithmetic.txt").read_text())


def test_no_two_hop_question_gives_away_its_entity_or_answer():
    problems = two_hop(0)
    assert len({problem.question for problem in problems}) == len(problems) > 100
    for problem in problems:
        names = "|".join(map(re.escape, (*problem.answers, *problem.entities[0])))
        assert not re.search(rf"\b(?:{names})\b", problem.question, re.IGNORECASE)


def test_last_letters_are_those_of_the_words_asked_and_no_exemplar_shows_one_of_the_words():
    shown = set(re.findall(r'word "(\w+)"', (CHECKOUT / "prompts/last_letters.txt").read_text()))
    for problem in last_letters(2000, 0):
        words = problem.question.split('"')[1].split()
        assert problem.entities == tuple((word[-1],) for word in words)
        assert problem.answers == ("".join(word[-1] for word in words),)
        assert shown.isdisjoint(words)
        assert not {"a", "i"} & set(problem.answers[0])
