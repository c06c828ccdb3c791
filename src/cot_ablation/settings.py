"""The ids of the settings, and their labels in the paper's tables."""

STANDARD = "standard"
CHAIN_OF_THOUGHT = "chain_of_thought"
INVALID_REASONING = "invalid_reasoning"
ZERO_SHOT = "zero_shot"
UNEDITED = "unedited"

ABLATIONS = {
    INVALID_REASONING: "① Invalid reasoning",
    "no_coherence_objects": "② No coherence for bridging objects",
    "no_relevance_objects": "③ No relevance for bridging objects",
    "no_coherence_templates": "④ No coherence for language templates",
    "no_relevance_templates": "⑤ No relevance for language templates",
    "no_coherence_both": "⑥ No coherence",
    "no_relevance_both": "⑦ No relevance",
}
BASELINES = (STANDARD, CHAIN_OF_THOUGHT)
TABLE_2 = (*BASELINES, *ABLATIONS)
BUILT_IN = (*TABLE_2, ZERO_SHOT)

_LABELS = {
    STANDARD: "STD (Standard prompting)",
    CHAIN_OF_THOUGHT: "CoT (Chain-of-thought prompting)",
    ZERO_SHOT: "Zero-shot",
    UNEDITED: "CoT, exemplars before editing",
    **ABLATIONS,
}


def label(setting: str) -> str:
    return _LABELS.get(setting, setting)
