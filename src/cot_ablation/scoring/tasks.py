"""The kinds of answer, which a dataset's `task` chooses between."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from cot_ablation.core.problem import Problem
from cot_ablation.core.results import Metrics
from cot_ablation.datasets import rows
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.tables import Row
from cot_ablation.scoring import arithmetic, choice, exact, mathematics, paper, qa, yes_no
from cot_ablation.scoring.equivalence import require_math_verify
from cot_ablation.scoring.score import Attempt, Score

Scorer = Callable[[Attempt], Score]

SCORING_VERSIONS = {"paper": 1, "robust": 2}
"""Raise one whenever a release may score a recorded reply differently, so that pins do not blame the model."""
_RIGHT_OR_WRONG = Metrics("answer_accuracy", "inter_recall", in_table=("inter_recall", "answer_accuracy"))


@dataclass(frozen=True)
class Task:
    from_row: Callable[[Row, Dataset], Problem]
    scorers: Mapping[str, Scorer]
    bundled_exemplars: str
    """The file in the bundled study's `prompts/` that serves a dataset which names none."""
    metrics: Metrics = _RIGHT_OR_WRONG
    labels: tuple[str, str] = ("Q:", "A:")
    """For exemplars that are stored without any."""
    calculates: bool = False
    """Whether the equations in its replies are analysed."""
    check_installed: Callable[[], None] = lambda: None
    """Raises `StudyError` if its scorers need a package that is missing. It runs before anything is recorded."""


TASKS = {
    "arithmetic": Task(
        from_row=rows.arithmetic_problem,
        scorers={"paper": paper.score_arithmetic, "robust": arithmetic.score_arithmetic},
        bundled_exemplars="arithmetic.txt",
        metrics=Metrics("answer_accuracy", "inter_f1", in_table=("inter_recall", "inter_f1", "answer_accuracy")),
        calculates=True,
    ),
    "qa": Task(
        from_row=rows.qa_problem,
        scorers={"paper": paper.score_qa, "robust": qa.score_qa},
        bundled_exemplars="qa.toml",
        metrics=Metrics("answer_f1", "inter_recall", in_table=("inter_recall", "answer_f1")),
        labels=("Question:", "Answer:"),
    ),
    "choice": Task(rows.choice_problem, {"robust": choice.score_choice}, bundled_exemplars="choice.txt"),
    "yes_no": Task(rows.yes_no_problem, {"robust": yes_no.score_yes_no}, bundled_exemplars="yes_no.txt"),
    "math": Task(
        rows.math_problem,
        {"robust": mathematics.score_math},
        bundled_exemplars="math.txt",
        check_installed=require_math_verify,
    ),
    "exact": Task(rows.exact_problem, {"robust": exact.score_exact}, bundled_exemplars="exact.txt"),
}
