"""Multiple-choice items: where their options are, and what their gold means. The rows are model-written."""

from functools import partial

import pytest

from dataset_files import DatasetFile, offered

ASK = "Which holds water?"
TEXTS = ("a sieve", "a jug", "a net")
SENT = f"{ASK}\n(A) a sieve\n(B) a jug\n(C) a net"


@pytest.fixture
def file(tmp_path):
    return partial(DatasetFile, tmp_path, task="choice")


def read(own, **keys):
    return [(problem.question, problem.choices, problem.answers) for problem in own.problems(**keys)]


@pytest.mark.parametrize(
    "row",
    [
        {"options": TEXTS, "answer": "B"},
        {"options": ["A)a sieve", "B)a jug", "C)a net"], "correct": "b"},
        {"choices": {"B": "a jug", "A": "a sieve", "C": "a net"}, "answer": "(B)"},
        {"choices": {"text": TEXTS, "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"choices": [{"label": label, "text": text} for label, text in zip("ABC", TEXTS, strict=True)], "answer": "B."},
        {"question": {"stem": ASK, "choices": [{"text": text} for text in TEXTS]}, "answerKey": "B"},
        {"A": "a sieve", "B": "a jug", "C": "a net", "D": "", "answer": "A Jug"},
        {"Option 1": "a sieve", "Option 2": "a jug", "Option 3": "a net", "answer": "B) a jug"},
        {"options": "['a sieve' \"a jug\"\n 'a net']", "answer": "Option B"},
        {"options": "{'text': array(['a sieve', 'a jug', 'a net'], dtype=object), 'label': ['A', 'B', 'C']}"},
        {"options": "{1: 'a sieve', 2: 'a jug', 3: 'a net'}", "answer": 2},
        {"num_options": 3, "Answer options": TEXTS},
        {"options": "a ) a sieve , b ) a jug , c ) a net", "correct": "b"},
        {"options": "a sieve | a jug | a net", "answer": ["B"]},
        {"question": SENT, "options": TEXTS},
        {"question": SENT, "answer": "a jug"},
        {"target_scores": {"a sieve": 0, "a jug": 1, "a net": 0}},
    ],
)
def test_options_and_gold_in_every_shape(file, row):
    gold = {} if row.keys() & {"correct", "answerKey", "target_scores"} else {"answer": "B"}
    assert read(file("own.json", [{"question": ASK} | gold | row])) == [(SENT, TEXTS, ("B",))]


@pytest.mark.parametrize(
    ("question", "choices"),
    [
        ("Which? Answer Choices: (a) tin (b) lead", ("tin", "lead")),
        ("Ask A. Smith or B. Jones?\nA. tin\nB. lead\nGive a letter.", ("tin", "lead")),
        ("Which? (A) tin (B) lead (C) both (A) and (B)", ("tin", "lead", "both (A) and (B)")),
        ("Given (A) x, (B) y and (C) z:\n(A) tin\n(B) lead", ("tin", "lead")),
        ("Is it tin?\nOptions:\n- Yes\n- No", ("Yes", "No")),
    ],
)
def test_options_in_the_question_stay_as_they_are(file, question, choices):
    assert read(file("own.json", [{"question": question, "answer": "B"}])) == [(question, choices, ("B",))]


def numbered(options, golds):
    return [{"question": f"Case {n}?", "options": options, "answer": gold} for n, gold in enumerate(golds)]


@pytest.mark.parametrize(
    ("options", "golds", "letters"),
    [
        (TEXTS, [1, 0, 2], "BAC"),
        (TEXTS, ["1", 3.0, 2], "ACB"),
        (["2", "1", "7"], [1, 7, 2], "BCA"),
        (["2", "1", "7"], [1, 0, 2], "BAC"),
        (["1", "2", "3"], [3, 1], "CA"),
        (["B", "A", "O"], ["A", "C"], "AC"),
        (["B", "A", "O"], ["A", "O"], "BC"),
        (TEXTS, ["A", "a net"], "AC"),
    ],
)
def test_the_whole_file_decides_what_a_gold_means(file, options, golds, letters):
    assert "".join(answers[0] for *_, answers in read(file("own.json", numbered(options, golds)))) == letters


@pytest.mark.parametrize(
    ("options", "golds", "readings"),
    [
        (TEXTS, [1, 2], {"index_from_0": "BC", "index_from_1": "AB"}),
        (["3", "1", "2"], [1, 3], {"text": "BA", "index_from_1": "AC"}),
        (["$3.00", "$1.00", "$2.00"], [1, 3], {"text": "BA", "index_from_1": "AC"}),
        (["B", "A", "O"], ["A", "B"], {"letter": "AB", "text": "BA"}),
        (TEXTS, [0, 3], {"index_from_0": "A", "index_from_1": "C"}),
    ],
)
def test_what_the_file_leaves_open_is_refused_with_each_reading(file, options, golds, readings):
    own = file("own.json", numbered(options, golds), skip_unanswerable=True)
    found = {
        line["answer_is"]: "".join(answers[0] for *_, answers in read(own, **line)) for line in offered(own.refusal())
    }
    assert found == readings


def test_a_gold_that_is_no_option_is_refused_or_skipped(file):
    own = file("own.json", numbered(TEXTS, ["B", "a cup, or a mug", "D", -1]))
    assert "item 2: the answer `a cup, or a mug` is none of the 3 options" in own.refusal()
    assert len(own.as_advised()[0].problems) == 1


def test_without_options_skipping_is_not_offered(file):
    refusal = file("own.json", [{"question": ASK, "answer": "B"}]).refusal()
    assert ("found no options" in refusal, offered(refusal)) == (True, [])


def test_a_file_without_a_header_and_columns_of_other_names(file):
    assert read_advised(file("own.csv", f"{ASK},a sieve,a jug,a net,B\n")) == [SENT]
    own = file("own.csv", f"question,x,y,z,answer\n{ASK},a sieve,a jug,a net,B\n")
    assert read(own, columns={"options": ["x", "y", "z"]}) == [(SENT, TEXTS, ("B",))]


@pytest.mark.parametrize("options", [{"options": TEXTS}, dict(zip("ABC", TEXTS, strict=True))])
def test_under_another_task_options_are_not_dropped(file, options):
    own = file("own.json", [{"question": ASK, "answer": "B"} | options], task="qa")
    assert (read_advised(own), read_advised(own, choosing=1)) == ([SENT], [ASK])


def read_advised(own, choosing=0):
    return [problem.question for problem in own.as_advised(choosing)[0].problems]


@pytest.mark.parametrize(
    ("layouts", "sent"),
    [
        (["\nAnswer Choices: (a) tin (b) lead"] * 2, f"{ASK}\nAnswer Choices: (a) a sieve (b) a jug (c) a net"),
        ([" Choices: A) tin B) lead"] * 2, f"{ASK} Choices: A) a sieve B) a jug C) a net"),
        (["\nOptions:\nA. tin\nB. lead"] * 2, f"{ASK}\nOptions:\nA. a sieve\nB. a jug\nC. a net"),
        (["\nOptions:\n(A) tin\n(B) lead", " (a) tin (b) lead"], SENT),
    ],
)
def test_options_are_laid_out_as_the_exemplars_agree(file, layouts, sent):
    own = file("own.json", [{"question": ASK, "options": TEXTS, "answer": "B"}], prompts="own.txt")
    exemplars = (f"Q: Which is metal {n}?{layout}\nA: Tin is. The answer is (a).\n" for n, layout in enumerate(layouts))
    own.write("prompts/own.txt", "\n".join(exemplars))
    assert read(own) == [(sent, TEXTS, ("B",))]


def test_an_exemplar_is_known_however_its_options_are_laid_out(file):
    rows = [{"question": f"{ask}\nOptions:\nA. tin\nB. clay", "answer": "B"} for ask in (ASK, "Which melts?")]
    own = file("own.json", rows, prompts="own.txt")
    own.write("prompts/own.txt", f"Q: {ASK} (a) tin (b) clay\nA: Clay does. The answer is (b).\n")
    assert [problem.question for problem in own.problems()] == [rows[1]["question"]]


def test_yes_and_no_need_not_be_sent_as_options(file):
    own = file("own.json", [{"question": "Is tin metal?", "options": ["Yes", "No"], "answer": "Yes"}], task="yes_no")
    assert read(own) == [("Is tin metal?", (), ("yes",))]


def test_a_template_may_place_the_options(file):
    own = file("own.json", [{"question": ASK, "options": TEXTS, "answer": "B"}])
    assert read(own, template="{question}\n{options}\nPick one.") == [(f"{SENT}\nPick one.", TEXTS, ("B",))]


def test_the_same_question_with_other_options_is_another_item(file):
    rows = [{"question": ASK, "options": [f"tin {n}", "lead"], "answer": "A"} for n in range(20)]
    items = file("own.json", rows).items()
    assert (len(items.problems), "The answer is always option A" in items.notes[0]) == (20, True)
