"""A study's folders as triples, each with its plan."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, CONTROLS, TABLE_2
from cot_ablation.ablation.sources import read_written_prompt
from cot_ablation.core.errors import NotFetchedError, StudyError
from cot_ablation.core.results import Triple
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.generators import capacity
from cot_ablation.datasets.load import Loaded, load_file, without_exemplars
from cot_ablation.datasets.options import OptionStyle
from cot_ablation.datasets.refusals import line
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.request import Asker
from cot_ablation.scoring.answer_form import AnswerForm
from cot_ablation.scoring.tasks import TASKS
from cot_ablation.study import release
from cot_ablation.study.answer_forms import answer_form_of
from cot_ablation.study.configuration import load_datasets, load_models, require_fetched
from cot_ablation.study.items import ItemList, frozen_items_path, generated_items, read_frozen_items, sampled_items
from cot_ablation.study.layout import DATASETS, MODELS, cassette_path
from cot_ablation.study.plan import Plan, Stopping
from cot_ablation.study.prompts import DatasetPrompts, Draw, notes_of
from cot_ablation.study.shown import missing_lead_in, option_style, shown_questions


class Study:
    def __init__(self, root: Path, *, recording: bool = False) -> None:
        """Only when `recording` is a sample refilled, so that deleting a row never breaks a replay."""
        self.root, self.recording = root, recording
        self.datasets = load_datasets(root)
        self.models = load_models(root, self.datasets)
        self.live_models = {name: model for name, model in self.models.items() if not model.release}
        """Those that have a server, unlike the paper's."""
        self.prompts = {name: DatasetPrompts(root, name, config) for name, config in self.datasets.items()}
        self.triples = [triple for name in self.models for triple in self._triples_of(name)]
        for name, count in Counter(triple.id for triple in self.triples).items():
            if count > 1:
                raise StudyError(f"{root / MODELS}: two triples would have the id `{name}`; rename a table")
        self.unfrozen_items: set[str] = set()
        """The datasets whose frozen items are ignored."""
        self._items: dict[tuple[str, str], ItemList] = {}

    def __repr__(self) -> str:
        return f"Study({self.root.name!r})"

    def _triples_of(self, name: str) -> list[Triple]:
        model = self.models[name]
        every = release.DATASETS if model.release else self.datasets
        triples = []
        for dataset in dict.fromkeys(every if model.datasets is None else model.datasets):
            settings = release.SETTINGS[name] if model.release else self.settings(dataset, name)
            triples += [Triple(setting, dataset, name) for setting in settings]
        return triples

    def settings(self, dataset: str, model: str | None = None) -> list[str]:
        config = self.datasets[dataset]
        default = TABLE_2 if model in config.without_controls else (*TABLE_2, *CONTROLS)
        listed = default if config.settings is None else config.settings
        return list(dict.fromkeys([*listed, *config.written_prompts]))

    def is_live(self, triple: Triple) -> bool:
        """Whether it is recorded from a server, and not imported from the paper's release."""
        return triple.model in self.live_models

    def cassette(self, triple: Triple) -> Path:
        return cassette_path(self.root / "cassettes", triple)

    def plan(self, triple: Triple, limit: int | None = None, rounds: int | None = None) -> Plan:
        """On the first `limit` items, and of those on the first `rounds`."""
        whole = self.items_of(triple)
        first = whole.first(limit) if limit else whole
        items = first.first_rounds(rounds) if rounds else first
        model, draws = self.models[triple.model], self._draws_of(triple)
        stops = model.stop_early or self.config_of(triple).stop_early
        is_trial = first is not whole
        if model.release:
            model = release.model_as_run(triple)
        task = TASKS[self.config_of(triple).task]
        task.check_installed()
        return Plan(
            triple=triple,
            task=task,
            answer_form=AnswerForm() if model.release else answer_form_of(self.prompts[triple.dataset]),
            model=model,
            items=items,
            askers=[Asker(model, draw.prompt) for draw in draws],
            dealt=items.deal.draws if self._is_in_rounds(triple) else None,
            cassette=self.cassette(triple),
            limit=len(items.problems) if len(items.problems) < len(whole.problems) else None,
            notes=(*items.notes, *notes_of(draws)),
            has_frozen_prompt=draws[0].to_freeze is None,
            margin=self.config_of(triple).margin,
            # The looks are those of the whole dataset, so a trial on a few items has none.
            stopping=self._stopping(triple, rounds) if stops and not is_trial else None,
            unlimited=partial(self.plan, triple) if stops and is_trial else None,
        )

    def _is_in_rounds(self, triple: Triple) -> bool:
        return self.is_live(triple) and self.prompts[triple.dataset].is_in_rounds(triple.setting)

    def _stopping(self, triple: Triple, rounds: int | None) -> Stopping | None:
        baseline = triple._replace(setting=CHAIN_OF_THOUGHT)
        settings = self.settings(triple.dataset, triple.model)
        rivals = [triple._replace(setting=name) for name in settings if name != baseline.setting]

        def recorded_rivals() -> Iterator[Plan]:
            for rival in rivals:
                if CassetteFile.is_at(self.cassette(rival)):
                    with suppress(StudyError):  # Its own test names the fault.
                        yield self.plan(rival, rounds=rounds)

        return Stopping(len(rivals), lambda: self.plan(baseline, rounds=rounds), recorded_rivals) if rivals else None

    def _draws_of(self, triple: Triple) -> list[Draw]:
        if self.is_live(triple):
            return self.prompts[triple.dataset].draws(triple.setting)
        if not self.cassette(triple).exists():
            raise NotFetchedError
        return [Draw(read_written_prompt(release.prompt_as_sent(self.root, triple)))]

    def config_of(self, triple: Triple) -> Dataset:
        """The paper's models stay on the paper's items, whatever `datasets.toml` says."""
        datasets = self.datasets if self.is_live(triple) else release.DATASETS
        return datasets[triple.dataset]

    def items_of(self, triple: Triple) -> ItemList:
        return self._cached_items(triple.dataset, self.config_of(triple))

    def items(self, dataset: str) -> ItemList:
        return self._cached_items(dataset, self.datasets[dataset])

    def frozen_items_path(self, dataset: str) -> Path:
        return frozen_items_path(self.root, dataset, self.datasets[dataset])

    def _cached_items(self, name: str, config: Dataset) -> ItemList:
        key = (name, repr(config))
        if key not in self._items:
            self._items[key] = replace(self._load_items(name, config), seed=config.seed)
        return self._items[key]

    def _load_items(self, name: str, config: Dataset) -> ItemList:
        is_drawn = config.generator is not None or config.sample is not None
        uses_frozen = is_drawn and name not in self.unfrozen_items
        frozen = read_frozen_items(self.frozen_items_path(name)) if uses_frozen else []
        if config.generator:
            generated = generated_items(config, frozen)
            kept = self._without_exemplars(Loaded(generated.problems, generated.notes), name, config)
            return ItemList(kept.problems, kept.notes, generated.to_freeze, available=capacity(config))
        require_fetched(self.root, config.path)
        is_own = config is self.datasets.get(name)
        style = option_style(self.prompts[name]) if is_own else OptionStyle()
        rows = load_file(config, self.root / "fixtures", TASKS[config.task].from_row, style)
        rows = self._without_exemplars(rows, name, config)
        if is_own:
            rows = replace(rows, notes=(*rows.notes, *missing_lead_in(self.prompts[name], rows.problems)))
        if config.sample:
            return sampled_items(config, rows, frozen, refill=self.recording)
        return ItemList(rows.problems, rows.notes, available=len(rows.problems))

    def _without_exemplars(self, loaded: Loaded, name: str, config: Dataset) -> Loaded:
        if config.keep_exemplar_items:
            return loaded
        kept = without_exemplars(loaded, shown_questions(self.prompts[name], self.settings(name)))
        if not kept.problems:
            raise StudyError(
                f"{self.root / DATASETS}, [{name}]: every item is also an exemplar of its prompt. "
                f"To run them all the same, add:{line('keep_exemplar_items', True)}"
            )
        return kept

    def check_files(self, triple: Triple) -> None:
        """Read the files behind a triple, to find faults that every one of its settings would meet."""
        self.items_of(triple)
        if self.is_live(triple):
            prompts = self.prompts[triple.dataset]
            if written := prompts.written(triple.setting):
                read_written_prompt(written)
            else:
                prompts.source(triple.setting)
