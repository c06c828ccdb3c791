"""Turning the gate's alarms into failed tests.

The gate corrects across all cells, so it can judge none until every test has ended, on whichever worker.
"""

from typing import Literal

import pytest

from cot_ablation.analysis.gate_outcome import Gated


def fail(session: pytest.Session, alarm: Gated, own_test: str, sender: object) -> None:
    """Report a test `gate[TRIPLE]` beside the triple's `own_test`, to every plugin but the `sender`."""
    plugins = session.config.pluginmanager
    last_failed = plugins.get_plugin("lfplugin")
    log = plugins.subset_hook_caller("pytest_runtest_logreport", [sender, last_failed])
    nodeid = f"{own_test.partition('::')[0]}::gate[{alarm.triple.id}]"
    session.testscollected += 1
    log(report=_report(nodeid, "setup"))
    log(report=_report(nodeid, "call", alarm.reason))
    log(report=_report(nodeid, "teardown"))
    if last_failed:  # `--lf` needs a test that it can collect.
        last_failed.pytest_runtest_logreport(_report(own_test, "call", alarm.reason))


def _report(nodeid: str, when: Literal["setup", "call", "teardown"], failure: str | None = None) -> pytest.TestReport:
    path, _, name = nodeid.partition("::")
    return pytest.TestReport(nodeid, (path, None, name), {}, "failed" if failure else "passed", failure, when)
