"""lm-eval, tuned: its Python API, local tasks only, no tokenizer. Usage: URL WORK.json FOLDER"""

import json
import sys
from pathlib import Path

import lm_eval
from lm_eval.tasks import TaskManager

url, work, folder = sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes()), Path(sys.argv[3])
(folder / "tasks").mkdir(parents=True, exist_ok=True)
for setting, prefix in work["prefixes"].items():
    task = {
        "task": setting,
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": work["items"]}, "cache_dir": str(folder / "datasets")},
        "test_split": "test",
        "output_type": "generate_until",
        "description": prefix,
        "doc_to_text": "Q: {{question}}\nA:",
        "doc_to_target": "{{answer.split('####')[-1].strip()}}",
        "generation_kwargs": {"until": ["\n\nQ:"], "temperature": 0.0, "max_gen_toks": 4096},
        "filter_list": [
            {
                "name": "last-number",
                "filter": [
                    {"function": "regex", "regex_pattern": r"(-?[$0-9.,]{2,})|(-?[0-9]+)", "group_select": -1},
                    {"function": "take_first"},
                ],
            }
        ],
        "metric_list": [{"metric": "exact_match", "regexes_to_ignore": [",", r"\$", r"\.$"]}],
    }
    (folder / "tasks" / f"{setting}.yaml").write_text(json.dumps(task, ensure_ascii=False), encoding="utf-8")

results = lm_eval.simple_evaluate(
    model="local-completions",
    model_args=f"model=bench,base_url={url}/completions,num_concurrent=256,"
    "tokenizer_backend=none,tokenized_requests=False",
    tasks=list(work["prefixes"]),
    task_manager=TaskManager(include_path=str(folder / "tasks"), include_defaults=False),
    use_cache=str(folder / "cache"),
)
print(results["results"])
