"""Everything that differs between arithmetic and QA, behind one interface."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from cot_ablation import traits
from cot_ablation.ablation.arithmetic import ARITHMETIC
from cot_ablation.ablation.domain import Domain
from cot_ablation.ablation.qa import QA
from cot_ablation.datasets import rows
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.tables import Row
from cot_ablation.problem import Problem
from cot_ablation.scoring import paper, robust_arithmetic, robust_qa
from cot_ablation.scoring.score import Score

Scorer = Callable[[str, Problem, bool], Score]
"""From the visible reply, its problem, and whether the token cap cut it off."""


@dataclass(frozen=True)
class Task:
    domain: Domain
    labels: tuple[str, str]
    bundled_exemplars: str
    from_row: Callable[[Row, Dataset], Problem]
    scorers: Mapping[str, Scorer]
    columns: tuple[str, ...]
    """Its metrics in Table 2, ending with the Inter. score that claims use and then the answer score."""
    traits: Callable[[str, Problem], dict[str, float]]


TASKS = {
    "arithmetic": Task(
        domain=ARITHMETIC,
        labels=("Q:", "A:"),
        bundled_exemplars="arithmetic.txt",
        from_row=rows.arithmetic_problem,
        scorers={"paper": paper.score_arithmetic, "robust": robust_arithmetic.score_arithmetic},
        columns=("inter_recall", "inter_f1", "answer_accuracy"),
        traits=traits.arithmetic_traits,
    ),
    "qa": Task(
        domain=QA,
        labels=("Question:", "Answer:"),
        bundled_exemplars="qa.toml",
        from_row=rows.qa_problem,
        scorers={"paper": paper.score_qa, "robust": robust_qa.score_qa},
        columns=("inter_recall", "answer_f1"),
        traits=traits.qa_traits,
    ),
}
