"""lm-eval, as lean as we can make it. Usage: URL WORK FOLDER [templates]

Its Python API, local tasks only, no tokenizer, one regular expression, no intervals and no log of samples.
Each whole prompt and each target is a column. With `templates` Jinja reads them, as it does in most tasks.
"""

import json
import sys
from pathlib import Path

import lm_eval
from lm_eval.tasks import TaskManager

url, work, folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
column = "{{%s}}" if sys.argv[4:] == ["templates"] else "%s"
(folder / "tasks").mkdir(parents=True, exist_ok=True)
for rows in work.glob("*.jsonl"):
    task = {
        "task": rows.stem,
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(rows)}, "cache_dir": str(folder / "datasets")},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": column % "prompt",
        "doc_to_target": column % "answer",
        "generation_kwargs": {"until": ["\n\nQ:"], "temperature": 0.0, "max_gen_toks": 4096},
        "filter_list": [
            {
                "name": "answer",
                "filter": [{"function": "regex", "regex_pattern": r"answer is (\d+)"}, {"function": "take_first"}],
            }
        ],
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    (folder / "tasks" / f"{rows.stem}.yaml").write_text(json.dumps(task))

results = lm_eval.simple_evaluate(
    model="local-completions",
    model_args=f"model=bench,base_url={url}/completions,num_concurrent=256,"
    "tokenizer_backend=none,tokenized_requests=False",
    tasks=[rows.stem for rows in work.glob("*.jsonl")],
    task_manager=TaskManager(include_path=str(folder / "tasks"), include_defaults=False),
    use_cache=str(folder / "cache"),
    bootstrap_iters=0,
    log_samples=False,
)
print(results["results"])
