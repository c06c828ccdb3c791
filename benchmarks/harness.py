"""Measuring whole processes, and the studies and server that they run against."""

import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import tenacity

from cot_ablation.ablation.settings import TABLE_2
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.study.study import Study
from server import reply_key

HERE = Path(__file__).parent
COMMAND = Path(sys.executable).with_name("cot-ablation")
PYTEST = Path(sys.executable).with_name("pytest")
ENVIRONMENT = os.environ | {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": ""}

# A child starts with its parent's peak memory, so a small process in between does the measuring.
_TIMER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the largest process."""

    def __str__(self):
        return f"{self.cpu:.2f} s CPU, {self.wall:.2f} s wall, {self.megabytes:.0f} MB"


def measure(folder, *command, repeats=1, before=None):
    """The median of whole-process costs, children included."""
    costs = []
    for _ in range(repeats):
        if before:
            before()
        line = [sys.executable, "-S", "-c", _TIMER, *map(str, command)]
        done = subprocess.run(line, cwd=folder, capture_output=True, text=True, env=ENVIRONMENT)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr[-3000:]}")
        wall, cpu, peak = map(float, done.stdout.split())
        costs.append((wall, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3)))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def clear_report(root):
    shutil.rmtree(root / "reporting/out", ignore_errors=True)


def replay(root, *options, repeats=1):
    """From an empty report folder each time."""
    return measure(root, PYTEST, "evals", *options, repeats=repeats, before=lambda: clear_report(root))


def peer_python(name, requirements, folder):
    python = folder / name / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True)
    return python


def new_study(root, datasets=None, models=None):
    shutil.rmtree(root, ignore_errors=True)
    subprocess.run([COMMAND, "init", root], check=True, capture_output=True)
    if datasets:
        for bundled in ("cassettes", "prompts/frozen", "fixtures/frozen"):
            shutil.rmtree(root / bundled)
        (root / "reporting/pins.json").unlink()
        (root / "fixtures/datasets.toml").write_text(datasets)
        (root / "fixtures/models.toml").write_text(models)
    return root


class Workload:
    """Ablations that we generate from the paper's CoT prompt. Its 800 items get text-davinci-002's real replies."""

    def __init__(self, scratch, fetch_options):
        self.scratch, self.paper = scratch, new_study(scratch / "paper")
        subprocess.run([COMMAND, "fetch", *fetch_options], cwd=self.paper, check=True, capture_output=True)
        self.small = self.paper / "fixtures/paper/gsm8k_800.jsonl"
        self.large = scratch / "gsm8k_8000.jsonl"
        lines = [(self.paper / f"fixtures/paper/gsm8k_{part}.jsonl").read_bytes() for part in ("train", "test")]
        self.large.write_bytes(b"\n".join(b"".join(lines).splitlines()[:8000]))
        self.replies = {}
        for items in (self.large, self.small):
            self._prepare(items)

    def _prepare(self, items):
        """The server's replies to our requests, and the same requests as rows for the peers."""
        study = Study(self.study("planned", items, "http://127.0.0.1:9/v1"))
        self.for_peers(items).mkdir()
        for triple in study.triples:
            real, rows = self._real_replies(triple.setting), []
            for problem, request in study.plan(triple).samples():
                prompt = request.prefix.transcript(request.text)
                self.replies[reply_key(prompt)] = real.get(problem.question) or _gold_reply(problem, triple.setting)
                rows.append(json.dumps({"prompt": prompt, "answer": problem.answers[0]}))
            (self.for_peers(items) / f"{triple.setting}.jsonl").write_text("\n".join(rows))

    def _real_replies(self, setting):
        plan = Study(self.paper).plan(Triple(setting, "gsm8k", "text-davinci-002"))
        recorded = CassetteFile(plan.cassette).interactions
        return {problem.question: recorded[request.key].reply.text for problem, request in plan.samples()}

    def study(self, name, items, url, concurrency=256, options=""):
        prompts = self.paper / "prompts/paper/gsm8k/chain_of_thought.txt"
        datasets = f"[gsm8k]\ntask = 'arithmetic'\npath = '{items}'\nprompts = '{prompts}'\n"
        datasets += f"settings = {list(TABLE_2)}\n{options}"
        models = f"[bench]\nbase_url = '{url}'\napi = 'completions'\nconcurrency = {concurrency}\n"
        return new_study(self.scratch / name, datasets, models)

    def for_peers(self, items):
        """A folder with a file of rows for each setting."""
        return self.scratch / f"{items.stem}-rows"


def _gold_reply(problem, setting):
    steps = " ".join(re.sub("<<.*?>>", "", problem.steps).splitlines())
    return problem.answers[0] if setting == "standard" else f"{steps} The answer is {problem.answers[0]}."


class Server:
    def __init__(self, port):
        self.port = port

    def url(self, latency, tail=None):
        return f"http://127.0.0.1:{self.port}/{latency}/{tail or latency}/v1"

    @tenacity.retry(stop=tenacity.stop_after_delay(60), wait=tenacity.wait_fixed(0.2), reraise=True)
    def take_log(self):
        """(arrival, latency) for each request since the last call."""
        with urllib.request.urlopen(f"http://127.0.0.1:{self.port}/log") as response:
            return json.load(response)


@contextmanager
def serving(workload):
    replies = workload.scratch / "replies.json"
    replies.write_text(json.dumps(workload.replies))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Server(probe.getsockname()[1])
    with subprocess.Popen([sys.executable, HERE / "server.py", str(server.port), replies]) as process:
        try:
            server.take_log()
            yield server
        finally:
            process.terminate()
