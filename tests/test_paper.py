"""The paper's tables and figures, rebuilt from its release."""

import csv
import functools
import json
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cot_ablation.core.results import Triple
from cot_ablation.study.release.download import CHECKSUMS
from cot_ablation.study.release.importer import result_file
from cot_ablation.study.study import Study
from studies import CHECKOUT, Output, command, files_under, finished

DAVINCI = "text-davinci-002"


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def fetched(release, tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    command(root, "init", ".")
    git(root, "init")
    git(root, "add", "--all")
    assert command(root, "fetch", "--from", release)[0] == 0
    return root


@pytest.fixture(scope="module")
def out(fetched):
    code, output = finished(fetched, "evals", "-n", "16", "-k", "davinci")
    assert code == 0, output
    assert "38 passed" in output
    return Output(fetched / "reporting/out")


def table(out, name, dataset):
    with (out.folder / "tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return [row for row in csv.DictReader(file) if (row["Model"], row["Dataset"]) == (DAVINCI, dataset)]


def test_all_106_published_values_come_out_of_the_replies(out):
    pins = json.loads((CHECKOUT / "reporting/published.json").read_bytes())["pins"]
    assert sum(len(pin["metrics"]) for pin in pins) == 106
    for pin in pins:
        [cell] = out.find("cells", setting=pin["setting"], dataset=pin["dataset"], model=pin["model"])
        assert cell["metrics"] == pytest.approx(pin["metrics"], abs=1e-6)


def test_report_has_tables_2_5_and_6(out):
    assert "| ① Invalid reasoning | 39.8 | 43.9 | 39.5 | 44.4 | 39.4 |" in out.markdown
    assert "| CoT, exemplars before editing | 44.5 | 48.7 | 48.1 | 44.8 | 43.1 |" in out.markdown
    assert "| STD (Standard prompting) | N/A | N/A | 15.2 | N/A | 25.1 |" in out.markdown


@pytest.mark.parametrize(
    ("dataset", "metric", "flipped", "only_invalid", "points"),
    [("gsm8k", "answer_accuracy", 196, 62, (-9.0, -12.4, -5.6)), ("bamboogle", "answer_f1", 20, 6, (-5.8, -11.8, 0.3))],
)
def test_flips_and_intervals(out, dataset, metric, flipped, only_invalid, points):
    [found] = out.find("comparisons", setting="invalid_reasoning", dataset=dataset, model=DAVINCI, metric=metric)
    assert (found["only_setting"] + found["only_baseline"], found["only_setting"]) == (flipped, only_invalid)
    assert [100 * found[name] for name in ("difference", "low", "high")] == pytest.approx(points, abs=0.3)


def test_figure_2(out):
    rows = table(out, "depth", "gsm8k")
    assert [int(row["Items"]) for row in rows] == [3, 200, 268, 179, 85, 46, 15, 4]
    assert (rows[1]["Inter. F1, CoT"], rows[1]["Inter. F1, invalid"]) == ("64.7", "58.3")


def test_query_coverage_and_the_two_analyses_by_eye(out):
    rows = {row["Setting"][0]: row for row in table(out, "rationales", "gsm8k")}
    coverage = {mark: float(row["Query coverage"]) for mark, row in rows.items()}
    assert (coverage.pop("③"), coverage.pop("⑦")) == pytest.approx((0.56, 0.36), abs=0.011)
    assert all(0.75 <= share <= 0.90 for share in coverage.values())
    assert (rows["⑦"]["Off topic"], rows["④"]["Out of order"]) == ("49%", "64%"), "docs/paper.md quotes these"
    assert int(rows["①"]["Off topic"][:-1]) + int(rows["①"]["Out of order"][:-1]) < 5


def test_requests_are_the_ones_that_the_authors_sent(fetched, release):
    study = Study(fetched)
    for triple in (triple for triple in study.triples if "davinci" in triple.model):
        first, *_, prompt = map(json.loads, (release / result_file(triple)).read_bytes().splitlines())
        labels = ("Q:", "A:") if triple.dataset == "gsm8k" else ("Question:", "Answer:")
        request = next(study.plan(triple).requests())
        assert (
            request.prefix.completed(request.text)["prompt"]
            == f"{prompt}\n\n{labels[0]} {first['question']}\n{labels[1]}"
        )
    assert "sunlab-osu" in json.loads(study.plan(Triple("standard", "gsm8k", DAVINCI)).cassette.read_bytes())["source"]


@pytest.mark.usefixtures("out")
def test_nothing_fetched_or_generated_shows_in_git(fetched):
    assert git(fetched, "ls-files", "--others", "--modified", "--exclude-standard") == ""


def test_an_edited_answer_fails_its_triple_alone_and_fetch_restores_it(fetched, release, tmp_path):
    root = shutil.copytree(fetched, tmp_path / "copy")
    cassette = root / "cassettes" / DAVINCI / "gsm8k/invalid_reasoning.json"
    original, document = cassette.read_bytes(), json.loads(cassette.read_bytes())
    right = next(entry for entry in document["interactions"] if entry["reply"]["text"].endswith("answer is 18."))
    right["reply"]["text"] += " The answer is 987654."
    cassette.write_text(json.dumps(document))

    code, output = finished(root, "evals", "-k", f"invalid and {DAVINCI}")

    assert code == 1
    assert "1 failed, 1 passed" in output
    assert "the published value is" in output
    assert "| ① Invalid reasoning | failed | failed | failed | 44.4 | 39.4 |" in Output(root / "reporting/out").markdown
    assert command(root, "fetch", "--from", release)[0] == 0
    assert cassette.read_bytes() == original


def test_published_pins_apply_only_to_the_same_scoring_and_items(fetched, tmp_path):
    for options in (["--cot-scoring", "robust"], ["--cot-limit", "50"]):
        code, output = finished(fetched, "evals", "-k", f"standard-gsm8k-{DAVINCI}", "--cot-report", tmp_path, *options)
        assert code == 0, output


def test_download_checks_files_and_resumes(release, fetched, tmp_path):
    class Mirror(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            requested.append(self.path)

    requested = []
    mirror, root = shutil.copytree(release, tmp_path / "mirror", copy_function=shutil.copyfile), tmp_path / "study"
    command(tmp_path, "init", root)
    damaged = mirror / "prompts_bamboogle/standard.txt"
    damaged.write_text("not the release")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Mirror, directory=mirror)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        code, output = command(root, "fetch", "--from", url)
        assert (code, "standard.txt" in output, "SHA256" in output) == (2, True, True)
        assert not (root / "cassettes" / DAVINCI).exists()

        shutil.copyfile(release / "prompts_bamboogle/standard.txt", damaged)
        assert command(root, "fetch", "--from", url)[0] == 0
        server.shutdown()

    assert requested.count("/indices_800.json") == 1
    assert files_under(root / "cassettes" / DAVINCI) == files_under(fetched / "cassettes" / DAVINCI)


def test_a_clone_with_windows_line_ends_gives_the_same_cassettes(release, fetched, tmp_path):
    clone, root = shutil.copytree(release, tmp_path / "clone", copy_function=shutil.copyfile), tmp_path / "study"
    for path in (clone / name for name in CHECKSUMS):
        if b"\r" not in path.read_bytes():
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    command(tmp_path, "init", root)
    assert command(root, "fetch", "--from", clone)[0] == 0
    assert files_under(root / "cassettes" / DAVINCI) == files_under(fetched / "cassettes" / DAVINCI)


def test_fetch_from_a_wrong_folder_names_the_file(tmp_path):
    command(tmp_path, "init", ".")
    code, output = command(tmp_path, "fetch", "--from", "prompts")
    assert (code, "no such file" in output) == (2, True)
    assert not (tmp_path / "fixtures/paper").exists()


def test_before_fetch_the_cells_skip_with_one_line(tmp_path):
    command(tmp_path, "init", ".")
    code, output = finished(tmp_path, "evals", "-k", "davinci")
    assert (code, "38 skipped" in output, output.count("cot-ablation fetch")) == (0, True, 1)
