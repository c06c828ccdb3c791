"""One dataset in a study of its own, read as a run reads it."""

import json
import re
import tomllib

from cot_ablation.core.errors import StudyError
from cot_ablation.study.study import Study
from studies import toml


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def pairs(problems):
    return [(problem.question, problem.answers) for problem in problems]


def offered(refusal):
    """The lines for `datasets.toml` that a refusal offers, each as a table."""
    return [tomllib.loads(line) for line in re.findall(r"(?m)^    (\w+ = .*)$", str(refusal))]


class DatasetFile:
    def __init__(self, root, name, content, **table):
        self.root, self.table = root, {"task": "arithmetic", "path": name} | table
        self.write(f"fixtures/{name}", content)
        self.write("fixtures/models.toml", '[m]\nbase_url = "http://127.0.0.1:1/v1"\n')

    def write(self, relative, content):
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def items(self, **keys):
        self.write("fixtures/datasets.toml", toml({"own": self.table | keys}))
        return Study(self.root).items("own")

    def problems(self, **keys):
        return self.items(**keys).problems

    def refusal(self, **keys):
        try:
            read = self.problems(**keys)
        except StudyError as error:
            return str(error)
        raise AssertionError(f"was not refused, and gave {read[:3]}")

    def as_advised(self, choosing=0):
        """After adding the offered line, for each refusal in turn. Also gives the lines that were added."""
        added = {}
        for _ in range(4):
            try:
                return self.items(**added), added
            except StudyError as error:
                if not offered(error):
                    raise
                added |= offered(error)[choosing]
        raise AssertionError(f"is still refused after adding {added}")
