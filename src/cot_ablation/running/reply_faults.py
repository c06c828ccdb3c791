"""The replies of a triple that are not what the model would have said to the whole prompt."""

from collections import Counter

from cot_ablation.core.errors import StudyError
from cot_ablation.core.problem import Problem
from cot_ablation.models.refusals import are_too_many
from cot_ablation.models.reply import Reply
from cot_ablation.models.request import Request
from cot_ablation.models.truncation import are_too_few
from cot_ablation.study.plan import Plan


class ReplyFaults:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._total = self._refused = self._interrupted = self._truncated = 0
        self._unknown: Counter[str | None] = Counter()

    def add(self, sample: int, problem: Problem, reply: Reply) -> None:
        self._total += 1
        match reply.ending:
            case "refused":
                self._refused += 1
            case "interrupted":
                self._interrupted += 1
            case "unknown":
                self._unknown[reply.finish_reason] += 1
        if reply.usage and self._plan.model.detect_truncation:
            prefix = self._plan.askers[self._plan.draw_of(sample)].prefix
            self._truncated += are_too_few(reply.usage.prompt, Request(prefix, problem.question))

    def check(self) -> None:
        if are_too_many(self._refused, self._total):
            raise StudyError(
                f"{self._plan.cassette}: {self._refused} of {self._total} requests were refused, too many to leave "
                "out. Delete those rows, or change the prompt or the server's filter and record with --cot-afresh."
            )

    def notes(self) -> list[str]:
        setting, _, model = self._plan.triple
        of_all = f"of {self._total} replies of {model} under {setting}"
        notes = []
        if self._refused:
            notes.append(f"{self._refused} {of_all} were refused. Their items are left out of its comparisons.")
        if self._interrupted:
            notes.append(
                f"{self._interrupted} {of_all} were interrupted by the server, and are not scored. "
                "--cot-record requests just those again."
            )
        for reason, count in self._unknown.items():
            notes.append(
                f"{count} {of_all} have the unknown finish_reason {reason!r}. They are scored as they stand, "
                "and may be unfinished."
            )
        if self._truncated:
            notes.append(
                f"{self._truncated} {of_all} count so few prompt tokens that the server must have truncated the "
                "prompt. Raise its context, and record with --cot-afresh."
            )
        return notes
