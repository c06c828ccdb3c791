"""Configuration, and the study that `init` writes."""

import re

import pytest

from studies import CHECKOUT, command, files_under, finished, toml

MODELS, DATASETS = "fixtures/models.toml", "fixtures/datasets.toml"
URL = 'base_url = "http://127.0.0.1:9/v1"'
SUMS = '[sums]\ntask = "arithmetic"\n'


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (MODELS, f"[m]\n{URL}\nconcurency = 3", "[m]: unknown key `concurency`; did you mean `concurrency`?"),
        (MODELS, f'[m]\n{URL}\nconcurrency = "3"', "[m]: Expected `int`, got `str` - at `concurrency`"),
        (MODELS, f"[m]\n{URL}\nconcurrency = 0", "[m]: Expected `int` >= 1"),
        (MODELS, f"[m]\n{URL}\nprices = {{ inptu = 1, output = 2 }}", "unknown key `inptu`; did you mean `input`?"),
        (MODELS, f'[m]\n{URL}\napi = "completion"', "unknown api `completion`; did you mean `completions`?"),
        (MODELS, f'[m]\n{URL}\ndatasets = ["sum"]', "unknown dataset `sum`; did you mean `sums`?"),
        (MODELS, f'[m]\n{URL}\nomit = ["temprature"]', "did you mean `temperature`?"),
        (MODELS, f'[m]\n{URL}\napi_key_env = "sk-SECRET"', "the name of a variable, not the key"),
        (MODELS, f'[m]\n{URL}\napi_key_env = "hf_SECRETabcdefghijklmnop"', "the name of a variable, not the key"),
        (MODELS, f"[m]\n{URL}\nextra_body = {{ day = 2024-01-01 }}", "must be plain JSON"),
        (MODELS, f'[m]\n{URL}\napi_key = "sk-SECRET"', "did you mean `api_key_env`?"),
        (MODELS, '[m]\nbase_url = "localhost:8080"', "needs a `base_url` such as"),
        (MODELS, f"[llama3.1]\n{URL}", 'needs quotes, as in ["llama3.1"]'),
        (MODELS, f"[m\n{URL}", "not valid TOML"),
        (MODELS, URL, "must be inside a table"),
        (MODELS, "version = 2", "format version 2"),
        (MODELS, f"[m]\n{URL}\n[M]\n{URL}", "would share a folder"),
        *[
            (MODELS, f'["{name}"]\n{URL}', "is not safe as a path")
            for name in ("../up", "/root", "a/../b", "nul", "a b", "")
        ],
        (DATASETS, f'{SUMS}path = "gone.csv"', "[sums]: no such file"),
        (DATASETS, f'{SUMS}path = "sums.csv"\nprompts = "gone.txt"', "[sums]: no such file"),
        (DATASETS, SUMS, "give either `path` or `generator`"),
        (DATASETS, '[sums]\npath = "sums.csv"', "missing required field `task`"),
        (DATASETS, f'{SUMS}generator = "two_hop"', 'needs task = "qa"'),
        (DATASETS, f'{SUMS}generator = "last_letter"', "did you mean `last_letters`"),
        (DATASETS, f'{SUMS}path = "sums.csv"\nsettings = ["invalid"]', "unknown setting `invalid`"),
        ("fixtures/sums.csv", "question,answer\nOne?,", "row 2: the answer is empty"),
        ("reporting/pins.json", "{", "damaged pin file"),
    ],
)
def test_a_mistake_is_one_usage_error_that_names_its_file(study, server, file, content, message):
    study.write(file, content)
    result = study.record()
    assert (result.ret, result.text.count(message), server.calls) == (pytest.ExitCode.USAGE_ERROR, 1, []), result.text
    assert file.rpartition("/")[2] in result.text
    assert "Traceback" not in result.text
    assert "SECRET" not in result.text


