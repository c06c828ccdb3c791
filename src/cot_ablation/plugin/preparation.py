"""What the main process does before any test: check the study's files, and record or price what is missing."""

import time

import pytest

from cot_ablation.core.errors import NotFetchedError, StudyError
from cot_ablation.core.results import Triple
from cot_ablation.plugin.worker import Runner
from cot_ablation.running.freeze import check_not_orphaning
from cot_ablation.study.plan import Plan

_PLAIN_PROGRESS_SECONDS = 10


class Preparation:
    def __init__(self, config: pytest.Config, runner: Runner) -> None:
        self.config, self.runner = config, runner
        self.study, self.options = runner.study, runner.options
        self._last_progress = time.monotonic()

    def check_files(self, triples: list[Triple]) -> None:
        """If nothing can run, say why once. Otherwise a faulty dataset fails its own triples, and stops no other."""
        faults: dict[str, str] = {}
        is_any_sound = False
        for triple in triples:
            try:
                if triple.dataset not in faults:
                    self.study.check_files(triple)
                    is_any_sound = True
            except NotFetchedError:
                continue
            except StudyError as error:
                faults[triple.dataset] = str(error)
        if faults and not is_any_sound:
            raise pytest.UsageError("\n".join(dict.fromkeys(faults.values())))

    def plans(self, triples: list[Triple]) -> list[Plan]:
        plans, reasons = [], []
        for triple in triples:
            try:
                plan = self.runner.plan(triple)
                check_not_orphaning(plan)  # Here it leaves out one triple; in `freeze` it would stop them all.
                plans.append(plan)
            except NotFetchedError:
                continue
            except StudyError as error:
                reasons.append(f"left out of the recording of {triple.dataset}: {error}")
        for reason in dict.fromkeys(reasons):
            self._say(reason)
        return plans

    def show_cost(self, plans: list[Plan]) -> None:
        from cot_ablation.running.forecast import describe_cost

        try:
            self._say("\n" + describe_cost(self.study, plans, self.options.afresh))
        except StudyError as error:
            raise pytest.UsageError(str(error)) from None

    def record(self, plans: list[Plan]) -> bool:
        """Whether it finished. One event loop for all triples keeps `concurrency`, rate limits and the budget exact."""
        from cot_ablation.running.record import record

        try:
            afresh, cap = self.options.afresh, self.options.budget
            record(self.study, plans, afresh=afresh, cap=cap, say=self._say, show=self._show_progress)
        except (StudyError, OSError) as error:
            self._say(f"\n{error}")
            return False
        return True

    def _say(self, line: str) -> None:
        if terminal := self.config.pluginmanager.get_plugin("terminalreporter"):
            if terminal.isatty():
                terminal.rewrite("", erase=True)
                terminal.rewrite("")
            terminal.write(f"{line}\n", flush=True)

    def _show_progress(self, line: str) -> None:
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if terminal and terminal.isatty():
            terminal.rewrite(line, erase=True)
            terminal.flush()
        elif time.monotonic() - self._last_progress >= _PLAIN_PROGRESS_SECONDS:
            self._last_progress = time.monotonic()
            self._say(line)
