"""The operators' invariants on generated rationales, and proof that the checkers have teeth."""

import dataclasses
import hashlib
import os
import re
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import assume, find, given, settings
from hypothesis import strategies as st

from cot_ablation.ablation.arithmetic import ARITHMETIC
from cot_ablation.ablation.checks import shortfalls
from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.ablation.generate import ablate, apply_operators
from cot_ablation.ablation.qa import QA
from cot_ablation.ablation.settings import PAPER_ABLATIONS as ABLATIONS
from cot_ablation.ablation.settings import SETTINGS
from cot_ablation.core.errors import StudyError
from studies import CHECKOUT

EVENTS = {
    "+": ("She picks {} more.", "So she then has {} plums."),
    "-": ("She eats {}.", "That leaves {} plums."),
    "*": ("Her harvest grows {} times over.", "Now the harvest is {} plums."),
    "/": ("She keeps one of {} equal heaps.", "So her heap has {} plums."),
}
CITIES = ["Alden", "Brixham", "Corvo Bay", "St. Dunstan", "Elmira"]
HOPS = ["{} is twinned with {}.", "{} trades wool with {}.", "{1} lies upstream of {0}."]
seeds = st.integers(min_value=0)


@st.composite
def sums(draw):
    total = draw(st.integers(12, 90))
    premises, derivations, seen = [f"Mira has {total} plums."], [], {total}
    for symbol in draw(st.lists(st.sampled_from("+-*/"), min_size=1, max_size=3, unique=True)):
        results = {"+": total.__add__, "-": total.__sub__, "*": total.__mul__, "/": total.__truediv__}[symbol]
        options = [n for n in range(2, 10 if symbol in "*/" else 40) if results(n) > 1 and results(n) % 1 == 0]
        options = [n for n in options if len({n, results(n)} - seen) == 2]
        assume(options)
        number = draw(st.sampled_from(options))
        result = int(results(number))
        note = draw(st.sampled_from(["", f"<<{total}{symbol}{number}={result}>>"]))
        sign = draw(st.sampled_from("*x×")) if symbol == "*" else symbol
        premises.append(EVENTS[symbol][0].format(number))
        derivations.append(EVENTS[symbol][1].format(f"{total} {sign} {number} = {note}{result}"))
        seen |= {number, total := result}
    gap = draw(st.sampled_from([" ", "\n"]))
    rationale = gap.join([*premises, *derivations, f"The answer is {total}."])
    return Exemplar(" ".join([*premises, "How many plums does she have?"]), rationale), ARITHMETIC


@st.composite
def hops(draw):
    templates = draw(st.permutations(HOPS))[: draw(st.integers(2, 3))]
    names = draw(st.permutations(CITIES))[: len(templates) + 1]
    steps = [template.format(*names[index : index + 2]) for index, template in enumerate(templates)]
    hint = draw(st.sampled_from(["", " (the name of the town)"]))
    rationale = " ".join([*steps, f"So the final answer{hint} is: {names[-1]}."])
    types = dict.fromkeys(names, "city")
    return Exemplar(f"Which town is linked to {names[0]}?", rationale, entity_types=types), QA


cases = st.one_of(sums(), hops())


def draw_of(exemplar, setting, domain, seed):
    try:
        return apply_operators(exemplar, SETTINGS[setting], seed)
    except UnsuitableError as reason:
        # A chain of divisions can leave no other natural numbers; nothing else may be refused.
        assume("no other numbers" not in str(reason))
        raise


@pytest.mark.parametrize("setting", ABLATIONS)
@settings(max_examples=60)
@given(cases, seeds)
def test_an_unchecked_draw_meets_its_profile(setting, case, seed):
    exemplar, domain = case
    text = draw_of(exemplar, setting, domain, seed)
    assert shortfalls(text, SETTINGS[setting].profile, exemplar, domain) == [], text
    assert text == draw_of(dataclasses.replace(exemplar), setting, domain, seed)


@given(st.text("0123456789 .,$%+-*/x=()<>#\n\tAaTtwoSe?é") | sums().map(lambda case: case[0].rationale))
def test_any_text_renders_back_to_itself(text):
    assert ARITHMETIC.read(text, None).render() == text


@given(hops())
def test_qa_rationales_render_back_to_themselves(case):
    exemplar, domain = case
    assert domain.read(exemplar.rationale, exemplar).render() == exemplar.rationale


