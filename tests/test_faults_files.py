"""Files that a run must not replace, and folders that it must not take for its own."""

import shutil

import pytest

from scripted_server import error, right_reply
from studies import TRIPLES, command, files_under, finished

BOTH = ["standard", "chain_of_thought"]


@pytest.mark.parametrize("recorded_before", [0, 2])
def test_an_abandoned_afresh_never_replaces_a_newer_recording(study, server, recorded_before):
    study.configure(settings=BOTH, concurrency=1)
    if recorded_before:
        study.record("--cot-limit", str(recorded_before))
    last = len(server.calls) + 8
    server.script = lambda call: "Misconfigured." if call.number < last else error(401)
    study.record("--cot-afresh")
    server.script = lambda call: None
    study.record()

    study.run("--cot-plan", "--cot-afresh").stdout.re_match_lines([r"m +12 "])
    study.record("--cot-afresh").assert_outcomes(passed=2)
    assert [sample["reply"] for sample in study.out.samples] == [right_reply(item) for item in range(6)] * 2
    assert b"".join(files_under(study.root / "cassettes/.work").values()).count(b"Misconfigured.") == 8


def test_a_merge_conflict_is_named_before_afresh_pays_for_anything(study, server):
    study.configure(settings=BOTH)
    study.record()
    conflict = study.cassette().read_text().replace('\n{"prefix"', '\n<<<<<<< HEAD\n{"prefix"', 1)
    study.cassette().write_text(conflict)
    assert "it holds a merge conflict" in study.record("--cot-afresh").text
    assert (len(server.calls), study.cassette().read_text()) == (12, conflict)


@pytest.mark.parametrize("name", ["report.md", "results.json", "samples.jsonl", "tables/table2.tex"])
def test_a_report_overwrites_no_file_of_someone_else(study, name):
    study.write(f"paper/{name}", '{"version": 1, "cells": []}')
    before = files_under(study.root / "paper")
    result = study.record("--cot-report", "paper")
    assert (result.ret, f"holds {name}, which cot-ablation did not write" in result.text) == (1, True)
    assert files_under(study.root / "paper") == before


@pytest.mark.parametrize("has_list", [True, False], ids=["this release", "the first release"])
def test_a_report_deletes_only_what_an_earlier_one_wrote(study, has_list):
    study.configure(settings=[*BOTH, "invalid_reasoning"])
    study.record()
    assert (study.out.folder / "differences.svg").exists()
    if not has_list:
        for pattern in (".cot-ablation-files", "pages/*.details.md", "pages/*.svg"):
            next(study.out.folder.glob(pattern)).unlink()
    own = [study.write(f"reporting/out/{name}", "mine") for name in ("models.svg", "pages/notes.prompts.md")]
    study.configure()
    assert study.run().ret == 0
    assert not (study.out.folder / "differences.svg").exists()
    assert [path.read_text() for path in own] == ["mine", "mine"]


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_a_report_inside_another_study_does_not_run_that_study(study, server, tmp_path_factory, workers):
    other = tmp_path_factory.mktemp("other")
    command(other, "init", ".")
    shutil.copytree(study.root / "fixtures", other / "fixtures", dirs_exist_ok=True)
    (other / "compare").mkdir()
    report = ["--cot-report", other / "compare"]
    arguments = [*report, TRIPLES] if workers else [TRIPLES, *report]
    code, output = finished(study.root, *arguments, "--cot-record", *workers)
    assert (code, study.cassette().exists(), (other / "cassettes/m").exists()) == (0, True, False), output
    assert (other / "compare/report.md").exists()
