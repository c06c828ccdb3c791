"""Making each setting's prompt: applying its operators to every exemplar that allows it, and checking the result."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from cot_ablation.ablation.arithmetic.parse import false_equations
from cot_ablation.ablation.checks import new_false_equations, profile_of, shortfalls
from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.ablation.operators.length import TOLERANCE, deviation
from cot_ablation.ablation.profile import Profile
from cot_ablation.ablation.prompt_checks import changes_of_form, confounds
from cot_ablation.ablation.reading.ending import standing_alone
from cot_ablation.ablation.reading.reading import PromptReading, Reading
from cot_ablation.ablation.reading.steps import Grain
from cot_ablation.ablation.settings import STANDARD, Setting
from cot_ablation.core.chance import Chance
from cot_ablation.core.errors import SkippedError, StudyError
from cot_ablation.core.prompt import Demonstration, Prompt
from cot_ablation.text.english import ASIDE
from cot_ablation.text.numbers import as_decimal

# A draw can miss its profile by coincidence, as when a moved number joins a neighbouring sum.
_ATTEMPTS = 6
_PROMPT_ATTEMPTS = 5
TRIAL_SEED = "trial"
"""Decides whether an exemplar can be ablated, so that no user's seed does."""
_LONGEST_RATIONALE = 20_000
_MOST_NAMED = 3


class Ablated(NamedTuple):
    text: str
    grain: Grain = Grain.SENTENCES


@dataclass(frozen=True)
class Generated:
    prompt: Prompt
    notes: tuple[str, ...] = ()
    ablated: tuple[tuple[Reading, Ablated], ...] = ()
    """For each exemplar that was changed."""

    def profiles(self) -> list[Profile]:
        """What the checks establish."""
        return [profile_of(each.text, reading, each.grain) for reading, each in self.ablated]


def apply_operators(reading: Reading, setting: Setting, chance: Chance, grain: Grain = Grain.SENTENCES) -> str:
    """One unchecked draw."""
    rationale = reading.at(grain)
    if not rationale.steps:
        raise UnsuitableError("it has no step before its final answer")
    for operator in setting.operators:
        rationale = operator(rationale, reading, chance)
    return rationale.render()


def ablate(reading: Reading, setting: Setting, seed: object) -> Ablated:
    """The best of a few draws that the checks do not refute, at the coarsest grain that has any."""
    if len(reading.exemplar.rationale) > _LONGEST_RATIONALE:
        raise UnsuitableError(f"it is longer than the limit of {_LONGEST_RATIONALE:,} characters")
    reasons: list[str] = []
    for grain in Grain:
        ranked = []
        for text in _passing_draws(reading, setting, seed, grain, reasons):
            length = deviation(text, reading.exemplar.rationale)
            is_miscalculated = bool(_miscalculations(text, reading, setting))
            if length <= TOLERANCE and not is_miscalculated:
                return Ablated(text, grain)
            ranked.append((is_miscalculated, length, text))
        if ranked:
            return Ablated(min(ranked)[-1], grain)
    raise UnsuitableError(reasons[0])


def _miscalculations(text: str, reading: Reading, setting: Setting) -> list[str]:
    """None under a shuffle: its numbers can fall into a sum, which is then false by design."""
    wanted = setting.profile
    is_shuffled = wanted is not None and "destroyed" in (wanted.object_coherence, wanted.template_coherence)
    return [] if is_shuffled else new_false_equations(text, reading)


def _passing_draws(reading: Reading, setting: Setting, seed: object, grain: Grain, reasons: list[str]) -> Iterator[str]:
    for attempt in range(_ATTEMPTS):
        try:
            text = apply_operators(reading, setting, Chance(seed, attempt, reading.question), grain)
        except UnsuitableError as reason:
            reasons.append(str(reason))
            return
        problems = shortfalls(text, setting.profile, reading, grain) if setting.profile else []
        problems += [f"the result {change}" for change in changes_of_form(text, reading)]
        reasons += problems
        if not problems:
            yield text


def check_written(text: str, reading: Reading, setting: Setting, place: str) -> None:
    if setting.profile is None:
        return
    problems = shortfalls(text, setting.profile, reading)
    problems += [f"the equation `{equation}` is wrong" for equation in _miscalculations(text, reading, setting)]
    if problems:
        raise StudyError(f"{place}: cannot make `{setting.id}`: in the written rationale, {'; '.join(problems)}")


def bare_answer(reading: Reading) -> str:
    """The final-answer sentence. Where there is none, the last result, or else the last sentence."""
    closing = reading.exemplar.rationale[reading.ending.start :]
    if reading.answer:
        return standing_alone(ASIDE.sub("", closing, count=1))
    objects = reading.rationale.conclusion.objects if reading.is_numeric else ()
    if not objects:
        return closing
    value = objects[-1].value
    return as_decimal(value) if objects[-1].kind == "equation" and isinstance(value, float) else objects[-1].text


