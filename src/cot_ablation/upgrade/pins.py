"""From pins of version 1, which went by position, to pins that key on item ids."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from cot_ablation.analysis.pin_file import Pin, PinFile, Scores, pin_of, rounded
from cot_ablation.core.errors import NotFetchedError, OutdatedStudyError, StudyError
from cot_ablation.core.files import fingerprint, read_versioned, write_file
from cot_ablation.core.problem import Problem
from cot_ablation.core.results import Cell, Triple
from cot_ablation.running.replay import replay
from cot_ablation.study.layout import PINS
from cot_ablation.study.study import Study
from cot_ablation.upgrade.items import released_problems


class _OldPin(msgspec.Struct):
    setting: str
    dataset: str
    model: str
    scoring: str
    items: str
    metrics: dict[str, float]
    recording: str = ""
    scores: Scores = {}

    @property
    def triple(self) -> Triple:
        return Triple(self.setting, self.dataset, self.model)


class _OldDocument(msgspec.Struct):
    version: int
    pins: list[_OldPin]


def has_old_pins(path: Path) -> bool:
    try:
        PinFile(path)
    except OutdatedStudyError:
        return True
    return False


def upgrade_pins(study: Study) -> Iterator[str]:
    path = study.root / PINS
    if not has_old_pins(path):
        return
    old_pins = read_versioned(path, _OldDocument, 1, "pin file").pins
    converter = _Converter(study, PinFile(path, empty=True))
    unplaced = [pin for pin in old_pins if not converter.convert(pin)]
    if unplaced:
        backup = path.with_name("pins.version-1.json")
        write_file(backup, path.read_bytes(), durable=True)
        yield f"{len(unplaced)} pins, such as {unplaced[0].triple.id}, fit no items of the study; {backup} keeps them"
    converter.pins.save()
    yield f"keyed {len(old_pins) - len(unplaced)} pins on item ids"


class _Converter:
    def __init__(self, study: Study, pins: PinFile) -> None:
        self.study, self.pins = study, pins
        self._problems: dict[str, list[Problem]] = {}

    def convert(self, old: _OldPin) -> bool:
        every = self._released(old.triple)
        samples = max(map(len, old.scores.values()), default=0)
        # It may have been made under any `--cot-limit`, with any number of draws.
        for size in [samples // draws for draws in range(1, 101) if samples % draws == 0]:
            if 0 < size <= len(every) and self._convert_for(old, every[:size], is_limited=size < len(every)):
                return True
        return False

    def _released(self, triple: Triple) -> list[Problem]:
        if triple.model not in self.study.models:
            return []
        try:
            config = self.study.config_of(triple)
            if repr(config) not in self._problems:
                self._problems[repr(config)] = released_problems(self.study.root, config)
        except KeyError:
            return []
        except NotFetchedError:
            if not self.study.is_live(triple):  # The published values guard these.
                return []
            raise
        return self._problems[repr(config)]

    def _convert_for(self, old: _OldPin, problems: list[Problem], *, is_limited: bool) -> bool:
        ids = [problem.id for problem in problems]
        limit = len(set(ids)) if is_limited else None
        cell = None
        with suppress(StudyError, KeyError):
            cell = replay(self.study.plan(old.triple, limit), old.scoring)
        digests = _digests(cell, ids) if cell else []
        is_this_recording = bool(cell) and old.recording.partition("-")[2] == fingerprint(digests)
        if not is_this_recording and old.items != _items_hash(problems):
            return False
        if cell and not is_this_recording and _has_same_draws(old, cell):
            self.pins.put(pin_of(cell), cell.items.ids)
            return True
        # 0.1.0 scored a repeated question each time; only its first place is kept.
        firsts = sorted({item: place for place, item in reversed(list(enumerate(ids)))}.values())
        starts = range(0, max(map(len, old.scores.values())), len(ids))
        kept = [start + place for start in starts for place in firsts]
        scores = {metric: [column[sample] for sample in kept] for metric, column in old.scores.items()}
        distinct_ids = [ids[place] for place in firsts]
        pin = Pin(
            **old.triple._asdict(),
            scoring=old.scoring,
            scoring_version=1,
            limit=limit,
            items=fingerprint(distinct_ids),
            metrics=old.metrics,
            prompts=old.recording.partition("-")[0],
            replies="".join(digests[sample] for sample in kept) if is_this_recording else "",
            scores=msgspec.Raw(msgspec.json.encode(scores)),
        )
        self.pins.put(pin, distinct_ids)
        return True


def _items_hash(problems: list[Problem]) -> str:
    fields = ("question", "answers", "steps", "entities")
    return fingerprint([{name: getattr(problem, name) for name in fields} for problem in problems])


def _digests(cell: Cell, ids: list[str]) -> list[str]:
    """Of the replies to these items, draw after draw. Empty if the cell lacks one."""
    places = {item: place for place, item in enumerate(cell.items.ids)}
    if not places.keys() >= set(ids):
        return []
    samples = (draw * cell.n + places[item] for draw in range(cell.draws) for item in ids)
    return [f"{cell.samples.digests[sample]:08x}" for sample in samples]


def _has_same_draws(old: _OldPin, cell: Cell) -> bool:
    """Whether the cell has the pinned scores, with its draws in whatever order they were recovered."""

    def rows(column: list[float | None]) -> list[str]:
        return sorted(str(column[start : start + cell.n]) for start in range(0, len(column), cell.n))

    return all(rows(pinned) == rows(rounded(cell.scores.get(metric, []))) for metric, pinned in old.scores.items())
