"""The same sums, told as a story about something else."""

import re
from typing import Literal

from cot_ablation.ablation.arithmetic.parse import expression_of, is_fraction
from cot_ablation.ablation.operators.topics import Teller, Topic, listed
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Step, Value
from cot_ablation.text.equations import IMPLIED_ZERO, Expression, Tree

Role = Literal["stock", "gain", "loss", "packs", "lost_packs", "pack_size", "rounds", "sharers"]
_AMOUNTS = ("stock", "gain", "loss")
_OPPOSITE: dict[Role, Role] = {"stock": "loss", "gain": "loss", "loss": "gain"}


class _Roles:
    """The part that each value plays in the story, worked out backwards from the answer."""

    def __init__(self, rationale: Rationale) -> None:
        self.of: dict[Value, Role] = {}
        self.derived = {item.value for item in rationale.objects if item.needs}
        for item in reversed(rationale.objects):
            if expression := expression_of(item):
                self._assign(expression.tree, self.of.setdefault(item.value, "stock"), expression)

    def _assign(self, node: Tree, role: Role, expression: Expression) -> None:
        if isinstance(node, int):
            if node != IMPLIED_ZERO:
                self.of[expression.operands[node]] = role
            return
        symbol, left, right = node
        roles: tuple[Role, Role] = (role, role)
        if symbol == "+" and role == "stock":
            roles = (role, "gain")
        elif symbol == "-":
            roles = (role, _OPPOSITE.get(role, role))
        elif symbol == "/":
            roles = (role, "sharers")
        elif symbol == "*":
            roles = self._product_roles(left, right, role, expression)
        self._assign(left, roles[0], expression)
        self._assign(right, roles[1], expression)

    def _product_roles(self, left: Tree, right: Tree, role: Role, expression: Expression) -> tuple[Role, Role]:
        first, second = (expression.operands[side] if isinstance(side, int) else None for side in (left, right))
        if first is None or second is None:
            return ("rounds", role) if second is None and first is not None else (role, "rounds")
        if role in _AMOUNTS and self.derived.isdisjoint((first, second)) and not first % 1 and second >= 1:
            return "lost_packs" if role == "loss" else "packs", "pack_size"
        second_is_amount = (second in self.derived, second >= 1) > (first in self.derived, first >= 1)
        return ("rounds", role) if second_is_amount else (role, "rounds")


class Story(Teller):
    def __init__(self, rationale: Rationale, topic: Topic, avoided: frozenset[str], chance: Chance) -> None:
        super().__init__(rationale, topic, avoided, chance)
        self.roles = _Roles(rationale)
        self.told: set[Value] = set()

    def worth_telling(self, step: Step) -> tuple[BridgingObject, ...]:
        """Every sum, and each lone number the first time."""
        self.told.update(item.value for item in step.objects if item.kind == "equation")
        kept = []
        for item in step.objects:
            if item.kind == "equation" or item.value not in self.told:
                kept.append(item)
            self.told.add(item.value)
        return tuple(kept) or step.objects[-1:]

    def wordings(self, step: Step) -> list[str]:
        """A clause for each object. The short form leaves out a closing noun that the story has had before."""
        clauses = [self._clause(item).replace("{}", self._amount(item)) for item in step.objects]
        short = [re.sub(rf"(?<=\{{\}}) {self.topic.things}$", "", clause) for clause in clauses]
        if step.objects[0] is self.rationale.objects[0]:
            short[0] = clauses[0]
        *earlier, last = step.objects
        if last.kind != "equation":
            return [listed(clauses), listed(short)]
        # Where the exemplar is terser still, its sum stands with a noun, or alone.
        lead_in = f"{listed(short[:-1])}, so " if earlier else ""
        return [listed(clauses), listed(short), lead_in + self._amount(last), lead_in + "{}"]

    def _role(self, item: BridgingObject) -> Role:
        return self.roles.of.get(item.value, "stock")

    def _amount(self, item: BridgingObject) -> str:
        is_share = item.text.endswith("%") or (is_fraction(item) and float(item.value) < 1)
        if is_share or (self._role(item) == "rounds" and float(item.value) < 1):
            return f"{{}} of the {self.topic.things}"
        nouns = {"packs": self.topic.packs, "lost_packs": self.topic.packs, "rounds": self.topic.rounds}
        noun = (nouns | {"sharers": self.topic.sharers}).get(self._role(item), self.topic.things)
        return f"{{}} {noun.removesuffix('s') if item.value == 1 else noun}"

    def _clause(self, item: BridgingObject) -> str:
        role, expression = self._role(item), expression_of(item)
        if " of the " in self._amount(item):
            return self.fresh([phrase for phrase in self.topic.loss if "{} of" not in phrase])
        if role == "stock" and expression and not isinstance(expression.tree, int):
            return self.topic.share if expression.tree[0] == "/" else self.fresh(self.topic.result)
        return self.fresh(
            {
                "stock": self.topic.stock,
                "gain": self.topic.gain,
                "packs": self.topic.gain,
                "loss": self.topic.loss,
                "lost_packs": self.topic.loss,
                "pack_size": (self.topic.pack_size,),
                "rounds": (self.topic.repeats,),
                "sharers": (self.topic.split,),
            }[role]
        )
