"""Whether two formulas are equal, by math-verify in a process of its own.

math-verify's own time limits go by the clock, work only in the main thread, and cannot stop a huge power.
"""

import atexit
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from cot_ablation.core.errors import StudyError

CPU_SECONDS = 5.0
"""For one comparison. Most take a few hundredths of a second."""

_TYPOGRAPHY = re.compile(r"(?<!\d)\s+|\s+(?!\d)|\\(?:left|right|[,;!])|(?<=\\)[dt](?=frac)")
_INTEGER = re.compile(r"-?[1-9][0-9]*|0")


def require_math_verify() -> None:
    if find_spec("math_verify") is None:
        raise StudyError('task = "math" needs math-verify: pip install "cot-ablation[math]"')


@lru_cache(maxsize=1 << 14)
def are_equivalent(gold: str, answer: str) -> bool:
    """False also where that could not be settled in time."""
    if _TYPOGRAPHY.sub("", gold) == _TYPOGRAPHY.sub("", answer):
        return True
    if _INTEGER.fullmatch(gold) and _INTEGER.fullmatch(answer):
        return False
    return _VERIFIER.compare(gold, answer)


class _Verifier:
    """Starts its process when it is first needed, and again after a comparison has run out of time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def compare(self, gold: str, answer: str) -> bool:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._start()
            verdict = self._ask(json.dumps([gold, answer, CPU_SECONDS]))
            if not verdict:
                self._stop()
            return verdict == "true"

    def _start(self) -> None:
        require_math_verify()
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("equivalence_process.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONHASHSEED": "0"},  # SymPy's route to a result depends on the order of sets
            text=True,
        )
        # A broken installation must not pass for a wrong answer.
        if self._ask(json.dumps(["1/2", "0.5", 60])) != "true":
            self._stop()
            raise StudyError('math-verify does not work; pip install --force-reinstall "cot-ablation[math]"')

    def _ask(self, line: str) -> str:
        """Empty if the process has ended."""
        assert self._process
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            print(line, file=self._process.stdin, flush=True)
        return self._process.stdout.readline().strip()

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None


_VERIFIER = _Verifier()
