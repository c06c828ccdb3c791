"""LaTeX answers, and the process that compares them. The cases are model-written."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from cot_ablation.core.problem import Problem
from cot_ablation.scoring import equivalence
from cot_ablation.scoring.score import Attempt
from cot_ablation.scoring.tasks import TASKS


def is_right(gold, reply):
    return TASKS["math"].scorers["robust"](Attempt(reply, Problem("Find $x$.", (gold,)))).metrics["answer_accuracy"]


@pytest.mark.parametrize(
    ("gold", "reply", "right"),
    [
        (r"\frac{3}{4}", r"So \(\boxed{0.75}\).", 1),
        (r"\frac{3}{4}", r"So \boxed{\dfrac{3}{4}}. The answer is in lowest terms.", 1),
        (r"\frac{3}{4}", r"So \boxed{\frac{4}{3}}.", 0),
        (r"\frac{3}{4}", "The answer is 3/4.", 1),
        (r"\frac{3}{4}", "The answer is\n$$\n\\frac{6}{8}\n$$", 1),
        (r"\frac{3}{4}", r"Final Answer: The final answer is $\frac34$. I hope it is correct.", 1),
        (r"2\sqrt{5}", r"The answer is $\sqrt{20}$.", 1),
        (r"2\sqrt{5}", r"The answer is 2\sqrt{5}.", 1),
        (r"2\sqrt{5}", r"The answer is 2\sqrt{5} units.", 1),
        (r"2\sqrt{5}", r"$2\sqrt{5}$", 1),
        ("2", r"The answer is $2\sqrt{5}$.", 0),
        ("2", r"The answer is 2\sqrt{5} units.", 0),
        ("x^2+2x+1", r"\boxed{(x+1)^2}", 1),
        (r"30^\circ", "The answer is 30 degrees.", 1),
        ("7", "We add 8. So the value of $x$ is $7$.", 1),
        ("7", "We add 8. So $x = 7$.", 1),
        ("7", r"\boxed{7} or \boxed{8}", 0),
        ("7", r"\boxed{7}, which I withdraw: \boxed{}", 0),
        ("-1, 4", r"So \boxed{4} and \boxed{-1}.", 1),
        ("(1,2)", r"\boxed{(2,1)}", 0),
        (r"[0,\infty)", r"\boxed{\left[0, \infty\right)}", 1),
        (r"\text{even}", "The answer is even.", 1),
        (r"\{1,2\}", r"\boxed{\{2, 1\}}", 1),
        (r"\begin{pmatrix}1\\2\end{pmatrix}", r"\boxed{\begin{pmatrix} 1 \\ 4/2 \end{pmatrix}}", 1),
    ],
)
def test_answers_compare_by_meaning(gold, reply, right):
    assert is_right(gold, reply) == right


def test_an_endless_comparison_is_wrong_and_spoils_no_other_even_in_threads(monkeypatch):
    monkeypatch.setattr(equivalence, "CPU_SECONDS", 1.0)
    replies = [r"\boxed{9^{9^{9^{9}}}}", r"\boxed{\frac{22}{2}}", r"\boxed{\frac{24}{2}}"]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(is_right, ["11"] * 3, replies)) == [0, 1, 0]