class PromptMaker:
    def __init__(self, prompt: PromptReading) -> None:
        self.prompt = prompt
        self._trials: dict[str, list[Ablated | UnsuitableError]] = {}

    def make(self, setting: Setting, seed: int) -> Generated:
        """Raises `SkippedError` if fewer than two thirds of the exemplars can be ablated."""
        readings = self.prompt.readings
        if setting.id == STANDARD:
            answers = [each.exemplar.written.get(STANDARD) or bare_answer(each) for each in readings]
            return Generated(self._with(answers))
        if not setting.operators:
            return Generated(self._with([each.exemplar.rationale for each in readings]), self._slips())
        left_alone = self._left_alone(setting)
        draws = []
        for attempt in range(_PROMPT_ATTEMPTS):
            ablated = [self._ablated(reading, setting, f"{seed}.{attempt}") for reading in readings]
            draws.append((confounds([each.text for each in ablated], self.prompt), ablated))
            if not draws[-1][0]:
                break
        found, ablated = min(draws, key=lambda draw: len(draw[0]))
        notes = [*left_alone, *(f"`{setting.id}` differs from CoT in more than is meant: {each}." for each in found)]
        pairs = zip(readings, ablated, strict=True)
        changed = tuple((reading, each) for reading, each in pairs if each.text != reading.exemplar.rationale)
        return Generated(self._with([each.text for each in ablated]), tuple(notes), changed)

    def sample(self, setting: Setting, exemplar: int, seed: int) -> tuple[str, str]:
        """One rationale and its ablation: the first that can be ablated, counting round from `exemplar`."""
        readings = self.prompt.readings
        for number in range(exemplar, exemplar + len(readings)):
            reading = readings[number % len(readings)]
            with suppress(UnsuitableError):
                return reading.exemplar.rationale, ablate(reading, setting, seed).text
        raise SkippedError(f"`{setting.id}` can be made for none of the exemplars")

    def _slips(self) -> tuple[str, ...]:
        """The prompt is sent as it is written, but its author will want to know."""
        return tuple(
            f"in exemplar {reading.index + 1}, the equation `{equation}` seems to be wrong; it is sent as written."
            for reading in self.prompt.readings
            if len(reading.exemplar.rationale) <= _LONGEST_RATIONALE
            for equation in false_equations(reading.rationale)
        )

    def _with(self, answers: list[str]) -> Prompt:
        exemplars = self.prompt.source.exemplars
        shown = (Demonstration(each.question, text, each.layout) for each, text in zip(exemplars, answers, strict=True))
        return replace(self.prompt.source.frame, demonstrations=tuple(shown))

    def _trial(self, setting: Setting) -> list[Ablated | UnsuitableError]:
        if setting.id not in self._trials:
            trials, refusals = [], []
            for reading in self.prompt.readings:
                try:
                    trials.append(self._tried(reading, setting))
                except StudyError as refusal:
                    refusals.append(str(refusal))
            if refusals:
                raise StudyError("\n".join(refusals))
            self._trials[setting.id] = trials
        return self._trials[setting.id]

    def _tried(self, reading: Reading, setting: Setting) -> Ablated | UnsuitableError:
        if written := reading.exemplar.written.get(setting.id):
            check_written(written, reading, setting, reading.exemplar.place)
            return Ablated(written)
        try:
            return ablate(reading, setting, TRIAL_SEED)
        except UnsuitableError as reason:
            return reason

    def _left_alone(self, setting: Setting) -> list[str]:
        trials = self._trial(setting)
        failures = [(number, trial) for number, trial in enumerate(trials, 1) if isinstance(trial, UnsuitableError)]
        if not failures:
            return []
        share = f"{len(trials) - len(failures)} of {len(trials)} exemplars"
        reasons = "; ".join(f"exemplar {number}: {reason}" for number, reason in failures[:_MOST_NAMED])
        if len(failures) > _MOST_NAMED:
            reasons += f"; also {', '.join(str(number) for number, _ in failures[_MOST_NAMED:])}"
        if 3 * len(failures) > len(trials):
            raise SkippedError(
                f"`{setting.id}` can be made for only {share}, and needs two thirds ({reasons}). "
                "Reword those, or write this setting's rationales yourself with `written` in a TOML file"
            )
        return [f"`{setting.id}` ablates {share}, and leaves the rest as they are ({reasons})."]

    def _ablated(self, reading: Reading, setting: Setting, seed: str) -> Ablated:
        trial = self._trial(setting)[reading.index]
        if isinstance(trial, UnsuitableError):
            return Ablated(reading.exemplar.rationale)
        if setting.id in reading.exemplar.written:
            return trial
        try:
            return ablate(reading, setting, seed)
        except UnsuitableError:
            return trial
