"""The data release of Wang et al. (2023): what it holds, and where a study keeps it."""

from pathlib import Path

from cot_ablation.ablation.settings import STANDARD, TABLE_2, UNEDITED
from cot_ablation.core.results import Triple
from cot_ablation.datasets.config import Dataset
from cot_ablation.models.config import Model

REPOSITORY = "sunlab-osu/Understanding-CoT"
COMMIT = "f03070c45dace69892fc594dfb3cf6c2afc657f9"
FOLDER = "paper"
"""Under `fixtures/` and under `prompts/`."""

SETTINGS = {"text-davinci-002": (*TABLE_2, UNEDITED), "text-davinci-003": TABLE_2}
DATASETS = {
    "gsm8k": Dataset("arithmetic", path=f"{FOLDER}/gsm8k_800.jsonl", keep_exemplar_items=True),
    "bamboogle": Dataset("qa", path=f"{FOLDER}/bamboogle.jsonl", keep_exemplar_items=True),
}
_STOPS = {"gsm8k": "Q:", "bamboogle": "Question:"}
_STANDARD_CAPS = {"gsm8k": 15, "bamboogle": 30}


def model_as_run(triple: Triple) -> Model:
    """The parameters with which the authors made this triple's requests."""
    cap = _STANDARD_CAPS[triple.dataset] if triple.setting == STANDARD else 256
    return Model(model=triple.model, api="completions", max_tokens=cap, stop=(_STOPS[triple.dataset],), release=True)


def receipt(root: Path) -> Path:
    """Written last, so that an interrupted import counts as none."""
    return root / "fixtures" / FOLDER / "SOURCE"


def is_fetched(root: Path) -> bool:
    return receipt(root).exists()


def prompt_as_sent(root: Path, triple: Triple) -> Path:
    return root / "prompts" / FOLDER / triple.dataset / triple.model / f"{triple.setting}.txt"
