"""All that a run concludes. The report shows this, and decides nothing."""

from dataclasses import dataclass

from cot_ablation.analysis.claims import Claim, Finding, assess
from cot_ablation.analysis.effects import Dependence, dependence
from cot_ablation.analysis.experiment import Experiment, group
from cot_ablation.analysis.gate_outcome import Gate
from cot_ablation.analysis.weak_readings import weak_reading_notes
from cot_ablation.core.results import Cell, Missing


@dataclass(frozen=True)
class Assessment:
    experiment: Experiment
    findings: list[Finding]
    dependence: dict[str, Dependence | None]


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
        Assessment(experiment, [assess(claim, experiment) for claim in claims], dependence(experiment))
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
