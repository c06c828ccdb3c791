"""All that a run concludes. The report shows this, and decides nothing."""

from dataclasses import dataclass
from functools import cached_property

from cot_ablation.analysis.advice import Advice, advise
from cot_ablation.analysis.claims import Claim, Finding, assess
from cot_ablation.analysis.effects import Effect, effects
from cot_ablation.analysis.experiment import Experiment, group
from cot_ablation.analysis.gate_outcome import Gate
from cot_ablation.analysis.weak_readings import weak_reading_notes
from cot_ablation.core.results import Cell, Missing


@dataclass(frozen=True)
class Assessment:
    experiment: Experiment
    findings: list[Finding]
    effects: list[Effect]

    @cached_property
    def answer_effects(self) -> dict[str, Effect]:
        """By setting."""
        metric = self.experiment.answer_metric
        return {effect.setting: effect for effect in self.effects if effect.comparison.metric == metric}

    @cached_property
    def advice(self) -> Advice | None:
        return advise(self.experiment, self.answer_effects)

    @property
    def faults(self) -> list[str]:
        """Why faulty replies withheld an effect on the answer score, or a verdict: once for each setting."""
        reasons: dict[str, str] = {}
        of_effects = [effect.withheld for effect in self.answer_effects.values()]
        for withheld in (*of_effects, *(finding.withheld for finding in self.findings)):
            if withheld and withheld.setting:
                reasons.setdefault(withheld.setting, withheld.reason)
        return list(reasons.values())


@dataclass(frozen=True)
class Conclusions:
    attempted: list[Experiment]
    """With those in which every cell failed."""
    assessments: list[Assessment]
    missing: list[Missing]
    notes: list[str]
    """What a reader should know before trusting the scores."""
    gate: Gate

    @property
    def scored(self) -> list[Experiment]:
        return [assessment.experiment for assessment in self.assessments]


def conclude(results: list[Cell | Missing], claims: list[Claim], gate: Gate) -> Conclusions:
    """`results` has an entry for every triple of the study, in the order in which to show them."""
    attempted = group(results)
    assessments = [
        Assessment(experiment, [assess(claim, experiment) for claim in claims], effects(experiment))
        for experiment in attempted
        if experiment.cells
    ]
    cells = [result for result in results if isinstance(result, Cell)]
    notes = dict.fromkeys(f"{cell.triple.dataset}: {note}" for cell in cells for note in cell.notes)
    for entry in (entry for experiment in attempted for entry in experiment.missing.values()):
        if entry.status == "skipped":
            notes[f"{entry.triple.dataset}: {entry.reason}"] = None
    readings = [note for experiment in attempted for note in weak_reading_notes(experiment)]
    missing = [result for result in results if isinstance(result, Missing)]
    alarms = [alarm.reason for alarm in gate.alarms]
    return Conclusions(attempted, assessments, missing, [*alarms, *notes, *readings, *gate.notes], gate)
