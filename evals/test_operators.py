"""Under any seed, each generated ablation destroys what it should and keeps the rest."""

from hypothesis import given, settings
from hypothesis import strategies as st

from cot_ablation.ablation.checks import PROFILES, judge
from cot_ablation.ablation.generate import ablate


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(min_value=0))
def test_profile(ablation, runner, seed):
    setting, dataset = ablation
    domain = runner.study.task(dataset).domain

    for exemplar in runner.study.exemplars(dataset).exemplars:
        text = ablate(exemplar, setting, domain, seed)
        profile = judge(text, exemplar, domain)
        assert profile == PROFILES[setting], f"{exemplar.place}: {profile} for {text!r}"
