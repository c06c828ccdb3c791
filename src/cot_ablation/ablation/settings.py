"""The settings. Each is defined here, and nowhere else."""

from collections.abc import Callable
from dataclasses import dataclass

from cot_ablation.ablation.operators.coherence import shuffle_objects, shuffle_templates
from cot_ablation.ablation.operators.invalid import invalidate
from cot_ablation.ablation.operators.objects import replace_objects
from cot_ablation.ablation.operators.templates import replace_templates
from cot_ablation.ablation.profile import Profile
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import Rationale

Operator = Callable[[Rationale, Reading, Chance], Rationale]

STANDARD = "standard"
CHAIN_OF_THOUGHT = "chain_of_thought"
INVALID_REASONING = "invalid_reasoning"
ZERO_SHOT = "zero_shot"
REORDERED = "reordered"
UNEDITED = "unedited"
"""The paper's exemplars before its authors edited them. Only the release has this setting."""


@dataclass(frozen=True)
class Setting:
    id: str
    label: str
    operators: tuple[Operator, ...] = ()
    """Applied in order to each exemplar's rationale."""
    profile: Profile | None = None
    """What the operators' result must be like. None leaves it unchecked."""
    baseline: str | None = CHAIN_OF_THOUGHT
    options: tuple[str, ...] = ()
    """The keys of a dataset that shape its prompt."""


_DEFINITIONS = [
    Setting(STANDARD, "STD (Standard prompting)"),
    Setting(CHAIN_OF_THOUGHT, "CoT (Chain-of-thought prompting)", baseline=None),
    Setting(INVALID_REASONING, "① Invalid reasoning", (invalidate,), Profile(), options=("fallacies",)),
    Setting(
        "no_coherence_objects",
        "② No coherence for bridging objects",
        (shuffle_objects,),
        Profile(object_coherence="destroyed"),
    ),
    Setting(
        "no_relevance_objects",
        "③ No relevance for bridging objects",
        (replace_objects,),
        Profile(object_relevance="destroyed"),
    ),
    Setting(
        "no_coherence_templates",
        "④ No coherence for language templates",
        (shuffle_templates,),
        Profile(template_coherence="destroyed"),
    ),
    Setting(
        "no_relevance_templates",
        "⑤ No relevance for language templates",
        (replace_templates,),
        Profile(template_relevance="destroyed"),
        options=("donors",),
    ),
    Setting(
        "no_coherence_both",
        "⑥ No coherence",
        (shuffle_templates, shuffle_objects),
        Profile(object_coherence="destroyed", template_coherence="destroyed"),
    ),
    Setting(
        "no_relevance_both",
        "⑦ No relevance",
        (replace_objects, replace_templates),
        Profile(object_relevance="destroyed", template_relevance="destroyed"),
        options=("donors",),
    ),
    Setting(ZERO_SHOT, "Zero-shot"),
    Setting(REORDERED, "CoT, exemplars reordered"),
]
SETTINGS = {setting.id: setting for setting in _DEFINITIONS}

BASELINES = (STANDARD, CHAIN_OF_THOUGHT)
PAPER_ABLATIONS = (
    INVALID_REASONING,
    "no_coherence_objects",
    "no_relevance_objects",
    "no_coherence_templates",
    "no_relevance_templates",
    "no_coherence_both",
    "no_relevance_both",
)
TABLE_2 = (*BASELINES, *PAPER_ABLATIONS)
CONTROLS = (ZERO_SHOT, REORDERED)


def setting_of(name: str) -> Setting:
    """A built-in setting, or one that is a whole written prompt."""
    if name == UNEDITED:
        return Setting(name, "CoT, exemplars before editing")
    return SETTINGS.get(name) or Setting(name, name)


def label(name: str) -> str:
    return setting_of(name).label
