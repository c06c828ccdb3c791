"""What only the main process does: prepare the run, gather the workers' results, gate them and report."""

import gc
import os
import pickle
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from cot_ablation.ablation.settings import BASELINES, CONTROLS
from cot_ablation.analysis.gate_outcome import Gate
from cot_ablation.core.errors import StudyError
from cot_ablation.core.paths import own_or_bundled
from cot_ablation.core.results import Cell, Items, Missing, SampleText, Triple
from cot_ablation.plugin import alarms
from cot_ablation.plugin.preparation import Preparation
from cot_ablation.plugin.worker import CELL_PROPERTY, Runner
from cot_ablation.running.replay import sample_texts


@contextmanager
def _lean_finish() -> Iterator[None]:
    """Spare the last second of a run idle BLAS threads, and garbage collections over all of SciPy."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class Controller:
    def __init__(self, config: pytest.Config, runner: Runner) -> None:
        self.config, self.runner = config, runner
        self.study, self.options = runner.study, runner.options
        self.by_id = {triple.id: triple for triple in self.study.triples}
        self.selected: list[Triple] | None = None
        self.cells: dict[Triple, Cell] = {}
        self._item_lists: dict[str, Items] = {}
        self.missing: dict[Triple, Missing] = {}
        self._nodeids: dict[Triple, str] = {}
        self.gate = Gate()
        self.summary: list[str] = []
        self.errors: list[str] = []

    def pytest_report_header(self) -> list[str]:
        option = self.config.option
        asked, cap = getattr(option, "numprocesses", None), getattr(option, "maxprocesses", None)
        line = "cot-ablation: " + ("recording what is missing" if self.options.record else "replaying offline")
        capped = isinstance(asked, int) and cap and asked > cap
        return [line + (f", workers capped at {cap} of the {asked} asked for (see --maxprocesses)" if capped else "")]

    def _triple_of(self, nodeid: str) -> Triple | None:
        return self.by_id.get(nodeid.partition("::")[2].partition("[")[2].rpartition("]")[0])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if not self.config.pluginmanager.has_plugin("dsession") and not session.testsfailed:
            self._begin(item.nodeid for item in session.items)
        return self.options.plan or None

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        """xdist hands out no test until this returns, so the workers find every reply recorded."""
        if self.selected is None:
            self._begin(ids)

    def _begin(self, nodeids: Iterable[str]) -> None:
        chosen = set(map(self._triple_of, nodeids))
        selected = [triple for triple in self.study.triples if triple in chosen]
        preparation = Preparation(self.config, self.runner)
        preparation.check_files(selected)
        plans = preparation.plans(selected) if self.options.record or self.options.plan else []
        if self.options.plan:
            preparation.show_cost(plans)
            selected = []
        self.selected = selected
        if self.options.record and selected and not preparation.record(plans):
            for plan in plans:
                self.missing[plan.triple] = Missing(plan.triple, "not run", "the recording stopped")
            pytest.exit("the recording is incomplete", returncode=pytest.ExitCode.TESTS_FAILED)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        triple = self._triple_of(report.nodeid)
        if triple is None:
            return
        if report.user_properties and report.user_properties[-1][0] == CELL_PROPERTY:
            self.cells[triple] = self._unpack(report.user_properties.pop()[1])
            self._nodeids[triple] = report.nodeid
        if report.failed:
            message = getattr(getattr(report.longrepr, "reprcrash", None), "message", "its worker died")
            reason = (
                message.removeprefix("Failed: ")
                .removeprefix("AssertionError: ")
                .replace(f"{self.study.root}{os.sep}", "")
            )
            self.missing[triple] = Missing(triple, "failed", reason.partition("\nassert")[0])
        elif report.skipped and isinstance(report.longrepr, tuple):
            self.missing[triple] = Missing(triple, "skipped", report.longrepr[2].removeprefix("Skipped: "))

    def _unpack(self, packed: object) -> Cell:
        """The cells of one dataset then share one list of its items."""
        assert isinstance(packed, bytes)
        cell: Cell = pickle.loads(packed)
        key = f"{cell.triple.dataset} {cell.provenance.items_hash}"
        return replace(cell, items=self._item_lists.setdefault(key, cell.items))

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_runtestloop")
    def pytest_gate_after_the_tests(self, session: pytest.Session) -> Generator[None, object, object]:
        """Inside the loop, where a failure still counts in the exit code, the summary and JUnit."""
        try:
            return (yield)
        finally:
            if self.selected:
                with _lean_finish(), self._noting_errors("could not apply the gate"):
                    self.gate = self._apply_gate(self.selected)
                for alarm in self.gate.alarms:
                    alarms.fail(session, alarm, self._nodeids[alarm.triple], sender=self)

    def _apply_gate(self, selected: list[Triple]) -> Gate:
        """With `--cot-pin` the scores are accepted instead."""
        from cot_ablation.analysis.gate import accept, check_pins

        pins = self.runner.pins
        if self.options.pin:
            passed = [self.cells[triple] for triple in selected if triple in self.cells and triple not in self.missing]
            gate = accept(passed, pins)
            self.summary.append(f"pinned {len(passed)} cells in {pins.path}\n")
            return gate
        results = {t: self.cells.get(t) or self.missing.get(t) or Missing(t, "not run") for t in selected}
        return check_pins(results, set(self.missing), pins, set(self.study.triples))

    @contextmanager
    def _noting_errors(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except (StudyError, OSError) as error:
            self.errors.append(f"{consequence}: {error}")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.selected:
            with _lean_finish(), self._noting_errors("could not write the results"):
                self._add_baselines(self.selected)
                self._report()
        if self.errors and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _report(self) -> None:
        from cot_ablation.analysis.claims import read_claims
        from cot_ablation.analysis.conclusions import conclude
        from cot_ablation.report import write_report

        root = self.study.root
        results = [self.missing.get(t) or self.cells.get(t) or Missing(t, "not run") for t in self.study.triples]
        conclusions = conclude(results, read_claims(own_or_bundled(root, "reporting/claims.toml")), self.gate)
        folder = self.config.invocation_params.dir / (self.options.report or root / "reporting/out")
        report = write_report(conclusions, self._texts, root, folder)
        self.summary += [report.terminal, f"report: {folder / 'report.md'}"]
        if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(step_summary).open("a", encoding="utf-8") as file:
                file.write(report.summary)

    def _texts(self, triple: Triple) -> Iterator[SampleText]:
        return sample_texts(self.runner.plan(triple))

    def _add_baselines(self, selected: list[Triple]) -> None:
        """Score the baselines and controls that the selection left out: one row alone says nothing."""
        wanted = {triple._replace(setting=setting) for triple in selected for setting in (*BASELINES, *CONTROLS)}
        for triple in wanted.intersection(self.study.triples).difference(selected):
            with suppress(StudyError):  # Without a whole recording, the row is shown as not run.
                self.cells[triple] = self.runner.score(triple)
                if drift := self.runner.drift(self.cells[triple]):
                    self.missing[triple] = Missing(triple, "failed", drift[0])

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        skipped = [entry.reason for entry in self.missing.values() if entry.status == "skipped"]
        skipped = [reason for reason in skipped if not any(reason in part for part in self.summary)]
        notes = [f"skipped {skipped.count(reason)} cells: {reason}" for reason in sorted(set(skipped))]
        gate = [f"gate: {line}" for line in self.gate.lines]
        if self.summary or self.errors:
            terminalreporter.section("cot-ablation")
            terminalreporter.write_line("\n".join(filter(None, [*self.summary, *notes, *gate, *self.errors])))
