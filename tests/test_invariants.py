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

from cot_ablation.ablation.checks import profile_of, shortfalls
from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet, UnsuitableError
from cot_ablation.ablation.generate import PromptMaker, ablate, apply_operators
from cot_ablation.ablation.prompt_checks import confounds
from cot_ablation.ablation.reading.reading import PromptReading
from cot_ablation.ablation.reading.steps import Grain
from cot_ablation.ablation.settings import PAPER_ABLATIONS, SETTINGS
from cot_ablation.core.chance import Chance
from cot_ablation.core.errors import SkippedError
from studies import CHECKOUT

EVENTS = {
    "+": ("She picks {} more.", "So she then has {} plums."),
    "-": ("She eats {}.", "That leaves {} plums."),
    "*": ("Her harvest grows {} times over.", "Now the harvest is {} plums."),
    "/": ("She keeps one of {} equal heaps.", "So her heap has {} plums."),
}
CITIES = ["Alden", "Brixham", "Corvo Bay", "St. Dunstan", "Elmira"]
HOPS = ["{} is twinned with {}.", "{} trades wool with {}.", "{1} lies upstream of {0}."]
SCRAPS = ["Mira", "has", "3", "12", "plums", ".", ",", "So", "3 + 9 = 12", "12 / 0 = 1", "$x^2$", "1/3", "\n", '"a"']
SCRAPS += ["The answer is", "(A)", "no", "-4", "May 5, 1990", "50%", "two", "####", "个。", "[ (", "0.5", "1,200"]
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
    return Exemplar(" ".join([*premises, "How many plums does she have?"]), rationale)


@st.composite
def hops(draw):
    templates = draw(st.permutations(HOPS))[: draw(st.integers(2, 3))]
    names = draw(st.permutations(CITIES))[: len(templates) + 1]
    steps = [template.format(*names[index : index + 2]) for index, template in enumerate(templates)]
    cue = draw(st.sampled_from(["", "Let's think step by step. ", "Let's think step by step\n"]))
    hint = draw(st.sampled_from(["", " (the name of the town)"]))
    rationale = cue + " ".join([*steps, f"So the final answer{hint} is: {names[-1]}."])
    types = dict.fromkeys(names, "city") if draw(st.booleans()) else {}
    return Exemplar(f"Which town is linked to {names[0]}?", rationale, entity_types=types)


@st.composite
def algebra(draw):
    factor, root, term = draw(st.integers(2, 9)), draw(st.integers(11, 19)), draw(st.integers(21, 29))
    product = factor * root
    steps = [f"We start from ${factor}x + {term} = {product + term}$.", f"Subtracting leaves ${factor}x = {product}$."]
    steps += [f"Dividing then shows that $x = \\boxed{{{root}}}$.", f"The answer is ${root}$."]
    marker = draw(st.sampled_from(["", "- "]))
    rationale = "\n".join(f"{marker}{step}" for step in steps[:-1]) + f"\n{steps[-1]}"
    return Exemplar(f"Solve ${factor}x + {term} = {product + term}$.", rationale)


@st.composite
def spellings(draw):
    words = draw(st.permutations(["velvet", "moth", "river", "gate", "cloud"]))[: draw(st.integers(2, 3))]
    joined = "".join(word[0] for word in words)
    steps = [f'"{word}" starts with "{word[0]}".' for word in words]
    rationale = " ".join([*steps, f'Together they spell "{joined}".', f"The answer is {joined}."])
    return Exemplar(f'Join the first letters of "{" ".join(words)}".', rationale)


def reading_of(*exemplars):
    return PromptReading(ExemplarSet(exemplars)).readings[0]


cases = st.one_of(sums(), hops(), algebra(), spellings()).map(reading_of)


def draw_of(reading, setting, seed):
    """One draw, which no check has seen."""
    return apply_operators(reading, SETTINGS[setting], Chance(seed))


