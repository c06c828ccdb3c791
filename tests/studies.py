"""A study in a temporary folder, driven the way its user would drive it."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from cot_ablation.cli.main import main
from cot_ablation.running.record import record
from cot_ablation.study.study import Study

CHECKOUT = Path(__file__).parents[1]
TRIPLES = "evals/test_table.py"


def toml(tables):
    def value(item):
        if isinstance(item, dict):
            return "{" + ", ".join(f'"{key}" = {value(inner)}' for key, inner in item.items()) + "}"
        return json.dumps(item)

    lines = (
        line
        for name, table in tables.items()
        for line in (f'["{name}"]', *(f"{key} = {value(item)}" for key, item in table.items()))
    )
    return "\n".join(lines) + "\n"


def crates(count):
    rows = (
        f"Crate {item} holds {item} pears and gets 7 more. How many now?,{item + 7},{item} + 7 = {item + 7}"
        for item in range(count)
    )
    return "\n".join(["question,answer,steps", *rows]) + "\n"


def command(root, *arguments):
    """Run `cot-ablation` in `root`. Gives its exit code and everything that it printed."""
    output = io.StringIO()
    with contextlib.chdir(root), contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        code = main(list(map(str, arguments)))
    return code, output.getvalue()


def engine_copy(folder):
    """A copy of the package for a test to change, beside the bundled study that it ships."""
    shutil.copytree(CHECKOUT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("conftest.py", "evals", "prompts", "fixtures", "cassettes", "reporting"):
        (folder / name).symlink_to(CHECKOUT / name)
    return Engine(folder)


class Engine:
    """Another copy of cot-ablation than the one under test, run in processes of its own."""

    def __init__(self, folder):
        self.package = folder / "src/cot_ablation"
        self.environment = os.environ | {"PYTHONPATH": str(folder / "src")}
        self.cli = "cot_ablation.cli.main" if (self.package / "cli").is_dir() else "cot_ablation.cli"

    def edit(self, relative, old, new):
        text = (self.package / relative).read_text(encoding="utf-8")
        assert old in text, f"{relative} no longer holds {old!r}"
        (self.package / relative).write_text(text.replace(old, new), encoding="utf-8")

    def command(self, root, *arguments):
        line = [sys.executable, "-c", f"from {self.cli} import main; raise SystemExit(main())", *map(str, arguments)]
        done = subprocess.run(line, cwd=root, env=self.environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def pytest(self, root, *arguments):
        return finished(root, *arguments, env=self.environment)


def process(root, *arguments, **options):
    """Start pytest in a process of its own."""
    line = [sys.executable, "-m", "pytest", *map(str, arguments)]
    return subprocess.Popen(line, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def finished(root, *arguments, **options):
    running = process(root, *arguments, **options)
    output, _ = running.communicate(timeout=600)
    return running.returncode, output


def files_under(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Output:
    """A report's folder."""

    def __init__(self, folder):
        self.folder = folder

    @property
    def markdown(self):
        return (self.folder / "report.md").read_text(encoding="utf-8")

    @property
    def details(self):
        return "".join(page.read_text(encoding="utf-8") for page in sorted(self.folder.glob("pages/*.details.md")))

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_bytes())

    @property
    def samples(self):
        return [json.loads(line) for line in (self.folder / "samples.jsonl").read_bytes().splitlines()]

    def find(self, section, **wanted):
        return [entry for entry in self.results[section] if wanted.items() <= entry.items()]


class TempStudy:
    def __init__(self, pytester, url):
        self.pytester, self.url, self.root = pytester, url, pytester.path
        self.out = Output(self.root / "reporting/out")
        assert command(self.root, "init", ".")[0] == 0
        self.configure()

    def configure(self, items=6, settings=("chain_of_thought",), dataset=None, **model):
        """One model, `m`, on one dataset, `sums`. With `settings=None` it has all nine, and the controls.

        Every item meets one draw, which is quick to make. A key of `dataset` that is None is left out.
        """
        self.write("fixtures/sums.csv", crates(items))
        sums = {"task": "arithmetic", "path": "sums.csv", "draws": 1} | (
            {"settings": list(settings)} if settings else {}
        )
        stated = {key: value for key, value in (sums | (dataset or {})).items() if value is not None}
        self.write("fixtures/datasets.toml", toml({"sums": stated}))
        self.write("fixtures/models.toml", toml({"m": {"base_url": self.url} | model}))

    def write(self, relative, content):
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def frozen(self, relative):
        return tomllib.loads((self.root / relative).read_text(encoding="utf-8"))

    def cassette(self, setting="chain_of_thought"):
        return self.root / "cassettes/m/sums" / f"{setting}.json"

    def run(self, *arguments):
        result = self.pytester.runpytest_inprocess(TRIPLES, "--import-mode=importlib", *arguments)
        result.text = f"{result.stdout}\n{result.stderr}"
        return result

    def record(self, *arguments):
        return self.run("--cot-record", *arguments)

    def record_directly(self, cap=None, show=lambda progress: None):
        """Without pytest around it, and so without a report."""
        study = Study(self.root, recording=True)
        plans = [study.plan(triple) for triple in study.triples]
        record(study, plans, afresh=False, cap=cap, say=print, show=show)

    def command(self, *arguments):
        return command(self.root, *arguments)
