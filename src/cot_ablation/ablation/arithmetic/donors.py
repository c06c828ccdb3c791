"""No relevance for templates: the same numbers and equations, told about something else."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from cot_ablation.ablation.arithmetic.annotated import annotated_steps
from cot_ablation.ablation.arithmetic.grammar import times_sign
from cot_ablation.ablation.arithmetic.origins import require_written_steps
from cot_ablation.ablation.arithmetic.parse import expression_of, is_fraction, signed_answer
from cot_ablation.ablation.banks import bank, unrelated_topic
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.sentences import step_from
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Step, Value
from cot_ablation.text.equations import Expression, Tree, read_equation
from cot_ablation.text.numbers import as_decimal, as_fraction
from cot_ablation.text.words import topic_words

_OPPOSITE = {"stock": "loss", "gain": "loss", "loss": "gain"}
_AMOUNTS = ("stock", "gain", "loss")


def borrow_templates(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> Rationale:
    require_written_steps(exemplar)
    bare = rationale.filled(map(_bare, rationale.objects))
    steps = annotated_steps(bare, exemplar, chance) or _composed_steps(bare, exemplar, chance)
    conclusion = rationale.conclusion
    answer = _bare(conclusion.objects[-1])
    if len(conclusion.objects) > 1 or topic_words(" ".join(conclusion.template)):
        conclusion = step_from(f"The answer is {'-' * (signed_answer(rationale) < 0)}{{}}.", [answer])
    return replace(rationale.with_steps(steps), conclusion=replace(conclusion, objects=(answer,)))


def _bare(item: BridgingObject) -> BridgingObject:
    """Units and currency signs belong to the old topic."""
    found = read_equation(item.text) if item.needs else None
    percent = "%" * item.text.endswith("%")
    value = found.value if found else float(item.value)
    result = (is_fraction(item) and as_fraction(value)) or as_decimal(value)
    if found is None or found.expression is None:
        return replace(item, text=result + percent)
    left = found.expression.render()
    note = f"<<{left.replace(' ', '').replace('%', '/100')}={result}>>" * ("<<" in item.text and not percent)
    return replace(item, text=f"{left.replace(' * ', times_sign(item.text))} = {note}{result}{percent}")


def _listed(parts: list[str], before_last: str) -> str:
    return before_last.join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _composed_steps(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> list[Step]:
    whole = all(not float(value) % 1 for item in rationale.objects for value in (item.value, *item.needs))
    signed = any("= -" in item.text or ">-" in item.text for item in rationale.objects)
    topics = bank("arithmetic")["signed_topic" if signed else "topic"]
    topics = [topic for topic in topics if whole or topic["divisible"]]
    teller = _Teller(unrelated_topic(topics, exemplar, chance), _Roles(rationale))
    return [teller.step(step) for step in rationale.steps if step.objects]


class _Roles:
    """The part that each value plays in the story, worked out backwards from the answer."""

    def __init__(self, rationale: Rationale) -> None:
        self.of: dict[Value, str] = {}
        self.derived = {item.value for item in rationale.objects if item.needs}
        for item in reversed(rationale.objects):
            if expression := expression_of(item):
                self._assign(expression.tree, self.of.setdefault(item.value, "stock"), expression)

    def _assign(self, node: Tree, role: str, expression: Expression) -> None:
        if isinstance(node, int):
            if node >= 0:
                self.of[expression.operands[node]] = role
            return
        symbol, left, right = node
        roles = (role, role)
        if symbol == "+" and role == "stock":
            roles = (role, "gain")
        elif symbol == "-":
            roles = (role, _OPPOSITE.get(role, role))
        elif symbol == "/":
            roles = (role, "sharers" if self._is_count(right, expression) else "divisor")
        elif symbol == "*":
            roles = self._product_roles(left, right, role, expression)
        self._assign(left, roles[0], expression)
        self._assign(right, roles[1], expression)

    def _product_roles(self, left: Tree, right: Tree, role: str, expression: Expression) -> tuple[str, str]:
        amounts = [self._is_plain(side, expression) for side in (left, right)]
        derived = [isinstance(side, int) and expression.operands[side] in self.derived for side in (left, right)]
        if role in _AMOUNTS and not any(derived) and self._is_count(left, expression) and amounts[1]:
            return f"{role}_packs", "pack_size"
        return ("factor", role) if (derived[1], amounts[1]) > (derived[0], amounts[0]) else (role, "factor")

    def _is_plain(self, node: Tree, expression: Expression) -> bool:
        """An amount of things, which a percentage or a decimal below one is not."""
        return isinstance(node, int) and not expression.percents[node] and not 0 < expression.operands[node] < 1

    def _is_count(self, node: Tree, expression: Expression) -> bool:
        return self._is_plain(node, expression) and isinstance(node, int) and not expression.operands[node] % 1


class _Teller:
    """Tells the story a step at a time, varying a phrase each time that its role comes back."""

    def __init__(self, topic: dict[str, Any], roles: _Roles) -> None:
        self.topic, self.roles = topic, roles
        self.phrases = {**bank("arithmetic")["any_topic"], **topic}
        self.told: Counter[str] = Counter()
        self.clauses: dict[Value, str] = {}
        self.named = False

    def step(self, step: Step) -> Step:
        opener = ""
        if self.clauses and step.objects[0].needs:
            openers = self.phrases["openers"]
            opener = openers[self.told["openers"] % len(openers)]
            self.told["openers"] += 1
        sentence = f"{opener}{self._wording(step.objects)}."
        if not self.named and "{who}" in sentence:
            sentence, self.named = sentence.replace("{who}", self.topic["name"], 1), True
        return step_from(sentence.replace("{who}", self.topic["pronoun"]), step.objects)

    def _wording(self, objects: tuple[BridgingObject, ...]) -> str:
        """A clause for each new object. Lone numbers around an equation are only referred to."""
        first = next((slot for slot, item in enumerate(objects) if item.needs), None)
        if first is None:
            return _listed(list(map(self._clause, objects)), ", and ")
        last = max(slot for slot, item in enumerate(objects) if item.needs)
        lead, core, tail = objects[:first], objects[first : last + 1], objects[last + 1 :]
        if len(lead) == 1 and lead[0].value == core[0].value:
            wording = _listed([f"{self._clause(core[0])}, since {{}}", *map(self._clause, core[1:])], ", and ")
        elif len(lead) > 2 or any(item.value in self.clauses or item.value == core[0].value for item in lead):
            wording = f"going by {_listed(['the {}'] * len(lead), ' and ')}, {self._wording(core)}"
        else:
            wording = _listed(list(map(self._clause, (*lead, *core))), ", and ")
        return f"{wording}, allowing for {_listed(['the {}'] * len(tail), ' and ')}" if tail else wording

    def _clause(self, item: BridgingObject) -> str:
        if item.needs or item.value not in self.clauses:
            key = self._phrase_key(item)
            options = self.phrases[key]
            phrase = options[self.told[key] % len(options)]
            self.told[key] += 1
            if key == "product" and not self.roles.derived.isdisjoint(item.needs):
                phrase = phrase.replace("{who} has", "{who} ends up with")
            self.clauses[item.value] = re.sub(r"\[(\w+)\]", "" if item.value == 1 else r"\1", phrase)
        return self.clauses[item.value]

    def _phrase_key(self, item: BridgingObject) -> str:
        if item.text.endswith("%"):
            return "percentage"
        role = self.roles.of.get(item.value, "aside")
        expression = expression_of(item)
        if expression is None or isinstance(expression.tree, int):
            return role
        if role not in _AMOUNTS:
            return "worked_divisor" if role in ("sharers", "divisor") else "worked_factor"
        if role != "stock":
            return f"{role}_total"
        symbol, _, right = expression.tree
        shared = isinstance(right, int) and self.roles.of.get(expression.operands[right]) == "sharers"
        return {"+": "sum", "-": "rest", "*": "product", "/": "share" if shared else "product"}[symbol]
