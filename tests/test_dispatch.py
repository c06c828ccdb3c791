"""A source that decides what to ask from the replies so far."""

from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.dispatch import Dispatcher
from cot_ablation.models.lane import Assignment
from cot_ablation.models.source import Job, Work
from cot_ablation.models.spending import Budget
from cot_ablation.study.study import Study
from scripted_server import error, right_reply


class InBatches:
    """Offers four requests, and no more until all four are settled."""

    def __init__(self, job):
        self.job, self.offered, self.replies = job, 0, {}

    def take(self):
        if self.offered // 4 > len(self.replies) // 4 or not self.remaining():
            return None
        self.offered += 1
        return Work(self.job, self.job.missing[self.offered - 1])

    def settle(self, work, reply):
        self.replies[self.job.missing.index(work.request)] = reply and reply.text

    def remaining(self):
        return len(self.job.missing) - self.offered


def test_a_source_that_is_empty_for_now_is_asked_again_and_hears_of_every_outcome(study, server):
    server.script = lambda call: {3: error(400, "Blocked"), 6: "9" * 4_100_000}.get(call.item)
    study.configure(items=12)
    opened = Study(study.root)
    plan = opened.plan(opened.triples[0])
    job = Job(CassetteFile(plan.cassette), list(plan.requests()), size=12, has_reply=False)
    source = InBatches(job)
    assignment = Assignment("m", plan.model, None, [job], source, served=set(), how_to_start_over="")
    Dispatcher([assignment], Budget(None), print, print).run()
    assert source.replies == {item: right_reply(item) for item in range(12)} | {3: "", 6: None}
    assert [call.item // 4 for call in server.calls] == [0] * 4 + [1] * 4 + [2] * 4
