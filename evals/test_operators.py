"""Under any seed, each ablation keeps what it is not meant to change.

The engine retries a draw until its own checks pass, so these properties are stated apart from those checks.
"""

import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st


def characters(text):
    return Counter(re.findall(r"\w", re.sub(r"(?i)\bthe\b", "", text).lower()))


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(min_value=0))
def test_what_is_kept(ablation, runner, seed):
    setting, dataset = ablation
    original, ablated = runner.generate(dataset, "chain_of_thought"), runner.generate(dataset, setting, seed)

    assert (ablated.instruction, ablated.layout) == (original.instruction, original.layout)
    assert ablated.demonstrations != original.demonstrations, "no rationale was changed"
    for before, after in zip(original.demonstrations, ablated.demonstrations, strict=True):
        assert after.question == before.question
        if setting.startswith("no_coherence"):
            assert characters(after.answer) == characters(before.answer), f"more than order changed: {after.answer!r}"
