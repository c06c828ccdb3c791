"""When a contrast would show something other than the prompt: faulty replies, or scores with no room to fall."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cot_ablation.analysis.contrast import Contrast
from cot_ablation.analysis.paired import Estimate
from cot_ablation.analysis.verdicts import DIRECTED
from cot_ablation.analysis.wording import listed, percent
from cot_ablation.core.results import LEFT_OUT, NOT_ASKED, Cell

FLOOR = 0.05
MOST_FAULTY = 0.2
"""Past this share of faulty replies, two settings may look alike only because both fail."""

_REMEDIES = {
    "empty": "check the server and record {} again with --cot-afresh",
    "cut off": "raise max_tokens and record {} again",
    "cut off in a loop": "try a repetition penalty, since no max_tokens will end the loops under {}",
    "refused": "find out why the server refuses items under {}",
    "interrupted": "finish {} with --cot-record",
    "unread": "read the replies under {} in samples.jsonl, then ask for a fixed answer form or set answer_pattern",
}


@dataclass(frozen=True)
class Withheld:
    reason: str
    setting: str | None = None
    """Whose replies are at fault, if any are."""
    fault: str | None = None
    """The commonest kind among them."""


AT_THE_FLOOR = Withheld(f"Scores are at the floor (under {percent(FLOOR)}).")


def reason_to_withhold(contrast: Contrast) -> Withheld | None:
    experiment, is_directed = contrast.experiment, contrast.reading in DIRECTED
    behind = contrast.first if contrast.difference.value < 0 else contrast.second
    ahead = contrast.second if behind == contrast.first else contrast.first
    # Faults on the side that is ahead cannot explain its lead, but they can hide one.
    suspects = [(behind, ahead)] if is_directed else [(behind, ahead), (ahead, behind)]
    for setting, rival in suspects:
        cell = experiment.cells[setting]
        faults = _faults(cell, contrast.metric)
        if faults and _could_explain(contrast, setting, rival, faults):
            return _blame(cell, faults)
    scores = [experiment.cells[setting].metrics.get(contrast.metric, 0) for setting in (behind, ahead)]
    return AT_THE_FLOOR if max(scores) < FLOOR and not is_directed else None


def remedies(withheld: list[Withheld]) -> list[str]:
    """One for each kind of fault."""
    settings: dict[str, dict[str, None]] = {}
    for each in withheld:
        if each.fault and each.setting:
            settings.setdefault(each.fault, {})[each.setting] = None
    return [_REMEDIES[fault].format(listed(names)) for fault, names in settings.items()]


def _faults(cell: Cell, metric: str) -> dict[int, str]:
    """The kind of each sample that lost marks, or has none, for a reason other than a wrong answer."""
    scores = cell.scores[metric]
    faults: dict[int, str] = {
        sample: "cut off in a loop" if sample in cell.samples.looping else outcome
        for sample, outcome in enumerate(cell.samples.outcomes)
        if outcome not in ("answered", NOT_ASKED) and scores[sample] != 1
    }
    unread = {sample for sample, kind in faults.items() if kind == "no answer"}
    if metric != cell.roles.answer:  # The steps are scored whether or not an answer is found.
        return {sample: kind for sample, kind in faults.items() if sample not in unread}
    return dict.fromkeys(sorted(cell.samples.overlooked), "unread") | faults | dict.fromkeys(unread, "unread")


def _could_explain(contrast: Contrast, setting: str, rival: str, faults: dict[int, str]) -> bool:
    measured = contrast.difference.value
    if contrast.reading in DIRECTED:
        forgiven = _forgiven(contrast, setting, rival, faults)
        return contrast.read(forgiven) != contrast.reading or abs(forgiven.value) <= abs(measured) / 2
    cell = contrast.experiment.cells[setting]
    if len(faults) > MOST_FAULTY * cell.replies:
        return True
    scored = {sample: kind for sample, kind in faults.items() if kind not in LEFT_OUT}
    shift = abs(_forgiven(contrast, setting, rival, scored).value - measured)
    return round(100 * shift, 6) > cell.margin


def _forgiven(contrast: Contrast, setting: str, rival: str, faults: dict[int, str]) -> Estimate:
    """The difference if each faulty reply had done as well as the rival's, and each left-out one had been right."""
    own, other = contrast.scores[setting], contrast.scores[rival]
    is_faulty = np.zeros(own.shape, dtype=bool)
    is_faulty[np.divmod(np.fromiter(faults, int), contrast.experiment.cells[setting].n)] = True
    at_best = np.where(np.isnan(own), 1.0, np.maximum(own, other))
    return contrast.difference_of({setting: np.where(is_faulty, at_best, own), rival: other})


def _blame(cell: Cell, faults: dict[int, str]) -> Withheld:
    kinds = [kind for kind, _ in Counter(faults.values()).most_common()]
    setting, verb = cell.triple.setting, "is" if len(faults) == 1 else "are"
    count = f"{len(faults)} of {cell.replies} replies under {setting}"
    return Withheld(f"{count} {verb} {listed(kinds, 'or')}, which could explain the result.", setting, kinds[0])
