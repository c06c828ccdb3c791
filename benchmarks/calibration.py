"""Do generated ablations cost a real model what the authors' own do? Usage: calibration.py FOLDER URL [SEED [ITEMS]]

It makes a study in FOLDER, records what is missing from the server at URL, and prints a table. It resumes.
The paper's release is downloaded, unless COT_PAPER_RELEASE names a copy of it.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tabulate import tabulate

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, INVALID_REASONING, PAPER_ABLATIONS, label

MODEL = "SmolLM2-1.7B-Instruct"
EXEMPLARS = "paper/gsm8k/chain_of_thought.txt"
DATASETS = {
    "authors": {"prompts": "paper/gsm8k", "settings": [CHAIN_OF_THOUGHT, *PAPER_ABLATIONS]},
    "three_draws": {"prompts": EXEMPLARS, "settings": [INVALID_REASONING], "draws": 3},
    "one_draw": {"prompts": EXEMPLARS, "settings": PAPER_ABLATIONS[1:], "draws": 1},
}


def table(name, keys):
    return f'["{name}"]\n' + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def run(command, *arguments, folder):
    subprocess.run([Path(sys.executable).with_name(command), *arguments], cwd=folder, check=True, stdout=sys.stderr)


def prepare(folder, url, seed, items):
    folder.mkdir(parents=True, exist_ok=True)
    run("cot-ablation", "init", ".", folder=folder)
    source = ["--from", os.environ["COT_PAPER_RELEASE"]] if os.environ.get("COT_PAPER_RELEASE") else []
    run("cot-ablation", "fetch", *source, folder=folder)
    problems = {"task": "arithmetic", "generator": "word_problems", "seed": seed, "sample": items, "depth": [1, 4]}
    datasets = "".join(table(name, problems | keys) for name, keys in DATASETS.items())
    (folder / "fixtures/datasets.toml").write_text(datasets)
    (folder / "fixtures/models.toml").write_text(table(MODEL, {"base_url": url, "max_tokens": 200, "concurrency": 4}))


def rows(cells):
    for setting in (CHAIN_OF_THOUGHT, *PAPER_ABLATIONS):
        both = [cell for cell in cells if cell["setting"] == setting]
        both.sort(key=lambda cell: cell["dataset"] != "authors")
        scores = [100 * cell["metrics"]["answer_accuracy"] for cell in both]
        copying = [f"{cell['traits']['copying']:.1%}" for cell in both if "copying" in cell["traits"]]
        difference = [f"{scores[1] - scores[0]:+.1f}"] if scores[1:] else []
        yield [label(setting), *(f"{score:.1f}" for score in scores), *difference, *copying]


def main(folder, url, seed=11, items=60):
    folder = Path(folder)
    prepare(folder, url, int(seed), int(items))
    # CoT's replies tell which wording is the model's own, and the three datasets send the very same prompt for it.
    run("pytest", "evals/test_table.py", "--cot-record", "-k", "authors", folder=folder)
    recorded = folder / "cassettes" / MODEL
    for name in DATASETS.keys() - {"authors"}:
        (recorded / name).mkdir(exist_ok=True)
        (recorded / name / "chain_of_thought.json").write_bytes(
            (recorded / "authors/chain_of_thought.json").read_bytes()
        )
    run("pytest", "evals/test_table.py", "--cot-record", folder=folder)
    cells = json.loads((folder / "reporting/out/results.json").read_bytes())["cells"]
    headers = ["Setting", "Authors'", "Generated", "Difference", "Copying, authors'", "Copying, generated"]
    print(tabulate(rows(cells), headers, "github", disable_numparse=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
