"""For any exemplar and seed, each ablation keeps what it is not meant to change.

The engine retries a draw until its own checks pass, so these properties are stated apart from those checks.
"""

import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st


def characters(text):
    return Counter(re.findall(r"\w", re.sub(r"(?i)\bthe\b", "", text).lower()))


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(exemplar=st.integers(0, 999), seed=st.integers(min_value=0))
def test_what_is_kept(ablation, runner, exemplar, seed):
    setting, dataset = ablation
    before, after = runner.ablate(dataset, setting, exemplar, seed)

    assert after != before, "the rationale was not changed"
    if setting.startswith("no_coherence"):
        assert characters(after) == characters(before), f"more than order changed: {after!r}"
