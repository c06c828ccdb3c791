"""The share of GSM8K's training rationales that yield all seven ablations. Run it after `cot-ablation fetch`."""

import json
import re
import time
from collections import Counter
from pathlib import Path

from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.generate import ablate
from cot_ablation.ablation.settings import PAPER_ABLATIONS, SETTINGS
from cot_ablation.core.errors import StudyError

rows = list(map(json.loads, Path("fixtures/paper/gsm8k_train.jsonl").read_bytes().splitlines()))
outcomes, slowest = Counter(), 0.0
for row in rows:
    exemplar, started = Exemplar(row["question"], row["answer"]), time.process_time()
    try:
        for setting in PAPER_ABLATIONS:
            ablate(exemplar, SETTINGS[setting], 0)
        outcomes["all seven ablations"] += 1
    except StudyError as refusal:
        outcomes[re.sub(r"equation `.*`|\$?\d[\d.,]*", "N", str(refusal).partition("\n")[0])] += 1
    slowest = max(slowest, time.process_time() - started)
for outcome, count in outcomes.most_common(12):
    print(f"{count:5} {count / len(rows):6.1%}  {outcome}")
print(f"slowest of {len(rows)}: {slowest:.2f} s")