@pytest.mark.parametrize("setting", [name for name in ABLATIONS if name != "no_relevance_both"])
@settings(max_examples=40)
@given(cases, seeds)
def test_what_a_setting_does_not_touch_is_conserved(setting, case, seed):
    exemplar, domain = case
    before, after = (
        domain.read(text, exemplar) for text in (exemplar.rationale, draw_of(exemplar, setting, domain, seed))
    )
    values, templates = (
        [[item.value for item in side.objects] for side in (before, after)],
        [[step.template for step in side.steps] for side in (before, after)],
    )
    if "coherence" in setting:
        assert Counter(values[0]) == Counter(values[1])
        assert Counter(templates[0]) == Counter(templates[1])
        assert before.conclusion == after.conclusion
    if setting.endswith("templates"):
        assert values[0] == values[1]
    if setting.endswith("objects"):
        assert templates[0] == templates[1]
    if setting == "invalid_reasoning":
        assert after.steps[: len(before.premises())] == before.premises()
        assert not {step.render() for step in after.steps} & {
            s.render() for s in before.steps[len(before.premises()) :]
        }


@settings(max_examples=40)
@given(sums(), seeds)
def test_new_numbers_are_natural_and_none_is_the_questions(case, seed):
    exemplar, domain = case
    text = draw_of(exemplar, "no_relevance_objects", domain, seed)
    assert not re.search(r"\d\.\d|= ?-|\b[01]\b", text)
    assert not set(re.findall(r"\d+", text)) & set(re.findall(r"\d+", exemplar.question))


@pytest.mark.parametrize("feature", ["/", "×", "<<", "\n"])
def test_the_strategy_reaches_the_interesting_cases(feature):
    exemplar, _ = find(sums(), lambda case: feature in case[0].rationale, settings=settings(phases=["generate"]))
    assert feature in exemplar.rationale


PLUMS = Exemplar(
    "Mira has 20 plums. She picks 7 more and eats 4. How many plums does she have?",
    "Mira has 20 plums. She picks 7 more. She eats 4. So she has 20 + 7 = 27 plums. "
    "That leaves 27 - 4 = 23. The answer is 23.",
)


def swapped(text, first, second):
    return text.replace(first, "\0", 1).replace(second, first, 1).replace("\0", second)


@pytest.mark.parametrize(
    ("setting", "broken", "complaint"),
    [
        *[(setting, lambda text: text, "is kept, but should be destroyed") for setting in ABLATIONS],
        ("no_coherence_objects", lambda text: swapped(text, "7", "4"), "object coherence is kept"),
        (
            "no_coherence_templates",
            lambda t: swapped(t, "She picks 7 more.", "She eats 4."),
            "template coherence is kept",
        ),
        (
            "no_relevance_objects",
            lambda t: t.replace("20", "30").replace("27", "37").replace("23", "33"),
            "partly kept",
        ),
        ("no_relevance_objects", lambda t: t.replace("20", "30").replace(" 7", " 8").replace("4", "5"), "is wrong"),
        ("no_relevance_templates", lambda text: text.replace("Mira", "Bo"), "template relevance is kept"),
        (
            "invalid_reasoning",
            lambda t: t.replace("20 + 7 = 27", "20 - 4 = 16").replace("27 - 4", "16 + 7"),
            "validity is kept",
        ),
        ("invalid_reasoning", lambda text: text.replace("27 - 4 = 23", "27 - 9 = 23"), "is wrong"),
        ("invalid_reasoning", lambda t: t.replace("- 4 = 23", "+ 4 = 31").replace("23", "31"), "the exemplar's answer"),
    ],
)
def test_the_checkers_catch_a_broken_result(setting, broken, complaint):
    assert any(
        complaint in fault
        for fault in shortfalls(broken(PLUMS.rationale), SETTINGS[setting].profile, PLUMS, ARITHMETIC)
    )


@pytest.mark.parametrize("setting", ABLATIONS)
@settings(max_examples=10)
@given(cases)
def test_an_operator_that_does_nothing_never_gets_through(setting, case):
    idle = dataclasses.replace(SETTINGS[setting], operators=(lambda rationale, *_: rationale,))
    with pytest.raises(StudyError, match="should be destroyed"):
        ablate(case[0], idle, 0)


def test_prompts_do_not_depend_on_the_process():
    def shown(hash_seed):
        code = "from cot_ablation.cli.main import main; "
        code += "[main(['show', name, '--seed', '1']) for name in ('word_problems', 'two_hop')]"
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        output = subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, env=environment)
        assert output.count(b"=====") == 18
        return hashlib.sha256(output).digest()

    assert shown("1") == shown("2")
