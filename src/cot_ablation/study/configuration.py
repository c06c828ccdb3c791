"""Loading `models.toml` and `datasets.toml`, and refusing whatever is wrong before anything runs."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec

from cot_ablation.ablation.exemplar import FALLACIES
from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, SETTINGS, setting_of
from cot_ablation.core.errors import NotFetchedError, StudyError
from cot_ablation.core.files import check_choices, check_version, convert, parse_toml, read_text
from cot_ablation.datasets.config import FILE_KEYS, Dataset
from cot_ablation.datasets.generators import GENERATORS
from cot_ablation.datasets.template import names_in
from cot_ablation.models.config import Model
from cot_ablation.scoring.tasks import TASKS
from cot_ablation.study import release
from cot_ablation.study.layout import DATASETS, MODELS

T = TypeVar("T")

VERSION = 1
_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_.:/+-]{0,98}[A-Za-z0-9_+])?")
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
# Narrower than a shell allows, so that a pasted key is not taken for a name and printed.
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9]{0,15}(?:_[A-Za-z0-9]{0,15})*")
_HEADER = re.compile(r"[\w-]+: [ -~]*", re.ASCII)


def load_datasets(root: Path) -> dict[str, Dataset]:
    datasets = _tables(root / DATASETS, Dataset)
    for name, dataset in datasets.items():
        _check_dataset(dataset, root, f"{root / DATASETS}, [{name}]")
    return datasets


def load_models(root: Path, datasets: dict[str, Dataset]) -> dict[str, Model]:
    models = _tables(root / MODELS, Model)
    for name, model in models.items():
        where = f"{root / MODELS}, [{name}]"
        check_choices("dataset", model.datasets or (), release.DATASETS if model.release else datasets, where)
        if model.release:
            check_choices("model of the release", [name], release.SETTINGS, where)
        else:
            _check_server(model, where)
            if model.stop_early:
                own = datasets if model.datasets is None else model.datasets
                for dataset in own:
                    _check_stopping(datasets[dataset], f"{where}, on [{dataset}]")
    return {name: msgspec.structs.replace(model, model=model.model or name) for name, model in models.items()}


def _awaits_fetch(root: Path, relative: str) -> bool:
    """Whether a configured path points into the release, and that has yet to be fetched."""
    return Path(relative).parts[:1] == (release.FOLDER,) and not release.is_fetched(root)


def require_fetched(root: Path, relative: str | None) -> None:
    if relative and _awaits_fetch(root, relative):
        raise NotFetchedError


def _tables(path: Path, kind: type[T]) -> dict[str, T]:
    document = parse_toml(read_text(path), path)
    check_version(document.pop("version", VERSION), VERSION, path)
    for name, table in document.items():
        if not isinstance(table, dict):
            raise StudyError(f"{path}: `{name}` must be inside a table, which starts with a line such as [my-name]")
        for key in table.keys() - set(getattr(kind, "__struct_fields__", ())):
            if isinstance(table[key], dict) and len(table) == 1:
                raise StudyError(f'{path}: a name with a full stop needs quotes, as in ["{name}.{key}"]')
    _check_names(document, str(path))
    return {name: convert(table, kind, f"{path}, [{name}]") for name, table in document.items()}


def _check_names(names: Iterable[str], where: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not _NAME.fullmatch(name) or ".." in name or _RESERVED_ON_WINDOWS.fullmatch(name):
            raise StudyError(
                f"{where}: the name {name!r} is not safe as a path; use at most 100 letters, digits "
                "and _ . : / + -, with a letter or digit at each end"
            )
        if (twin := seen.setdefault(name.lower(), name)) != name:
            raise StudyError(f"{where}: `{twin}` and `{name}` would share a folder on Windows and macOS")


def _check_dataset(dataset: Dataset, root: Path, where: str) -> None:
    check_choices("task", [dataset.task], TASKS, where)
    if (dataset.path is None) == (dataset.generator is None):
        raise StudyError(f"{where}: give either `path` or `generator`")
    if dataset.generator is not None:
        check_choices("generator", [dataset.generator], GENERATORS, where)
        if (task := GENERATORS[dataset.generator].task) != dataset.task:
            raise StudyError(f'{where}: {dataset.generator} needs task = "{task}"')
    if dataset.depth[0] > dataset.depth[1]:
        raise StudyError(f"{where}: `depth` is [least, most]")
    _check_reading(dataset, where)
    _check_names([*SETTINGS, *dataset.written_prompts], where)
    check_choices("setting", dataset.settings or (), [*SETTINGS, *dataset.written_prompts], where)
    if dataset.stop_early:
        _check_stopping(dataset, where)
    check_choices("fallacy", dataset.fallacies or (), FALLACIES, where)
    files = [("fixtures", dataset.path), ("fixtures", dataset.donors), ("prompts", dataset.prompts)]
    for folder, relative in (*files, *(("prompts", file) for file in dataset.written_prompts.values())):
        if relative is not None and not (root / folder / relative).exists() and not _awaits_fetch(root, relative):
            raise StudyError(f"{where}: no such file: {root / folder / relative}")


def _check_stopping(dataset: Dataset, where: str) -> None:
    if dataset.settings is None:
        return
    if CHAIN_OF_THOUGHT not in (*dataset.settings, *dataset.written_prompts):
        raise StudyError(f"{where}: `stop_early` compares each setting with {CHAIN_OF_THOUGHT}; add it to `settings`")
    for setting in dataset.settings:
        if setting_of(setting).baseline not in (None, CHAIN_OF_THOUGHT):
            raise StudyError(f"{where}: `stop_early` cannot judge {setting}, whose baseline is not {CHAIN_OF_THOUGHT}")


def _check_reading(dataset: Dataset, where: str) -> None:
    """A key that would do nothing is refused, since its writer expects something of it."""
    stated = [key for key in FILE_KEYS if getattr(dataset, key) != getattr(Dataset(dataset.task), key)]
    if dataset.generator and stated:
        raise StudyError(f"{where}: `{stated[0]}` says how to read a file, and this dataset is generated")
    if dataset.answer_is and dataset.task != "choice":
        raise StudyError(f'{where}: `answer_is` needs task = "choice"')
    suffix = Path(dataset.path or "").suffix.lower()
    if dataset.rows and suffix in (".csv", ".tsv", ".parquet"):
        raise StudyError(f"{where}: `rows` names a key of a JSON file or a sheet of a workbook; delete it")
    if dataset.template and not names_in(dataset.template):
        raise StudyError(f'{where}: `template` names no column; write each in braces, as in "{{Body}} {{Question}}"')
    try:
        re.compile(dataset.answer_pattern or "")
    except re.error as error:
        raise StudyError(f"{where}: `answer_pattern` is not a regular expression: {error}") from None


def _check_server(model: Model, where: str) -> None:
    """These messages quote no value, because a value may be a secret."""
    try:
        url = urlsplit(model.base_url)
        is_url = url.scheme in ("http", "https") and url.hostname and url.port != 0 and " " not in model.base_url
    except ValueError:
        is_url = False
    if not is_url:
        raise StudyError(f'{where}: needs a `base_url` such as "http://127.0.0.1:8080/v1"')
    if not all(map(_VARIABLE.fullmatch, filter(None, [model.api_key_env, *model.header_env.values()]))):
        raise StudyError(f"{where}: `api_key_env` and `header_env` take the name of a variable, not the key itself")
    if not all(_HEADER.fullmatch(f"{name}: {value}") for name, value in model.extra_headers.items()):
        raise StudyError(f"{where}: `extra_headers` may hold only printable ASCII")
    if reserved := model.extra_body.keys() & {"messages", "prompt", "stream"}:
        raise StudyError(f"{where}: `extra_body` cannot set `{min(reserved)}`")
    try:
        json.dumps(model.extra_body, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise StudyError(f"{where}: `extra_body` must be plain JSON ({error})") from None
    parameters = ["model", "temperature", "stop", model.token_cap, *model.extra_body]
    check_choices("parameter in `omit`", model.omit, parameters, where)
