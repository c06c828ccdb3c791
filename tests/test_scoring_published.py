"""Agreement with the grading of other people's replies."""

import gzip
import json
from collections import defaultdict
from statistics import mean

import pytest

from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.load import read_problems
from cot_ablation.models.reply import Reply
from cot_ablation.scoring.score import Attempt
from cot_ablation.scoring.tasks import TASKS
from cot_ablation.scoring.thinking import split_thinking


@pytest.fixture
def graded(outside, tmp_path):
    """The rows of a file of replies, each with our verdict as `ours`. The gold is read as a dataset's is."""

    def verdict(row):
        task = TASKS[row["task"]]
        (tmp_path / "row.jsonl").write_text(json.dumps({"question": row["question"], "answer": row["gold"]}))
        [problem] = read_problems(Dataset(row["task"], path="row.jsonl"), tmp_path, task.from_row)
        reply = Reply(row["reply"], finish_reason=row.get("finish_reason"))
        score = task.scorers["robust"](Attempt(split_thinking(reply.text)[0], problem, reply.is_cut_off))
        return score.metrics[task.metrics.answer] == 1

    def read(name):
        data = (outside / "replies" / name).read_bytes()
        lines = (gzip.decompress(data) if name.endswith(".gz") else data).splitlines()
        return [row | {"ours": verdict(row)} for row in map(json.loads, lines)]

    return read


@pytest.mark.parametrize("name", ["mmlu-pro", "math"])
def test_we_agree_with_the_publishers(graded, name):
    assert mean(row["ours"] == row["right"] for row in graded(f"{name}.jsonl.gz")) >= 0.99


def test_each_bbh_task_gets_its_published_accuracy(graded):
    errors = defaultdict(list)
    for row in graded("bbh.jsonl.gz"):
        errors[row["set"]].append(row["ours"] - row["right"])
    assert len(errors) == 15
    assert [name for name, found in errors.items() if mean(map(abs, found)) > 0.01] == []


def test_replies_that_are_easily_misread(graded):
    rows = graded("misread.jsonl")
    assert rows
    assert [row["kind"] for row in rows if row["ours"] != row["right"]] == []
