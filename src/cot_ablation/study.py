"""A study's folders as triples, each with its problems, prompts and requests."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from cot_ablation import release
from cot_ablation.ablation.exemplar import FALLACIES
from cot_ablation.ablation.files import ExemplarSet, read_exemplars, read_written_prompt
from cot_ablation.ablation.generate import build_prompt, check_exemplar
from cot_ablation.configuration import awaits_fetch, load_datasets, load_models
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.load import load_problems
from cot_ablation.errors import NotFetchedError, StudyError
from cot_ablation.layout import MODELS, cassette_path, starter_study
from cot_ablation.models.config import Model
from cot_ablation.models.request import Request, requests_for
from cot_ablation.problem import Problem
from cot_ablation.prompt import Prompt
from cot_ablation.results import Triple
from cot_ablation.settings import ABLATIONS, TABLE_2, ZERO_SHOT
from cot_ablation.tasks import TASKS, Task


@dataclass(frozen=True)
class Plan:
    """Everything that one triple asks of its model."""

    triple: Triple
    task: Task
    model: Model
    problems: list[Problem]
    requests: list[Request]
    """One for each problem, draw after draw."""
    cassette: Path
    limit: int | None


class Study:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.datasets = load_datasets(root)
        self.models = load_models(root, self.datasets)
        self.triples = [triple for name in self.models for triple in self._triples_of(name)]
        for name, count in Counter(triple.id for triple in self.triples).items():
            if count > 1:
                raise StudyError(f"{root / MODELS}: two triples would have the id `{name}`; rename a table")
        self._problems: dict[str, list[Problem]] = {}
        self._exemplars: dict[str, ExemplarSet] = {}
        self._prompts: dict[tuple[str, str, int], Prompt] = {}

    def __repr__(self) -> str:
        return f"Study({self.root.name!r})"

    def _triples_of(self, name: str) -> list[Triple]:
        model = self.models[name]
        every = release.DATASETS if model.release else self.datasets
        return [
            Triple(setting, dataset, name)
            for dataset in dict.fromkeys(every if model.datasets is None else model.datasets)
            for setting in (release.SETTINGS[name] if model.release else self.settings(dataset))
        ]

    def settings(self, dataset: str) -> list[str]:
        config = self.datasets[dataset]
        return list(
            dict.fromkeys([*(TABLE_2 if config.settings is None else config.settings), *config.written_prompts])
        )

    def task(self, dataset: str) -> Task:
        return TASKS[self.datasets[dataset].task]

    def plan(self, triple: Triple, limit: int | None = None) -> Plan:
        problems = self.problems(triple)[:limit]
        cassette = cassette_path(self.root / "cassettes", triple)
        if self.models[triple.model].release:
            if not cassette.exists():
                raise NotFetchedError
            model, prompts = (
                release.model_as_run(triple),
                [read_written_prompt(release.prompt_as_sent(self.root, triple))],
            )
        else:
            draws = self.datasets[triple.dataset].draws if self.is_generated(triple.dataset, triple.setting) else 1
            model = self.models[triple.model]
            prompts = [self.prompt(triple.dataset, triple.setting, seed) for seed in range(draws)]
        questions = [problem.question for problem in problems]
        requests = [request for prompt in prompts for request in requests_for(model, prompt, questions)]
        return Plan(triple, TASKS[self._dataset_of(triple).task], model, problems, requests, cassette, limit)

    def _dataset_of(self, triple: Triple) -> Dataset:
        """The paper's models stay on the paper's items, whatever `datasets.toml` says."""
        return (release.DATASETS if self.models[triple.model].release else self.datasets)[triple.dataset]

    def problems(self, triple: Triple) -> list[Problem]:
        return self._load(self._dataset_of(triple))

    def _load(self, dataset: Dataset) -> list[Problem]:
        if (key := repr(dataset)) not in self._problems:
            self._require(dataset.path)
            self._problems[key] = load_problems(dataset, self.root / "fixtures", TASKS[dataset.task].from_row)
        return self._problems[key]

    def _require(self, relative: str | None) -> None:
        if relative and awaits_fetch(self.root, relative):
            raise NotFetchedError

    def check_files(self, triple: Triple) -> None:
        """Read the files behind a triple, to find faults that every one of its settings would meet."""
        self.problems(triple)
        if not self.models[triple.model].release:
            if written := self.written_prompt(triple.dataset, triple.setting):
                read_written_prompt(written)
            else:
                self.exemplars(triple.dataset)

    def written_prompt(self, dataset: str, setting: str) -> Path | None:
        """The file that holds this setting's whole prompt, unless it is made from exemplars."""
        config = self.datasets[dataset]
        relative = config.written_prompts.get(setting, config.prompts)
        self._require(relative)
        path = self.root / "prompts" / (relative or "")
        if setting in config.written_prompts:
            return path
        if relative and path.is_dir():
            return path / f"{'standard' if setting == ZERO_SHOT else setting}.txt"
        return None

    def is_generated(self, dataset: str, setting: str) -> bool:
        return setting in ABLATIONS and self.written_prompt(dataset, setting) is None

    def exemplars(self, dataset: str) -> ExemplarSet:
        if dataset not in self._exemplars:
            config, task = self.datasets[dataset], self.task(dataset)
            folder = (self.root if config.prompts else starter_study()) / "prompts"
            found = read_exemplars(folder / (config.prompts or task.bundled_exemplars), task.labels)
            donors = tuple(self._load(Dataset(config.task, path=config.donors))) if config.donors else ()
            for exemplar in found.exemplars:
                check_exemplar(exemplar, task.domain)
            configured = (replace(e, donors=donors, fallacies=config.fallacies or FALLACIES) for e in found.exemplars)
            self._exemplars[dataset] = replace(found, exemplars=tuple(configured))
        return self._exemplars[dataset]

    def prompt(self, dataset: str, setting: str, seed: int) -> Prompt:
        if (key := (dataset, setting, seed)) not in self._prompts:
            written = self.written_prompt(dataset, setting)
            if written is None:
                prompt = build_prompt(self.exemplars(dataset), setting, self.task(dataset).domain, seed)
            else:
                prompt = read_written_prompt(written)
            self._prompts[key] = replace(prompt, demonstrations=(), verbatim=None) if setting == ZERO_SHOT else prompt
        return self._prompts[key]
