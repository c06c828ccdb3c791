"""What a replay of arithmetic leaves out: generating ablations, the other scorers, stopping early and `upgrade`."""

import json
import re
import shutil
import subprocess
import tarfile
import time
from io import BytesIO

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.score import Attempt
from cot_ablation.scoring.tasks import TASKS
from harness import COMMAND, HERE, measure, new_study, replay

FIRST_RELEASE = "7d17dca"


def _generating(workload, shots):
    """`--cot-plan` reads the prompt, and makes and checks ten draws of each ablation."""
    rows = list(map(json.loads, workload.large.read_bytes().splitlines()))[5000 : 5000 + shots]
    rationales = [re.sub("<<.*?>>", "", row["answer"]).replace("#### ", "The answer is ") for row in rows]
    datasets = "[sums]\ntask = 'arithmetic'\ngenerator = 'word_problems'\nprompts = 'shots.txt'\n"
    root = new_study(workload.scratch / "shots", datasets, "[m]\nbase_url = 'http://127.0.0.1:9/v1'\n")
    shown = (f"Q: {row['question']}\nA: {rationale}." for row, rationale in zip(rows, rationales, strict=True))
    (root / "prompts/shots.txt").write_text("\n\n".join(shown), encoding="utf-8")
    return replay(root, "--cot-plan")


def _scoring(workload, task, kilobytes):
    """Milliseconds for each of 100 replies that are strung together from real ones."""
    text, size = "\n\n".join(list(workload.replies.values())[-20_000:]), 1000 * kilobytes
    gold = {"choice": "B", "yes_no": "yes"}.get(task, "15")
    problem = Problem("Which?", (gold,), choices=("12", "15", "18", "21") if task == "choice" else ())
    score, started = TASKS[task].scorers["robust"], time.process_time()
    for start in range(0, 100 * size, size):
        score(Attempt(text[start : start + size], problem))
    return 10 * (time.process_time() - started)


def _upgrading(workload):
    root = workload.scratch / "released"
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=HERE.parent, capture_output=True, check=True)

    def unpack():
        shutil.rmtree(root, ignore_errors=True)
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(root, filter="data")

    return measure(root, COMMAND, "upgrade", repeats=3, before=unpack)


def paths(workload, server, environments):
    for shots in (8, 64):
        print(f"generating ten draws of {shots} GSM8K exemplars | {_generating(workload, shots)}")
    for task in TASKS:
        short, long = (_scoring(workload, task, kilobytes) for kilobytes in (5, 20))
        print(f"scoring {task} | 5 KB {short:.1f} ms | 20 KB {long:.1f} ms")
    for items in (workload.small, workload.large):
        root = workload.study("stopping", items, server.url(0.01), options="stop_early = true\n")
        recording = replay(root, "--cot-record")
        requests = len(server.take_log())
        print(f"stop_early on {items.stem}, {requests:,} requests | record {recording} | replay {replay(root)}")
    print(f"upgrade of the first release's 2,880 replies | {_upgrading(workload)}")
