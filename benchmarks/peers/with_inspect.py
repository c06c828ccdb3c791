"""inspect-ai, with the same prompts on the chat route. Usage: URL WORK FOLDER"""

import json
import os
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match
from inspect_ai.solver import generate

url, work, folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
os.environ |= {"BENCH_BASE_URL": url, "BENCH_API_KEY": "none", "INSPECT_CACHE_DIR": str(folder / "cache")}
rows = (json.loads(line) for path in work.glob("*.jsonl") for line in path.read_bytes().splitlines())
samples = [Sample(row["prompt"], target=row["answer"]) for row in rows]
task = inspect_ai.Task(samples, solver=generate(cache=True), scorer=match(numeric=True))
[log] = inspect_ai.eval(
    task, "openai-api/bench/bench", max_connections=256, display="none", log_dir=str(folder / "logs")
)
if log.status != "success":
    sys.exit(str(log.error))
