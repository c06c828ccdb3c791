"""Recovering the prompts that were sent from the cassettes that hold them."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice, permutations, zip_longest

import msgspec

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, SETTINGS
from cot_ablation.core.files import fingerprint
from cot_ablation.core.prompt import Demonstration, Layout, Prompt
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.config import Model
from cot_ablation.models.request import Asker, Prefix
from cot_ablation.study.frozen_prompt import FrozenPrompt, MadeFrom, write_frozen_prompt
from cot_ablation.study.study import Study
from cot_ablation.upgrade.controls import freeze_written_zero_shot

_MOST_ORDERS = 50_000
Hashes = dict[Triple, set[str]]
"""The `prompts_hash` of each triple, as a run or the pins noted it."""


@dataclass(frozen=True)
class _Candidate:
    prompt: Prompt
    replies: int
    prefix_ids: dict[Triple, str]


def noted_hashes(study: Study) -> list[Hashes]:
    """From the latest report, and from the pins. Either may be absent."""
    found: list[Hashes] = []
    for name, section in (("out/results.json", "cells"), ("pins.json", "pins")):
        hashes: Hashes = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            for entry in json.loads((study.root / "reporting" / name).read_bytes())[section]:
                noted = entry.get("recording") or entry.get("prompts") or entry["provenance"]["prompts_hash"]
                triple = Triple(entry["setting"], entry["dataset"], entry["model"])
                hashes.setdefault(triple, set()).add(noted.partition("-")[0])
        found.append(hashes)
    return found


class Recovery:
    """For one dataset. A cassette that was never pruned also holds the prompts of earlier exemplars."""

    def __init__(self, study: Study, dataset: str, noted: list[Hashes]) -> None:
        self.study, self.dataset, self.prompts = study, dataset, study.prompts[dataset]
        self.noted = noted

    def run(self) -> Iterator[str]:
        yield from freeze_written_zero_shot(self.study, self.dataset)
        due = [setting for setting in SETTINGS if self._is_due(setting)]
        if not due:
            return
        chain = next(iter(self._candidates(CHAIN_OF_THOUGHT)), None)
        if chain:  # What was noted for other exemplars says nothing of today's prompts.
            self.noted = [hashes for hashes in self.noted if _verdict(hashes, [chain]) is not False]
        count = 0
        for setting in due:
            candidates = self._candidates(setting)
            draws = (self.prompts.config.draws or 1) if self.prompts.has_draws(setting) else 1
            chosen = self._as_noted(candidates, draws) or candidates[:draws]
            if len(candidates) > draws and SETTINGS[setting].operators and not self._is_noted(chosen):
                yield f"{self.dataset}, {setting}: of {len(candidates)} recorded prompts, took the likeliest"
            # The first draw is written last: it marks the setting as done.
            for number, candidate in reversed(list(enumerate(chosen))):
                source = self._source(setting, candidate.prompt, chain)
                write_frozen_prompt(
                    self.prompts.frozen_path(setting, number), FrozenPrompt.of(candidate.prompt, source)
                )
            count += len(chosen)
        if count:
            yield f"froze {count} prompts of {self.dataset}, as its cassettes hold them"

    def _triples(self, setting: str) -> list[Triple]:
        """With those that the dataset's `settings` leave out for now."""
        return [Triple(setting, self.dataset, name) for name in self.study.live_models]

    def _is_due(self, setting: str) -> bool:
        is_recorded = any(CassetteFile.is_at(self.study.cassette(triple)) for triple in self._triples(setting))
        return is_recorded and not self.prompts.written(setting) and not self.prompts.frozen_path(setting, 0).exists()

    def _candidates(self, setting: str) -> list[_Candidate]:
        """The likeliest first."""
        replies: Counter[tuple[Triple, str]] = Counter()
        recovered = set()
        for triple in self._triples(setting):
            cassette = CassetteFile(self.study.cassette(triple))
            counts = Counter(name for name, _ in cassette.interactions)
            for name, asked in dict(cassette.interactions.keys()).items():
                prefix = cassette.prefixes[name]
                replies[triple, prefix.transcript("")] += counts[name]
                recovered.add(self._prompt_in(prefix, asked, self.study.models[triple.model]))
        candidates = []
        for prompt in recovered:
            prefixes = {t: Asker(self.study.models[t.model], prompt).prefix for t in self._triples(setting)}
            answered = sum(replies[triple, prefix.transcript("")] for triple, prefix in prefixes.items())
            candidates.append(_Candidate(prompt, answered, {triple: prefix.id for triple, prefix in prefixes.items()}))
        # One draw may have been recovered from two layouts; the reading that serves more replies stays.
        candidates.sort(key=lambda candidate: (candidate.replies, candidate.prompt.text))
        distinct = {"".join(found.prefix_ids.values()): found for found in candidates if found.replies}
        return sorted(distinct.values(), key=self._likelihood, reverse=True)

    def _likelihood(self, candidate: _Candidate) -> tuple[int, float, int]:
        exemplars, shown = self.prompts.exemplars.exemplars, candidate.prompt.demonstrations
        likeness = sum(
            SequenceMatcher(None, exemplar.rationale.split(), sent.answer.split(), autojunk=False).ratio()
            for exemplar, sent in zip(exemplars, shown, strict=False)
        )
        changed = self._changed(candidate.prompt, with_answers=False)
        mismatches = len(changed) + self._lacks_instruction(candidate.prompt)
        return -mismatches, likeness, candidate.replies

    def _as_noted(self, candidates: list[_Candidate], draws: int) -> list[_Candidate] | None:
        """Cassettes do not say which draw a prompt was; a hash of the draws in order does."""
        for hashes in self.noted:
            for order in islice(permutations(candidates, draws), _MOST_ORDERS):
                if (verdict := _verdict(hashes, list(order))) is None:
                    break
                if verdict:
                    return list(order)
        return None

    def _is_noted(self, chosen: list[_Candidate]) -> bool:
        return any(_verdict(hashes, chosen) for hashes in self.noted)

    def _changed(self, sent: Prompt, *, with_answers: bool) -> set[int]:
        """The places at which today's exemplars are not those that were sent."""
        changed = set()
        pairs = zip_longest(self.prompts.exemplars.exemplars, sent.demonstrations) if sent.demonstrations else ()
        for place, (exemplar, shown) in enumerate(pairs):
            if exemplar is None or shown is None or exemplar.question.split() != shown.question.split():
                changed.add(place)
            if with_answers and place not in changed and exemplar.rationale.split() != shown.answer.split():
                changed.add(place)
        return changed

    def _lacks_instruction(self, sent: Prompt) -> bool:
        then = " ".join(sent.instruction.split())
        now = " ".join(self.prompts.exemplars.frame.instruction.split())
        return not then.endswith(now)

    def _source(self, setting: str, sent: Prompt, chain: _Candidate | None) -> MadeFrom:
        """Exemplars that were changed and not recorded again must still count as changed."""
        source = self.prompts.source(setting)
        changed = self._changed(sent, with_answers=False)
        if chain and sent.demonstrations:
            changed |= self._changed(chain.prompt, with_answers=True)
        if source.file is None or not (changed or self._lacks_instruction(sent)):
            return source
        digests = ["" if place in changed else source.exemplars[place] for place in range(len(sent.demonstrations))]
        return msgspec.structs.replace(source, file="", frame="", exemplars=tuple(digests) or source.exemplars)

    def _prompt_in(self, prefix: Prefix, asked: str, model: Model) -> Prompt:
        turns = [turn["content"] for turn in prefix.body.get("messages", ()) if turn["role"] != "system"]
        if len(turns) > 1 or (turns and model.layout == "turns"):
            return self._from_turns(turns)
        text = turns[0] if turns else prefix.body["prompt"].removeprefix(f"{model.system_prompt}\n\n")
        return _from_text(text, asked)

    def _from_turns(self, turns: list[str]) -> Prompt:
        exemplars = self.prompts.exemplars
        first, *others = turns
        # The instruction shares the first turn with the first question.
        paragraphs = 1 + exemplars.exemplars[0].question.count("\n\n") if others else 1
        parts = first.split("\n\n")
        instruction, question = "\n\n".join(parts[:-paragraphs]), "\n\n".join(parts[-paragraphs:])
        pairs = zip([question, *others[1::2]], others[::2], strict=False)
        return Prompt(tuple(Demonstration(*pair) for pair in pairs), exemplars.frame.layout, instruction)


def _from_text(text: str, asked: str) -> Prompt:
    """`asked` is one of the questions that followed the text, between its two labels."""
    layout = Layout.labelled(asked[: asked.find(":") + 1] or asked.partition(" ")[0], asked.rpartition("\n")[2])
    instruction, *blocks = f"\n\n{text}".removesuffix("\n\n").split(f"\n\n{layout.before_question}")
    parted = (block.partition(layout.before_answer) for block in blocks)
    return Prompt(tuple(Demonstration(question, answer) for question, _, answer in parted), layout, instruction[2:])


def _verdict(hashes: Hashes, draws: list[_Candidate]) -> bool | None:
    """Whether these draws, in this order, are the noted ones. None if nothing is noted for them."""
    triples = [triple for triple in draws[0].prefix_ids if triple in hashes]
    if not triples:
        return None
    return any(fingerprint([draw.prefix_ids[triple] for draw in draws]) in hashes[triple] for triple in triples)