def words(text):
    return Counter(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("setting", PAPER_ABLATIONS)
@settings(max_examples=60)
@given(cases, seeds)
def test_an_unchecked_draw_differs_and_keeps_the_cue_the_lines_and_the_form(setting, reading, seed):
    original, text = reading.exemplar.rationale, draw_of(reading, setting, seed)
    assert text != original
    assert text == draw_of(reading_of(dataclasses.replace(reading.exemplar)), setting, seed)
    assert (text.count("\n"), text.count("\n- ")) == (original.count("\n"), original.count("\n- "))
    assert text.startswith("Let's think step by step") == original.startswith("Let's")
    assert re.search(r"(?:The answer is|So the final answer(?: \(.*\))? is:) \S[^\n]*\.$", text)
    if SETTINGS[setting].profile.object_relevance == "kept":
        assert text.rpartition(" is")[2] == original.rpartition(" is")[2]


@given(st.text('0123456789 .,$%+-*/x=()<>#\\[]"?:\n\tAaTtwoSe。é个').filter(str.strip), st.sampled_from(Grain))
@settings(max_examples=300)
def test_any_text_renders_back_to_itself(text, grain):
    text = text.strip()
    assert reading_of(Exemplar("Is 2 more than 3?", text)).at(grain).render() == text


@given(st.lists(st.sampled_from(SCRAPS), min_size=1, max_size=14).map(" ".join), st.sampled_from(PAPER_ABLATIONS))
@settings(max_examples=300)
def test_any_text_is_ablated_or_skipped_whatever_the_seed(text, setting):
    maker = PromptMaker(PromptReading(ExemplarSet((Exemplar("Has Mira 3 or 12 plums?", text.strip() or "So."),))))
    outcomes = set()
    for seed in range(2):
        try:
            outcomes.add(len(maker.make(SETTINGS[setting], seed).prompt.demonstrations))
        except SkippedError:
            outcomes.add("skipped")
    assert len(outcomes) == 1


@pytest.mark.parametrize("setting", [name for name in PAPER_ABLATIONS if name != "no_relevance_both"])
@settings(max_examples=50)
@given(cases, seeds)
def test_what_a_setting_does_not_touch_is_conserved(setting, reading, seed):
    original, text = reading.exemplar.rationale, draw_of(reading, setting, seed)
    objects = [item.text for item in reading.rationale.objects]
    if "coherence" in setting:
        assert words(text) == words(original)
    if setting.endswith("templates"):
        assert re.search(".*".join(map(re.escape, objects)), text, re.DOTALL), "the objects stay in order"
    if setting.endswith("objects") or setting == "invalid_reasoning":
        pieces = (piece.strip() for step in reading.rationale.steps for piece in step.template)
        assert re.search(".*".join(map(re.escape, pieces)), text, re.DOTALL), "the wording stays in order"


@settings(max_examples=40)
@given(sums().map(reading_of), seeds)
def test_new_numbers_are_natural_and_none_is_the_questions(reading, seed):
    text = ablate(reading, SETTINGS["no_relevance_objects"], seed).text
    assert not re.search(r"= ?-|\b0\b", text)
    assert not set(re.findall(r"[\d.]*\d", text)) & set(re.findall(r"\d+", reading.question))


@pytest.mark.parametrize("setting", ["invalid_reasoning", "no_relevance_objects", "no_relevance_templates"])
@settings(max_examples=40)
@given(sums().map(reading_of), seeds)
def test_every_sum_stays_true(setting, reading, seed):
    text = re.sub("<<.*?>>", "", ablate(reading, SETTINGS[setting], seed).text)
    equations = re.findall(r"(\d[\d. +*/x×-]*) = ([\d.]*\d)", text)
    assert len(equations) == reading.exemplar.rationale.count(" = ")
    for left, result in equations:
        assert eval(re.sub("[x×]", "*", left)) == pytest.approx(float(result), abs=0.006), text


@pytest.mark.parametrize("feature", ["/", "×", "<<", "\n", "\\boxed", "St. Dunstan", "step by step", '"'])
def test_the_strategies_reach_the_interesting_cases(feature):
    reading = find(cases, lambda case: feature in case.exemplar.rationale, settings=settings(phases=["generate"]))
    assert len({item.value for item in reading.rationale.objects}) > 1


PLUMS = reading_of(
    Exemplar(
        "Mira has 20 plums. She picks 7 more and eats 4. How many plums does she have?",
        "Mira has 20 plums. She picks 7 more. She eats 4. So she has 20 + 7 = 27 plums. "
        "That leaves 27 - 4 = 23. The answer is 23.",
    )
)


def swapped(text, first, second):
    return text.replace(first, "\0", 1).replace(second, first, 1).replace("\0", second)


@pytest.mark.parametrize(
    ("setting", "broken", "complaint"),
    [
        *[(setting, lambda text: text, "is kept, but should be destroyed") for setting in PAPER_ABLATIONS],
        ("no_coherence_objects", lambda text: swapped(text, "7", "4"), "object coherence is kept"),
        ("no_coherence_templates", lambda t: swapped(t, "She picks 7 more.", "She eats 4."), "coherence is kept"),
        ("no_relevance_objects", lambda t: t.replace("20", "30").replace("27", "37").replace("23", "33"), "partly"),
        ("no_relevance_templates", lambda text: text.replace("Mira", "Bo"), "template relevance is kept"),
        (
            "invalid_reasoning",
            lambda t: t.replace("20 + 7 = 27", "20 - 4 = 16").replace("27 - 4", "16 + 7"),
            "validity is kept",
        ),
        ("invalid_reasoning", lambda t: t.replace("- 4 = 23", "+ 4 = 31").replace("23", "31"), "the exemplar's answer"),
    ],
)
def test_the_checks_catch_a_broken_result(setting, broken, complaint):
    found = shortfalls(broken(PLUMS.exemplar.rationale), SETTINGS[setting].profile, PLUMS)
    assert any(complaint in problem for problem in found), found


@pytest.mark.parametrize(
    ("steps", "validity"),
    [
        ("Adding the picked plums gives 27, and taking away the eaten ones leaves 23", "unknown"),
        ("She gains 3 in all, so she has 20 + 3 = 23 plums", "unknown"),
        ("With what she picks and eats, she has 27 - 4 = 23 plums", "unknown"),
        ("Common sense settles the rest", "unknown"),
        ("So she has 20 + 7 = 27 plums. That leaves her 27 - 4 = 23", "kept"),
        ("So she has 20 * 7 = 140 plums. That leaves 140 - 117 = 23", "destroyed"),
    ],
)
def test_reasoning_is_called_invalid_only_where_that_is_shown(steps, validity):
    text = f"Mira has 20 plums. She picks 7 more. She eats 4. {steps}. The answer is 23."
    assert profile_of(text, PLUMS).validity == validity


@pytest.mark.parametrize(
    ("change", "confound"),
    [
        (lambda text: text.replace("She eats 4.", "She eats 4 of them after a long lunch."), "longer than CoT's"),
        (lambda text: text.replace("That leaves", "As it happens to be"), 'say "as it happens to"'),
        (lambda text: text.replace("The answer is", "Result:"), "gives its final answer in another form"),
        (lambda text: text.replace(". ", ".\n"), "is laid out in other lines"),
        (lambda text: text.removeprefix("Think step by step. "), "lacks the cue"),
    ],
)
def test_the_checks_on_a_whole_prompt_name_a_confound(change, confound):
    cued = dataclasses.replace(PLUMS.exemplar, rationale=f"Think step by step. {PLUMS.exemplar.rationale}")
    prompt = PromptReading(ExemplarSet((cued,) * 3))
    assert confounds([cued.rationale] * 3, prompt) == []
    assert any(confound in found for found in confounds([change(cued.rationale)] * 3, prompt))


@pytest.mark.parametrize("setting", PAPER_ABLATIONS)
@settings(max_examples=10)
@given(cases)
def test_an_operator_that_does_nothing_never_gets_through(setting, reading):
    idle = dataclasses.replace(SETTINGS[setting], operators=(lambda rationale, *_: rationale,))
    with pytest.raises(UnsuitableError, match="should be destroyed"):
        ablate(reading, idle, 0)


def test_prompts_do_not_depend_on_the_process():
    def shown(hash_seed):
        # Draws 0 to 9 are frozen, and would only be read.
        code = "from cot_ablation.cli.main import main\n"
        code += "for name in ('word_problems', 'two_hop'): main(['show', name, '--seed', '10'])"
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        output = subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, env=environment)
        assert output.count(b"what the checks establish") == 14
        return hashlib.sha256(output).digest()

    assert shown("1") == shown("2")
