"""Reading answers out of replies. The cases are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cot_ablation.analysis.reply_style import calculation_style
from cot_ablation.core.problem import Problem
from cot_ablation.scoring.cleaning import split_thinking
from cot_ablation.scoring.tasks import TASKS

SUM = Problem(
    "Ola packs 6 boxes of 8 jars over 3 days and breaks 5. How long, in minutes?",
    ("43",),
    "<<6*8=48>>\n<<48-5=43>>",
)
HOP = Problem("What is the capital of the country where Petra is?", ("Amman",), entities=(("Jordan",),))


def score(task, reply, problem=None, scoring="robust", cut_off=False):
    problem = problem or {"arithmetic": SUM, "qa": HOP}[task]
    return TASKS[task].scorers[scoring](split_thinking(reply)[0], problem, cut_off)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The answer is 0.", "0"),
        ("The answer is 43, since 5 of the 48 broke.", "43"),
        ("The answer is 48 - 5 = 43.", "43"),
        ("43 is the correct answer, out of 48.", "43"),
        ("The answer to your question is therefore about __43__ jars.", "43"),
        ("Answer: 6 boxes hold 6 * 8 = 48 jars. So 43 are left.", "43"),
        ("**Answer:** After 3 days Ola has 43 jars.", "43"),
        ("I think the answer is 43, as 5 of them broke.", "43"),
        ("To find the answer to this, take these steps:\n6 boxes hold 48 jars. So 43 are left.", "43"),
        ("Sure, here's my answer: Ola packs 48 jars. Then 48 - 5 = 43 are left.", "43"),
        ("She packs 48 jars. If you take away 5, that leaves 43.", "43"),
        ("She packs 48 jars. Note: 5 break. So 43 are left.", "43"),
        ('{"steps": 2, "answer": 43}', "43"),
        ("<answer>43</answer> (2 steps)", "43"),
        ("#### 2. Breakage\nShe ends with 43 jars.", "43"),
        ("So \\boxed{x = 1{,}043}", "1043"),
        ("\\[\\boxed{2\\tfrac{1}{4} \\text{ hours}}\\]", "9/4"),
        ("The answer is €12 500.", "12500"),
        ("The answer is $1.2 million.", "1200000"),
        ("The answer is 3 × 10^4.", "30000"),
        ("The answer is 1½.", "3/2"),
        ("The answer is two thirds.", "2/3"),
        ("The answer is negative forty-two.", "-42"),
        ("Final answer - 43", "43"),
        ("The answer is 7.50 m^2", "7.5"),
        ("The answer is 2,580 seconds, or 43 minutes.", "43"),
        ("The answer is 48. Oops, I mean 43.", "43"),
        ("The answer is 48. Sorry, 5 broke, so 48 - 5 = 43.", "43"),
        ("The answer is 43. If the answer were 48, none would have broken.", "43"),
        ("The answer is 43.\n\n**Question 2:** And 2 + 2?\nThe answer is 4.", "43"),
        ("Question: how many of 48 are left?\nThe answer is 43.", "43"),
        ("<think>The answer is 48.</think>Ola has 43 jars after 3 days.", "43"),
        ("**43 jars**\n\nShe packed 48 and broke 5.", "43"),
        ("She has 43 jars. Let me know about the other 2 boxes!", "43"),
        ("The answer is 2:50 pm.", None),
        ("With 6 boxes and no size given, there is not enough information.", None),
        ("The answer is 1/0.", None),
        ("<think>It is 43", None),
    ],
)
def test_robust_arithmetic(reply, answer):
    assert score("arithmetic", reply).extracted == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("So 6 * 8 = 48 and then", None),
        ("The answer is 4", None),
        ("The answer is 43. The answer is 43. The answer is 4", "43"),
        ("She has 43.\nQ: A new one has 7 and", "43"),
    ],
)
def test_a_reply_that_was_cut_off_counts_only_for_a_finished_answer(reply, answer):
    assert score("arithmetic", reply, cut_off=True).extracted == answer


@pytest.mark.parametrize(
    ("gold", "reply", "right"),
    [
        ("3/4", "0.75", 1),
        ("0.5", "2/4", 1),
        ("1/3", "0.333", 1),
        ("1/3", "0.3", 0),
        ("43", "43.004", 0),
        ("7", "-7", 0),
    ],
)
def test_numbers_compare_by_value(gold, reply, right):
    assert score("arithmetic", reply, Problem("?", ("999", gold))).metrics == {"answer_accuracy": right}


@pytest.mark.parametrize(
    "reply",
    [
        "She packs 6 * 8 = 48 jars in 3 days. Then 48 - 5 = 43. The answer is 43.",
        "1. Packed: \\(6 \\times 8 = 48\\)\n2. Left: \\(48 - 5 = \\mathbf{43}\\)\n\n\\boxed{43}",
        "- total = 6 × 8 = **48**\n- left = 48 − 5\n  = 43\n\nAnswer: 43",
        "\\begin{align*} t &= 6 \\cdot 8 \\\\ &= 48 \\\\ l &= t - 5 = 43 \\end{align*}",
    ],
)
def test_intermediate_steps_in_any_layout(reply):
    assert set(score("arithmetic", reply).metrics.values()) == {1}


def test_intermediate_scores_count_what_is_missed_and_what_is_extra():
    metrics = score("arithmetic", "6 * 8 = 48. 48 + 5 = 53. 53 + 1 = 54. The answer is 54.").metrics
    assert metrics == pytest.approx(
        {"answer_accuracy": 0, "inter_recall": 1 / 2, "inter_precision": 1 / 3, "inter_f1": 0.4}
    )


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("It is in Jordan. So the final answer (the city) is: Amman.", "Amman"),
        ("The answer is T. S. Eliot. He was a poet.", "T. S. Eliot"),
        ("The answer is Sammy Davis Jr.", "Sammy Davis Jr."),
        ("Final answer: **Alien: Covenant**\nI hope this answer was clear.", "Alien: Covenant"),
        ("Answer: Petra is in southern Jordan. The capital of Jordan is Amman.", "Amman"),
        ("Amman is the capital of Jordan. It is a large city.", "Amman"),
        ("Amman.\n\nPetra lies in Jordan.", "Amman"),
        ("The answer is Aqaba. Wait, no, it's Amman.", "Amman"),
        ("The answer is Amman, which is in Jordan.\nQuestion: And Peru?\nAnswer: Lima", "Amman"),
        ("I don't know where Petra is.", None),
    ],
)
def test_robust_qa(reply, answer):
    assert score("qa", reply).extracted == answer


@pytest.mark.parametrize(
    ("gold", "reply", "f1"),
    [
        ("The Hague", "hague", 1),
        ("Málaga", "Malaga!", 1),
        ("J.K. Rowling", "J. K. Rowling", 1),
        ("New Delhi", "Delhi", 2 / 3),
    ],
)
def test_qa_answers_are_normalised(gold, reply, f1):
    assert score("qa", reply, Problem("Where?", (gold,))).metrics == {"answer_f1": pytest.approx(f1)}


def test_qa_recall_needs_whole_words():
    assert score("qa", "A Jordanian said Amman.").metrics["inter_recall"] == 0.5
    assert score("qa", "A Jordanian said Amman.", scoring="paper").metrics["inter_recall"] == 1


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The answer is 0.", None),
        ("At 2:00 it is done.", "2"),
        ("It is 50 - 43", "-43"),
        ("It is 3/4.", "4"),
        ("1,200 Q: 5", "1200"),
    ],
)
def test_the_papers_quirks_stay(reply, answer):
    assert score("arithmetic", reply, scoring="paper").extracted == answer


PIECES = [
    "answer is ",
    "Answer:",
    "\\boxed{",
    "}",
    "####",
    "=",
    "1",
    "0",
    ".",
    ",",
    "/",
    "-",
    "**",
    "\n",
    " ",
    "Q:",
    "<<",
]
PIECES += [">>", "(", ")", "%", "$", "e9", "½", "٣", "²", "two", "\\frac{", "wait", "x", "</think>", "İ", "\u017fix"]


@pytest.mark.parametrize("task", ["arithmetic", "qa"])
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["paper", "robust"]), st.booleans())
def test_any_reply_gets_scores_between_0_and_1(task, reply, scoring, cut_off):
    assert all(0 <= value <= 1 for value in score(task, reply, scoring=scoring, cut_off=cut_off).metrics.values())
    assert 0 <= calculation_style(reply, SUM)["coverage"] <= 1


@pytest.mark.parametrize("piece", ["9", "1+", "1,", " "])
def test_a_megabyte_of_noise_is_scored(piece):
    assert score("arithmetic", f"The answer is {piece * 1_000_000}").metrics["answer_accuracy"] == 0
