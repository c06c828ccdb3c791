"""Replay on shapes that nothing was tuned for, each at a quarter of its size and at its full size."""

import csv

from cot_ablation.datasets.word_problems import word_problems
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.reply import Reply
from cot_ablation.running.freeze import freeze
from cot_ablation.study.study import Study
from harness import new_study, replay


def _study(root, *, kilobytes=0, exemplars=8, models=1, draws=1, rows=100):
    settings = "settings = ['chain_of_thought', 'invalid_reasoning']" if rows > 1000 else ""
    datasets = f"[sums]\ntask = 'arithmetic'\npath = 'sums.csv'\nprompts = 'many.txt'\ndraws = {draws}\n{settings}"
    new_study(root, datasets, "".join(f"[m{n}]\nbase_url = 'http://127.0.0.1:9/v1'\n" for n in range(models)))
    bundled = (root / "prompts/arithmetic.txt").read_text()
    copies = (bundled.replace("Q: ", f"Q: {'Once again. ' * n}") for n in range(exemplars // 8))
    (root / "prompts/many.txt").write_text("\n".join(copies))
    with (root / "fixtures/sums.csv").open("w", newline="") as file:
        problems = word_problems(rows, 0, (2, 5), 999)
        csv.writer(file).writerows(
            [("question", "answer", "steps"), *((p.question, *p.answers, p.steps) for p in problems)]
        )
    study = Study(root)
    freeze(study, study.triples)
    for triple in study.triples:
        plan = study.plan(triple)
        cassette = CassetteFile(plan.cassette)
        for index, (problem, request) in enumerate(plan.samples()):
            musing = "".join(
                f"Let me check again: \\({index} + {n} = {index + n}\\) holds.\n" for n in range(21 * kilobytes)
            )
            answer = problem.answers[0] if (index + len(triple.setting)) % 4 else 1
            cassette.add(request, Reply(f"{musing}{problem.question} {problem.steps}\nThe answer is {answer}."))
        cassette.save()
    return root


def growth(workload, server, environments):
    for name, full in {"kilobytes": 20, "exemplars": 64, "models": 10, "draws": 10, "rows": 100_000}.items():
        quarter, whole = (replay(_study(workload.scratch / "growth", **{name: size})) for size in (full // 4, full))
        print(f"{name} {full // 4:,} | {quarter} | {full:,} | {whole} | {whole.cpu / quarter.cpu:.1f}x")
