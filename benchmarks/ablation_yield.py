"""The share of GSM8K's training rationales that yield all seven ablations. Run it after `cot-ablation fetch`.

Each is a prompt of its own, so it has no other exemplar to borrow from.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet, UnsuitableError
from cot_ablation.ablation.generate import TRIAL_SEED, ablate
from cot_ablation.ablation.reading.reading import PromptReading
from cot_ablation.ablation.settings import PAPER_ABLATIONS, SETTINGS

every = int(sys.argv[1]) if sys.argv[1:] else 1
rows = list(map(json.loads, Path("fixtures/paper/gsm8k_train.jsonl").read_bytes().splitlines()))[::every]
outcomes, slowest = Counter(), 0.0
for row in rows:
    started = time.process_time()
    [reading] = PromptReading(ExemplarSet((Exemplar(row["question"], row["answer"]),))).readings
    try:
        for setting in PAPER_ABLATIONS:
            ablate(reading, SETTINGS[setting], TRIAL_SEED)
        outcomes["all seven ablations"] += 1
    except UnsuitableError as refusal:
        outcomes[f"{setting}: {refusal}"] += 1
    slowest = max(slowest, time.process_time() - started)
for outcome, count in outcomes.most_common(12):
    print(f"{count:5} {count / len(rows):6.1%}  {outcome}")
print(f"slowest of {len(rows)}: {slowest:.2f} s")