def test_a_bad_dataset_is_one_usage_error_under_xdist_too(study):
    study.configure(settings=None)
    study.write("fixtures/sums.csv", "question,answer\nOne?,")
    code, output = finished(study.root, "evals", "-n", "2")
    assert (code, output.count("the answer is empty"), "Traceback" in output) == (4, 1, False), output


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_configuration_saved_on_windows(study, server, encoding):
    text = f'# Zoë’s model\r\n[m]\r\nbase_url = "{server.url}/"\r\nsystem_prompt = "Réponds."\r\n'
    study.write(MODELS, text.encode(encoding))
    study.record().assert_outcomes(passed=1)
    assert server.calls[0].body["messages"][0]["content"] == "Réponds."


def test_real_model_names_are_table_names(study, server):
    study.write(MODELS, toml({name: {"base_url": server.url} for name in ("Qwen/Qwen3-8B", "llama3.1:8b")}))
    study.record().assert_outcomes(passed=2)
    study.run("-k", "chain_of_thought-sums-llama3.1:8b").assert_outcomes(passed=1, deselected=1)
    assert {call.body["model"] for call in server.calls} == {"Qwen/Qwen3-8B", "llama3.1:8b"}
    written = [*files_under(study.root / "cassettes"), *files_under(study.out.folder)]
    assert "Qwen%2FQwen3-8B/sums/chain_of_thought.json" in written
    assert not [name for name in written if ":" in name]


def test_a_new_study_passes_at_once_and_its_report_is_the_documented_example(tmp_path):
    assert command(tmp_path, "init", "new")[0] == 0
    code, output = finished(tmp_path / "new", "evals", "-n", "16")
    assert (code, "87 passed" in output) == (0, True), output
    assert finished(tmp_path / "new", "evals", "-k", "SmolLM")[0] == 0
    example, fresh = files_under(CHECKOUT / "docs/example"), files_under(tmp_path / "new/reporting/out")
    assert example.keys() == fresh.keys() - {"samples.jsonl"}
    stale = [name for name in example if example[name] != fresh[name]]
    assert stale == [], "regenerate it as docs/architecture.md says"


def test_a_new_study_imports_only_the_public_names(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    command(tmp_path, "init", "new")
    code = "".join(path.read_text() for path in tmp_path.rglob("*.py"))
    assert re.findall(r"(?:from|import) cot_ablation\.\w+", code) == []


def test_the_top_of_the_package_holds_only_packages():
    assert [path.name for path in (CHECKOUT / "src/cot_ablation").glob("*.py")] == ["__init__.py"]


def test_init_inside_a_project_overwrites_nothing_and_still_runs(tmp_path):
    own = {
        "conftest.py": b"VALUE = 1\n",
        "pyproject.toml": b"[tool.pytest.ini_options]\naddopts = '-ra'\n",
        ".gitignore": b"*.log\n",
        "prompts/__init__.py": b"raise RuntimeError\n",
        "fixtures/__init__.py": b"raise RuntimeError\n",
    }
    for name, content in own.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)

    assert command(tmp_path, "init", ".")[0] == 0
    written = files_under(tmp_path)
    assert "kept the existing fixtures/models.toml" in command(tmp_path, "init", ".")[1]

    assert own.items() <= written.items() == files_under(tmp_path).items()
    assert (written["fixtures/.gitignore"], "pytest.ini" in written) == (b"/paper/\n", False)
    code, output = finished(tmp_path, "evals", "-n", "2", "-k", "standard")
    assert (code, "6 passed" in output) == (0, True), output


def test_a_study_below_a_project_leaves_its_tests_working(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]")
    (tmp_path / "test_own.py").write_text("def test_own(): assert 1 + 1 == 2")
    command(tmp_path, "init", "study")
    code, output = finished(tmp_path, "-k", "test_own or standard-two_hop")
    assert (code, "3 passed" in output) == (0, True), output


def test_commands_outside_a_study_say_so(tmp_path):
    code, output = command(tmp_path, "show", "sums")
    assert (code, "cot-ablation init DIR" in output) == (2, True)
