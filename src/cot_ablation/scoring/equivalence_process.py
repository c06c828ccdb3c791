"""The program that `equivalence` starts. It compares two formulas for each line of its input."""

import faulthandler
import json
import signal
import sys

from math_verify import LatexExtractionConfig, parse, verify


def _end_process_after(seconds: float) -> None:
    """Processor time, where the system counts it, does not depend on how busy the machine is."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _parsed(formula: str) -> object:
    return parse(f"\\boxed{{{formula}}}", [LatexExtractionConfig(boxed_match_priority=0)], parsing_timeout=None)


def main() -> None:
    for line in sys.stdin:
        gold, answer, seconds = json.loads(line)
        _end_process_after(seconds)
        print(json.dumps(bool(verify(_parsed(gold), _parsed(answer), timeout_seconds=None))), flush=True)


if __name__ == "__main__":
    main()
