"""Reading answers out of replies. The cases are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cot_ablation.analysis.reply_style import calculation_style
from cot_ablation.core.problem import Problem
from cot_ablation.scoring.score import Attempt
from cot_ablation.scoring.tasks import TASKS
from cot_ablation.scoring.thinking import split_thinking

SUM = Problem(
    "Ola packs 6 boxes of 8 jars over 3 days and breaks 5. How long, in minutes?",
    ("43",),
    "<<6*8=48>>\n<<48-5=43>>",
)
HOP = Problem("What is the capital of the country where Petra is?", ("Amman",), entities=(("Jordan",),))
PICK = Problem("Which?", ("B",), choices=("a red kite", "a kite", "24 km", "E. coli", "None of the above", "1/2"))


def score(task, reply, problem=None, scoring="robust", cut_off=False):
    problem = problem or {"qa": HOP, "choice": PICK}.get(task, SUM)
    return TASKS[task].scorers[scoring](Attempt(split_thinking(reply)[0], problem, cut_off))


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
        ("After the breakage she is done when she has packed 43 jars.", "43"),
        ("They cost 60 - 17 = 43. She needs 4 more days to earn $43.", "4"),
        ("Take 5 from 48, which leaves 43 in 6 boxes.", "43"),
        ("Dividing 86 by 2 results in 43.", "43"),
        ("So \\boxed{43}.\nOn reflection:\n\\boxed{ }", None),
        ("There are 6 boxes.\n\n**Answer:** none of them", None),
        ("The cycle has 6 steps. The answer is infinite, as 6 repeats.", None),
        ("So $\\boxed{3^4}$", "81"),
        ("So $\\boxed{\\sqrt{49}}$", "7"),
        ("So $\\boxed{6 \\times 7}$", "42"),
        ("So $\\boxed{5!}$ or $\\boxed{5!}$", "120"),
        ("So $\\boxed{\\binom{6}{2}}$", "15"),
        ("So $\\boxed{\\frac{2^{5}}{4}}$", "8"),
        ("The answer is 10^3.", "1000"),
        ("The answer is 43!", "43"),
        ("The answer is 3π.", "9.42477796076938"),
        ("The answer is $4\\sqrt{3}$.", "6.928203230275509"),
        ("So \\boxed{2n + 1}", None),
        ("So \\boxed{9^{9^{9}}}", None),
        ("The answer is 54m^2.", "54"),
        ("The answer is 22nd.", "22"),
        ("So \\boxed{22^{\\text{nd}}}", "22"),
        ("The answer is third.", "3"),
        ("The answer is either 42 or 43.", None),
        ("The answer is 42 jars or 43 jars.", None),
        ("The answer is between 42 and 43.", None),
        ("So \\boxed{42} or \\boxed{43}.", None),
        ("So \\boxed{42, 43}.", None),
        ("She has 42 or 43 jars.", None),
        ("The answer is 0.5 or 1/2.", "0.5"),
        ("The answer is 43 and 5 are broken.", "43"),
        ("The answer is 48 - 5 = 43 seconds, or 0.7 minutes.", "0.7"),
        ("The answer is 43.\n\nTo confirm the answer: 43 + 5 = 48.", "43"),
        ("The answer is 43. Wait, let me check: 43 + 5 = 48. Yes.", "43"),
        ("The answer is 43.\n\nChecking: 43 + 5 = 48, so the answer is correct.", "43"),
        ("**43**\n\nVerification: 43 + 5 = 48.", "43"),
        ("The answer is 43. A common mistake is to stop at 6 * 8 = 48.", "43"),
        ("The answer is 43. (Had none broken, the answer is 48.)", "43"),
        ("\\boxed{43}\n\nWithout the breakage the answer would be 48.", "43"),
        ("\\boxed{43}\n\nIf none had broken, we would get \\boxed{48}.", "43"),
        ("If 5 break, the answer is 43.", "43"),
        ("The answer is 48. Hmm, that is wrong. Five broke. She has 43 jars.", "43"),
        ("The answer is 48. Oops, I forgot the breakage, so the answer would be 43.", "43"),
        ("The answer is 48. Actually, 5 broke. So she has 43.", "43"),
        ("The answer is 48. No, that is wrong.", None),
        ("The answer is 48. Is that right? No: 48 - 5 = 43. The answer is 43.", "43"),
        ("Final answer: 6 boxes leave her with 43 jars.", "43"),
        ("The answer is 6 boxes for 43 jars.", "6"),
        ("The answer is 43.\nA van has 4 seats. How many have 2 vans? 4 * 2 = 8. The answer is 8.", "43"),
        ("#### 43\n\nFind the sum of 2 and 9.\n2 + 9 = 11\n#### 11", "43"),
        ("The answer is 43.\n\nAnswer: The answer is 7\n\nAnswer: The answer is 9", "43"),
        ("Known facts:\n* 6 boxes of 8\n\nProblem: find what is left.\n48 - 5 = 43", "43"),
        ("Ola breaks 5 jars.\nQuestion: How long, in minutes?\nThe answer is 43.", "43"),
        ("57\n\nQ: What is 2 + 2?\nA: 4", "57"),
        ("-7", "-7"),
        ("There are 120 to go. So it takes her 9 hours to pack 120 jars.", "9"),
        ("So there are 2^7 jars.", "128"),
        ("So \\boxed{2^{n}}", None),
        ("She ends on the 12th shelf.", "12"),
        ("There are 4 rules. The answer is that there is no such number at all.", None),
        ("The answer is 43.\n\nBo wants 9 pens, but has 5. How many more? The answer is 4.", "43"),
        ("Final answer: 43\n\nA check on the answer: 43 + 5 = 48.", "43"),
        ("She has **43**.\n\nAs a check, 43 + 5 = 48.", "43"),
        ("The answer is 48.\n\nCorrection: 5 broke, so she has 43.", "43"),
        ("The answer is 48. No wait, 48 - 5 = 43.", "43"),
        ("She packs 48 jars.\n\nQuestion: What is the remainder?\n\n48 - 5 = 43. The answer is 43.", "43"),
        ("她还剩43个。", "43"),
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
        ("The answer is 43. This is what remains once the broken jars are", "43"),
        ("6 * 8 = 48, so the answer is 48. But the question also says that", None),
        ("That makes \\boxed{48}. Let me double-check by counting the", None),
        ("Alright, 6 boxes of 8. The answer is 48. The jars that broke", None),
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
        ("2.142857142857143", "2.14", 1),
        ("2.142857142857143", "15/7", 1),
        ("2.142857142857143", "2.1", 0),
        ("2.142857142857143", "2.15", 0),
        ("0.0625", "0.06", 0),
        ("0.000000375", "0.0000004", 0),
        ("0.000000375", "3.75e-7", 1),
        ("9876543.299999999", "9,876,543.3", 1),
        ("2047414.0000000002", "2047414", 1),
        ("1234567890123456", "1234567890123457", 0),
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
        ("The answer is Nocturne Op. 9. It is short.", "Nocturne Op. 9"),
        ("The answer is Irbid (a city in the north).", "Irbid"),
        ("The answer is Not Far Enough.", "Not Far Enough"),
        ("The answer is Amman. If you meant Petra in Spain, the answer would be Madrid.", "Amman"),
        ("Petra is in Jordan. Its capital is Amman.", "Amman"),
        ("Q: Which country? A: Jordan.\nQ: Its seat? A: Amman.\nSo the answer is Amman.\nQ: And Peru?", "Amman"),
        ("Question 1: Which country?\nAnswer: Jordan\nQuestion 2: Its seat?\nAnswer: Amman", "Amman"),
        ("Follow up: Which country?\nIntermediate answer: Jordan.\nSo the final answer is: Amman.", "Amman"),
    ],
)
def test_robust_qa(reply, answer):
    assert score("qa", reply).extracted == answer


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("In which city was Ada Reyl born?", "The answer is Bonn, Germany.", "Bonn"),
        ("In which city was Ada Reyl born?", "The answer is Bonn, North Rhine-Westphalia, Germany.", "Bonn"),
        ("In which city was Ada Reyl born?", "The answer is Bonn, Kiel or Ulm.", "Bonn, Kiel or Ulm"),
        ("Who wrote it?", "The answer is Bonn, Reyl.", "Bonn, Reyl"),
        (
            "What is the seat of the land where Reyl was born?",
            "The seat of the land where Reyl was born is Bonn.",
            "Bonn",
        ),
    ],
)
def test_a_name_is_read_without_its_region_or_the_clause_before_it(question, reply, answer):
    assert TASKS["qa"].scorers["robust"](Attempt(reply, Problem(question, ("Bonn",)))).extracted == answer


@pytest.mark.parametrize(
    ("conclusion", "answer"),
    [
        ("Therefore, {} is the seat of Orm.", "{}"),
        ("So {} is the seat.", "{}"),
        ("So, {}.", "{}"),
        ("Thus, it is {}.", "{}"),
        ("Step 3: Based on the research, {} is the seat of the land where Reyl was born.", "{}"),
        ("Hence, we can see that {} is the seat.", "{}"),
        ("This shows that {} is the seat.", "{}"),
        ("Since Reyl is from Orm, {} is the seat.", "{}"),
        ("Bonn is in the north, so {} is the seat.", "{}"),
        ("Reyl is from Orm, and {} is its seat.", "{}"),
        ("The seat is {}, and it is a large city.", "{}"),
        ("Therefore, {} is the answer.", "{}"),
        ("The answer is {}, the seat of Orm.", "{}"),
        ("The answer is {}, a town near Bonn.", "{}"),
        ("The answer is {}, as it is the seat of Orm.", "{}"),
        ("The answer is {}, and it is in Orm.", "{}"),
        ("The answer is {}, a port or Ulm.", "{}, a port or Ulm"),
        ("Therefore, {} is not the seat.", "not the seat"),
    ],
)
@pytest.mark.parametrize("name", ["Bonn", "Kiel"])
def test_a_name_is_read_without_the_words_around_it_whether_right_or_wrong(conclusion, answer, name):
    problem = Problem("What is the seat of the land where Reyl was born?", ("Bonn",))
    assert score("qa", "Reyl was born in Orm.\n" + conclusion.format(name), problem).extracted == answer.format(name)


@pytest.mark.parametrize(
    ("gold", "reply", "f1"),
    [
        ("The Hague", "hague", 1),
        ("Málaga", "Malaga!", 1),
        ("J.K. Rowling", "J. K. Rowling", 1),
        ("New Delhi", "Delhi", 2 / 3),
        ("05/02/2021", "The answer is 5/2/2021.", 1),
        ("05/02/2021", "The answer is 02/05/2021.", 0),
        ("2021-05-02", "The answer is 2021-05-03.", 0),
    ],
)
def test_qa_answers_are_normalised(gold, reply, f1):
    assert score("qa", reply, Problem("Where?", (gold,))).metrics == {"answer_f1": pytest.approx(f1)}


@pytest.mark.parametrize(
    ("question", "reply", "gold"),
    [
        ("Which song?", "The answer is Stay (Just a While).", "Stay (Just a While)"),
        ("Which film?", "The answer is Kestrel – The Return.", "Kestrel – The Return"),
        ("Which film?", "The answer is Oh No! More Rain. It came out later.", "Oh No! More Rain"),
        ("Which film is older?", "The answer is The Film Was Lost in Rome.", "The Film Was Lost in Rome"),
        ("Which film?", "The answer is I Don't Know Her.", "I Don't Know Her"),
        ("Which film?", "The answer is So Far Inland.", "So Far Inland"),
        ("Which film?", "The answer is In Orm, All Is Well.", "In Orm, All Is Well"),
        ("Which film?", "The answer is Orm, a love story.", "Orm, a love story"),
        ("What is the seat of Orm?", "The seat of Orm is the city of Bonn.", "Bonn"),
        ("Which founder was not a painter?", "So Ada Quill was not a painter.", "Ada Quill"),
        ("Who led the state?", "The answer is Gov. Ada Quill.", "Gov. Ada Quill"),
        ("Is Orm a river?", "So the answer is no, it is a lake.", "no"),
        ("Is Orm a river?", "Yes, it flows north.", "Yes"),
        ("Is Orm a river?", "The answer is false.", "no"),
        ("Who founded the museum of Orm?", "Ada Quill founded the museum in 1920.", "Ada Quill"),
        ("Who is the spouse of Orm's founder?", "Its founder is Ada Quill. She is married to Bo Ek.", "Bo Ek"),
        ("How many towers has the keep of Orm?", "Orm has a keep. It has 3 towers.", "three"),
        ("How many moons orbit Velm?", "There are two moons in orbit around it.", "2"),
        ("Which poet was raised in Orm?", "The poet Ada Quill was raised in Orm, Norway.", "Ada Quill"),
        ("Where did the founder of Orm die?", "Orm's founder is Ada Quill. She died in Bergen.", "Bergen"),
        ("When was the founder of Orm born?", "Its founder is Ada Quill. She was born in 1911.", "1911"),
        ("Whom did the founder of Orm marry?", "The founder is Ada Quill. She married Tom Reed.", "Tom Reed"),
        ("Where was the founder of Orm born?", "The founder was born in Oslo. She died in Bergen.", "Oslo"),
    ],
)
def test_qa_reads_the_whole_name_and_the_one_asked_for(question, reply, gold):
    assert score("qa", reply, Problem(question, (gold,))).metrics == {"answer_f1": 1}


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("[THINK]", "[/THINK]"),
        ("<seed:think>", "</seed:think>"),
        ("<mm:think>", "</mm:think>"),
        ("<reasoning>", "</reasoning>"),
        ("◁think▷", "◁/think▷"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_thinking_is_set_aside_in_any_tags(opening, closing):
    assert split_thinking(f"{opening}The answer is 48.{closing}She has 43.") == ("She has 43.", "The answer is 48.")
    assert split_thinking(f"The answer is 48.{closing}She has 43.") == ("She has 43.", "The answer is 48.")
    assert split_thinking(f"{opening}The answer is 48.") == ("", "The answer is 48.")


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The answer is (B).", "B"),
        ("The answer is (b)", "B"),
        ("**Answer: B**", "B"),
        ("Answer: B) a kite", "B"),
        ("The answer is A because it is red.", "A"),
        ("The answer is a kite.", "B"),
        ("The answer is A kite.", "B"),
        ("So the answer is the red kite, I think.", "A"),
        ("The answer is E. coli.", "D"),
        ("The answer is E.", "E"),
        ("The answer is none of the above.", "E"),
        ("The answer is 24.", "C"),
        ("The answer is $\\boxed{0.5}$", "F"),
        ("$\\boxed{\\text{(C)}}$", "C"),
        ("The correct option is **C. 24 km**.", "C"),
        ("The answer is option C, not (A).", "C"),
        ("The answer is (B), and (C) is wrong.", "B"),
        ("The answer is (B). Option (A) is incorrect because it is red.", "B"),
        ("The answer is (A). Wait, no, it's (B).", "B"),
        ("(B) is the correct answer.", "B"),
        ("B", "B"),
        ("b.", "B"),
        ("C. 24 km\n\nThat is how far it flies.", "C"),
        ("(B) a kite. It flies.", "B"),
        ("a kite", "B"),
        ("(A) a red kite\n(B) a kite\nOption B is correct. Option A is too narrow.", "B"),
        ("It flies on a string. So it must be a kite.", "B"),
        ("It is not red. That rules out (A).", None),
        ("The answer is (A) or (B).", None),
        ("The answer is A and B.", None),
        ("The answer is (B) a kite or (C) 24 km.", None),
        ("The answer is (H).", None),
        ("The answer is 25.", None),
        ("I cannot tell.", None),
    ],
)
def test_choice(reply, answer):
    found = score("choice", reply)
    assert (found.extracted, found.metrics) == (answer, {"answer_accuracy": answer == "B"})


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("So the answer is yes.", "yes"),
        ("The answer is **No**, it sinks.", "no"),
        ("So the answer is False.", "no"),
        ("\\boxed{\\text{True}}", "yes"),
        ("Yes, there is no doubt.", "yes"),
        ("No. Cork floats, which is true of most wood.", "no"),
        ("Cork is light. So, no.", "no"),
        ("Cork is light. The statement is therefore **false**.", "no"),
        ("Cork is light. So the claim is not true.", "no"),
        ("Answer: No cork is that dense. So it is true.", "yes"),
        ("The answer is yes. Wait, no.", "no"),
        ("No fish can fly. Birds can.", None),
        ("The answer is yes or no, depending on the cork.", None),
        ("The answer is unknown.", None),
        ("Nothing is known.", None),
    ],
)
def test_yes_no(reply, answer):
    found = score("yes_no", reply, Problem("Does it?", ("no",)))
    assert (found.extracted, found.metrics) == (answer, {"answer_accuracy": answer == "no"})


@pytest.mark.parametrize(
    ("gold", "reply", "right"),
    [
        ("> ) ]", "So the answer is > ) ].", 1),
        ("> ) ]", "The answer is `>)]`", 1),
        ("> ) ]", 'The answer is ">", ")", "]".', 1),
        ("> ) ]", "So the answer is ) ].", 0),
        ("} ]", "\\boxed{\\} ]}", 1),
        ("nky", 'The answer is "nky".', 1),
        ("nky", "**Answer:** **NKY**", 1),
        ("nky", "The letters are n, k and y. Joining them gives nky.", 1),
        ("nky", "nky", 1),
        ("nky", '{"answer": "nky", "steps": 3}', 1),
        ("nky", "The answer is nk y.", 1),
        ("12", "The answer is 1 2.", 0),
        ("nky", "The answer is nk.", 0),
        ("nky", "The answer is nky or nyk.", 0),
        ("ash elm oak", "The answer is ash, elm, oak.", 1),
        ("ash elm oak", "The sorted list is:\nash elm oak", 1),
        ("ash elm oak", "The answer is ash oak elm.", 0),
        ("ash is oak", "ash is oak", 1),
        ("05/02/2021", "So the answer is 05/02/2021 (MM/DD/YYYY).", 1),
        ("05/02/2021", "So the answer is **05/02/2021** (May 2, 2021).", 1),
        ("05/02/2021", "So the answer is Sunday, 05/02/2021.", 1),
        ("05/02/2021", "So the answer is 05/02/2021 in MM/DD/YYYY format.", 1),
        ("05/02/2021", "So the answer is 05/02/2021 in Ohio or 02/05/2021 in Kent.", 0),
        ("05/02/2021", "So the answer is 05/02/2021 (or maybe 05/03/2021).", 0),
        ("] )", "The answer is ] ) ( ).", 0),
        ("valid", "The answer is invalid.", 0),
        ("invalid", "The answer is invalid, because the premise is not used.", 1),
    ],
)
def test_exact(gold, reply, right):
    assert score("exact", reply, Problem("?", (gold,))).metrics == {"answer_accuracy": right}


@pytest.mark.parametrize("task", ["qa", "exact"])
@pytest.mark.parametrize(
    ("reply", "is_right"),
    [
        ("Final Answer: [Ana] is [Bo]'s aunt.", True),
        ("The answer is Bo's aunt.", True),
        ("Cy is Bo's father. So Ana is the aunt of Bo.", True),
        ("Final Answer: [Ana] is not [Bo]'s aunt.", False),
        ("Final Answer: [Ana] is [Bo]'s great aunt.", False),
        ("Final Answer: [Ana] is [Bo]'s mother's aunt.", False),
        ("Final Answer: [Ana] is [Di]'s aunt.", False),
    ],
)
def test_a_relation_may_be_stated_with_the_names_of_the_question(task, reply, is_right):
    question = "[Ana] and her brother [Cy] met an aunt. [Cy] has a son, [Bo]. How is [Ana] related to [Bo]?"
    [mark] = score(task, reply, Problem(question, ("aunt",))).metrics.values()
    assert (mark == 1) == is_right


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("Is this plausible? A cow flew.", "Cows walk. So the sentence is not plausible.", "no"),
        ("Is this plausible? A cow flew.", "Cows walk. The answer is implausible.", "no"),
        ("Is it possible to walk there?", "There is a road. So it is possible.", "yes"),
        ("Is it possible to walk there?", "There is a road. So it isn't impossible.", "yes"),
        ("Is it impossible to walk there?", "There is a road. So it is possible.", None),
        ("Is it not possible to walk there?", "There is a road. So it is possible.", None),
        ("Did she walk there?", "There is a road. So it is possible.", None),
    ],
)
def test_yes_or_no_in_the_words_of_the_question(question, reply, answer):
    assert score("yes_no", reply, Problem(question, ("yes",))).extracted == answer


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("So \\boxed{43}", "boxed"),
        ("The answer is 43.", "marker"),
        ("The answer is 48. Oops, I mean 43.", "correction"),
        ("43 jars", "bare"),
        ("Five broke. She has 43 jars.", "conclusion"),
        ("Who can say?", None),
    ],
)
def test_a_score_names_its_rule(reply, rule):
    assert score("arithmetic", reply).rule == rule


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
PIECES += ["?", "^", "\\sqrt", "(B)", " or ", "no", "th", "He is "]


@pytest.mark.parametrize("task", TASKS)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["paper", "robust"]), st.booleans())
def test_any_reply_gets_scores_between_0_and_1(task, reply, scoring, cut_off):
    scoring = scoring if scoring in TASKS[task].scorers else "robust"
    assert all(0 <= value <= 1 for value in score(task, reply, scoring=scoring, cut_off=cut_off).metrics.values())
    assert 0 <= calculation_style(reply, SUM)["coverage"] <= 1


@pytest.mark.parametrize("piece", ["9", "1+", "1,", " "])
def test_a_megabyte_of_noise_is_scored(piece):
    assert score("arithmetic", f"The answer is {piece * 1_000_000}").metrics["answer_accuracy"] == 0
