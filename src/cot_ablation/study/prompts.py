"""The prompts of one dataset: written by the user, frozen by a recording, or yet to be generated."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from cot_ablation.ablation.controls import make_control, stale_order_notes
from cot_ablation.ablation.exemplar import FALLACIES, Exemplar, ExemplarSet
from cot_ablation.ablation.generate import Generated, PromptMaker, check_written
from cot_ablation.ablation.reading.reading import PromptReading
from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, CONTROLS, REORDERED, SETTINGS, STANDARD, ZERO_SHOT
from cot_ablation.ablation.sources import read_exemplars, read_written_prompt
from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import fingerprint, read_text
from cot_ablation.core.paths import starter_study
from cot_ablation.core.problem import Problem
from cot_ablation.core.prompt import Prompt
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.load import read_problems
from cot_ablation.scoring.tasks import TASKS
from cot_ablation.study.configuration import require_fetched
from cot_ablation.study.deal import DRAWS
from cot_ablation.study.frozen_prompt import FrozenPrompt, MadeFrom, read_frozen_prompt
from cot_ablation.study.layout import frozen_prompts_folder


@dataclass(frozen=True)
class Draw:
    prompt: Prompt
    notes: tuple[str, ...] = ()
    to_freeze: FrozenPrompt | None = None
    """What the frozen file must hold, if there is none yet."""
    generated: Generated | None = None
    in_rounds: bool = False


def notes_of(draws: list[Draw]) -> list[str]:
    """Once each. Of those that differ only in a percentage or a quoted phrase, the first stands for all."""
    alike: dict[str, list[str]] = {}
    for note in dict.fromkeys(note for draw in draws for note in draw.notes):
        alike.setdefault(re.sub(r'\d+%|"[^"]*"', "", note), []).append(note)
    return [f"{first} Other draws are alike." if others else first for first, *others in alike.values()]


class DatasetPrompts:
    def __init__(self, root: Path, name: str, config: Dataset) -> None:
        self.root, self.name, self.config = root, name, config
        self.unfrozen: set[str] = set()
        """The settings whose frozen prompts are ignored."""
        self._draws: dict[tuple[str, int], Draw] = {}

    def written(self, setting: str) -> Path | None:
        """The file that holds this setting's whole prompt, unless it is made from exemplars."""
        relative = self.config.written_prompts.get(setting, self.config.prompts)
        require_fetched(self.root, relative)
        path = self.root / "prompts" / (relative or "")
        if setting in self.config.written_prompts:
            return path
        if relative and path.is_dir() and setting not in CONTROLS:
            return path / f"{setting}.txt"
        return None

    def _written_basis(self, setting: str) -> Path | None:
        """The written prompt that a control is made from, if it is."""
        chain = self.written(CHAIN_OF_THOUGHT) if setting in CONTROLS else None
        if chain and setting == ZERO_SHOT and not chain.exists():
            return self.written(STANDARD)
        return chain

    def is_ablation(self, setting: str) -> bool:
        """Whether operators make this setting's prompt, one rationale at a time."""
        return self.written(setting) is None and bool(SETTINGS[setting].operators)

    def has_draws(self, setting: str) -> bool:
        return self.is_ablation(setting) or (setting == REORDERED and self.written(setting) is None)

    def is_in_rounds(self, setting: str) -> bool:
        """Whether each round has a draw of its own."""
        return self.config.draws is None and self.has_draws(setting) and self.draw(setting, 0).in_rounds

    def draws(self, setting: str) -> list[Draw]:
        stated = self.config.draws if self.has_draws(setting) else None
        count = DRAWS if self.is_in_rounds(setting) else stated or 1
        return [self.draw(setting, number) for number in range(count)]

    def draw(self, setting: str, number: int) -> Draw:
        if (setting, number) not in self._draws:
            self._draws[setting, number] = self._find(setting, number)
        return self._draws[setting, number]

    def frozen_path(self, setting: str, number: int) -> Path:
        return frozen_prompts_folder(self.root, self.name) / f"{setting}.{number}.toml"

    def _find(self, setting: str, number: int) -> Draw:
        if written := self.written(setting):
            prompt = read_written_prompt(written)
            return Draw(prompt.without_demonstrations() if setting == ZERO_SHOT else prompt)
        path = self.frozen_path(setting, number)
        if setting in self.unfrozen or not path.exists():
            return self.generate(setting, number)
        frozen = read_frozen_prompt(path)
        self._check_source(frozen.source, setting)
        notes = (*frozen.notes, *self._edits(frozen, setting, path))
        if setting == REORDERED:
            notes += stale_order_notes(frozen.prompt, self.draw(CHAIN_OF_THOUGHT, 0).prompt, self.name)
        return Draw(frozen.prompt, notes, in_rounds=frozen.in_rounds)

    def generate(self, setting: str, seed: int) -> Draw:
        if setting in CONTROLS:
            basis = self._written_basis(setting)
            chain = read_written_prompt(basis) if basis else self.draw(CHAIN_OF_THOUGHT, 0).prompt
            made = make_control(setting, chain, seed)
        else:
            made = self.maker.make(SETTINGS[setting], seed)
        frozen = FrozenPrompt.of(made.prompt, self.source(setting), made.notes)
        in_rounds = self.config.draws is None and self.has_draws(setting)
        frozen = msgspec.structs.replace(frozen, in_rounds=in_rounds)
        return Draw(made.prompt, made.notes, frozen, made, in_rounds)

    @cached_property
    def maker(self) -> PromptMaker:
        return PromptMaker(PromptReading(self.exemplars))

    @property
    def file(self) -> Path:
        if self.config.prompts:
            return self.root / "prompts" / self.config.prompts
        return starter_study() / "prompts" / TASKS[self.config.task].bundled_exemplars

    @cached_property
    def exemplars(self) -> ExemplarSet:
        task = TASKS[self.config.task]
        found = read_exemplars(self.file, task.labels)
        donors: tuple[Problem, ...] = ()
        if self.config.donors:
            require_fetched(self.root, self.config.donors)
            lender = Dataset(self.config.task, path=self.config.donors)
            donors = tuple(read_problems(lender, self.root / "fixtures", task.from_row))
        return replace(found, donors=donors, fallacies=self.config.fallacies or FALLACIES)

    @cached_property
    def _file_digest(self) -> str | None:
        return fingerprint(read_text(self.file)) if self.config.prompts else None

    def _options_digest(self, setting: str) -> str:
        chosen = {key: getattr(self.config, key) for key in SETTINGS[setting].options if getattr(self.config, key)}
        return fingerprint(chosen) if chosen else ""

    def source(self, setting: str) -> MadeFrom:
        if basis := self._written_basis(setting):
            return MadeFrom(file=fingerprint(read_text(basis)))
        frame = self.exemplars.frame
        return MadeFrom(
            file=self._file_digest,
            frame=fingerprint([frame.system + frame.instruction, frame.ask("")]),
            exemplars=tuple(_digest(exemplar, setting) for exemplar in self.exemplars.exemplars),
            options=self._options_digest(setting),
        )

    def _check_source(self, frozen: MadeFrom, setting: str) -> None:
        """Scores of a prompt that is no longer the user's must not pass for theirs."""
        change: str | None = None
        if basis := self._written_basis(setting):
            change = None if frozen.file == self.source(setting).file else f"{basis} has changed"
        elif frozen.options != self._options_digest(setting):
            change = f"`{'` or `'.join(SETTINGS[setting].options)}` of [{self.name}] in datasets.toml has changed"
        elif frozen.file != self._file_digest:
            change = self._change_since(frozen, self.source(setting))
        if change:
            raise StudyError(
                f"{change} since the prompts of `{self.name}` were frozen. Undo that to replay what was recorded, or "
                f"run `cot-ablation regenerate {self.name}` to see what new prompts would cost to record."
            )

    def _change_since(self, then: MadeFrom, now: MadeFrom) -> str | None:
        for number, digest in enumerate(now.exemplars):
            if then.exemplars[number : number + 1] != (digest,):
                if digest in then.exemplars and len(now.exemplars) < len(then.exemplars):
                    return f"{self.file}: exemplar {number + 1} was removed"
                return f"{self.exemplars.exemplars[number].place}: exemplar {number + 1} has changed"
        if len(now.exemplars) < len(then.exemplars):
            return f"{self.file}: exemplar {len(now.exemplars) + 1} was removed"
        return f"{self.file}: the instruction or a label has changed" if now.frame != then.frame else None

    def _edits(self, frozen: FrozenPrompt, setting: str, path: Path) -> list[str]:
        """An edited rationale is checked like a written one."""
        if not frozen.is_edited:
            return []
        edited = [number for number, entry in enumerate(frozen.exemplar, 1) if entry.is_edited]
        for number in edited if SETTINGS[setting].operators else ():
            entry, place = frozen.exemplar[number - 1], f"{path}, exemplar {number}"
            readings = self.maker.prompt.readings
            original = next((reading for reading in readings if reading.question == entry.question), None)
            if original is None:
                raise StudyError(f"{place}: an ablation keeps its exemplar's question, and {self.file} has no such one")
            check_written(entry.answer, original, SETTINGS[setting], place)
        where = f", in exemplar {', '.join(map(str, edited))}" if edited else ""
        return [f"{path.relative_to(self.root).as_posix()} was edited after it was generated{where}."]


def _digest(exemplar: Exemplar, setting: str) -> str:
    """Over named fields, so that a new field of `Exemplar` changes no digest."""
    fields = {
        "question": exemplar.question,
        "rationale": exemplar.rationale,
        "written": exemplar.written.get(setting),
        "constants": exemplar.constants,
        "question_uses": sorted(exemplar.question_uses.items()),
        "entities": exemplar.entity_types,
        "distractors": exemplar.distractors,
    }
    return fingerprint({name: value for name, value in fields.items() if value})
