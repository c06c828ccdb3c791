"""Turning the release into a study's datasets, prompts and cassettes."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cot_ablation.ablation.settings import TABLE_2
from cot_ablation.ablation.sources import read_written_prompt
from cot_ablation.core.files import write_file
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import Cassette, CassetteFile
from cot_ablation.models.reply import Reply
from cot_ablation.models.request import Asker
from cot_ablation.study.layout import cassette_path
from cot_ablation.study.release import (
    COMMIT,
    DATASETS,
    FOLDER,
    REPOSITORY,
    SETTINGS,
    model_as_run,
    prompt_as_sent,
    receipt,
)

_GSM8K = "grade-school-math/grade_school_math/data"
_PROMPT_FOLDERS = {"gsm8k": "prompts_arithmetic", "bamboogle": "prompts_bamboogle"}
_SAMPLES = {"gsm8k": 800, "bamboogle": -1}
_STEMS = {
    "no_coherence_objects": "no_num_coherence",
    "no_relevance_objects": "no_num_relevance",
    "no_coherence_templates": "no_lang_coherence",
    "no_relevance_templates": "no_lang_relevance",
    "no_coherence_both": "no_coherence",
    "no_relevance_both": "no_relevance",
    "unedited": "CoT_original",
}


def release_name(setting: str, dataset: str) -> str:
    """The release's name for a setting, which is shortened for Bamboogle."""
    stem = _STEMS.get(setting, setting)
    return stem.removesuffix("ence").removesuffix("ance") if dataset == "bamboogle" else stem


def result_file(triple: Triple) -> str:
    setting, dataset, model = triple
    run = f"eng{model}.sample{_SAMPLES[dataset]}.seed1357.temp0.0."
    return f"result_{dataset}/{dataset}_{release_name(setting, dataset)}.{run}.jsonl"


def import_release(files: Mapping[str, bytes], root: Path) -> list[Triple]:
    _write_datasets(files, root / "fixtures")
    for dataset, folder in _PROMPT_FOLDERS.items():
        for setting in TABLE_2:
            prompt = files[f"{folder}/{release_name(setting, dataset)}.txt"]
            write_file(root / "prompts" / FOLDER / dataset / f"{setting}.txt", prompt)
    triples = [
        Triple(setting, dataset, model) for model in SETTINGS for dataset in DATASETS for setting in SETTINGS[model]
    ]
    for triple in triples:
        _write_cassette(triple, files[result_file(triple)], root)
    write_file(receipt(root), f"github.com/{REPOSITORY} at {COMMIT}\n")
    return triples


def _lines(data: bytes) -> list[Any]:
    return list(map(json.loads, data.splitlines()))


def _write_rows(path: Path, rows: Iterable[object]) -> None:
    write_file(path, "".join(f"{json.dumps(row)}\n" for row in rows))


def _write_datasets(files: Mapping[str, bytes], fixtures: Path) -> None:
    write_file(fixtures / FOLDER / "gsm8k_test.jsonl", files[f"{_GSM8K}/test.jsonl"])
    write_file(fixtures / FOLDER / "gsm8k_train.jsonl", files[f"{_GSM8K}/train.jsonl"])
    write_file(fixtures / FOLDER / "GSM8K_LICENSE", files["grade-school-math/LICENSE"])
    test = _lines(files[f"{_GSM8K}/test.jsonl"])
    _write_rows(
        fixtures / str(DATASETS["gsm8k"].path), (test[index] for index in json.loads(files["indices_800.json"]))
    )

    # A spreadsheet damaged the CSV's questions and answers, so those come from a result file.
    items = _lines(files[result_file(Triple("standard", "bamboogle", "text-davinci-002"))])[:-1]
    annotations = csv.DictReader(io.StringIO(files["Bamboogle Prerelease - Sheet1_inter.csv"].decode("cp1252")))
    entities = ([] if row["sub_a1"] == "no_ans" else [row["sub_a1"]] for row in annotations)
    rows = (
        {"question": item["question"], "answer": item["answer"], "entities": names}
        for item, names in zip(items, entities, strict=True)
    )
    _write_rows(fixtures / str(DATASETS["bamboogle"].path), rows)


def _write_cassette(triple: Triple, results: bytes, root: Path) -> None:
    *items, prompt = _lines(results)
    write_file(prompt_as_sent(root, triple), prompt)
    asker = Asker(model_as_run(triple), read_written_prompt(prompt_as_sent(root, triple)))
    cassette = Cassette(source=f"Imported from github.com/{REPOSITORY} at {COMMIT}, {result_file(triple)}")
    for item in items:
        reply = next(text for key, text in item.items() if key.startswith("ans_"))
        cassette.add(asker.request(item["question"]), Reply(reply))
    path = cassette_path(root / "cassettes", triple)
    CassetteFile(path)  # Raises if the file there is damaged, which is then not overwritten.
    write_file(path, cassette.encode())
