"""Invalid reasoning: the premises, then true sums that prove nothing, then the right answer."""

import re
from dataclasses import dataclass
from itertools import islice

from cot_ablation.ablation.arithmetic.grammar import counted_things, protagonist, times_sign
from cot_ablation.ablation.arithmetic.origins import Kind, numbers_by_kind, numbers_of, require_written_steps, trace
from cot_ablation.ablation.arithmetic.parse import number, signed_answer
from cot_ablation.ablation.banks import bank
from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.ablation.sentences import step_from
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Step
from cot_ablation.text.equations import NOTE
from cot_ablation.text.numbers import CURRENCY, as_decimal, decimals, denoised, with_cents
from cot_ablation.text.words import shares_topic, topic_words

_TRIES = 30
_SHORTLIST = 4
_FALLACIES = ("wrong_operation", "unwarranted_number", "unrelated_relation")
_PLANNING = re.compile(r"(?:First|Let|To|We|Next|Now|Then|So|Find)\b")


@dataclass(frozen=True)
class _Move:
    fallacy: str
    symbol: str
    operands: tuple[float, ...]
    result: float


def invalidate(rationale: Rationale, exemplar: Exemplar, chance: Chance) -> Rationale:
    require_written_steps(exemplar)
    if trace(rationale, exemplar)[-1][0].kind is not Kind.DERIVED or decimals(signed_answer(rationale)) > 3:
        raise UnsuitableError("no equation gives the final answer as a plain number")
    first_derivation = next((i for i, step in enumerate(rationale.steps) if step not in rationale.premises()), 0)
    premises = [
        step
        for step in rationale.premises()
        if step.objects or (step in rationale.steps[:first_derivation] and not _PLANNING.match(step.render()))
    ]
    givens = numbers_by_kind(rationale, exemplar)[Kind.GIVEN]
    stated = {item.value for step in premises for item in step.objects}
    if not givens:
        raise UnsuitableError("the rationale uses no number of the question")
    planner = _Planner(rationale, exemplar, list(dict.fromkeys(givens)), set(givens) - stated, chance)
    plans = planner.shortlist(grounded=True) or planner.shortlist(grounded=False)
    if not plans:
        raise UnsuitableError("no wrong chain of true equations reaches the answer")
    # A small closing number passes for a detail of the story; a large one looks like a patch.
    moves = min(plans, key=lambda plan: plan[-1].operands[-1])
    writer = _Writer(rationale, exemplar, premises, chance)
    return rationale.with_steps([*premises, *map(writer.step, moves)])


class _Planner:
    """Draws a chain of moves, as long as the original's, none of which finds anything that it finds."""

    def __init__(
        self, rationale: Rationale, exemplar: Exemplar, givens: list[float], unstated: set[float], chance: Chance
    ) -> None:
        self.givens, self.unstated, self.chance = givens, unstated, chance
        self.fallacies = exemplar.fallacies_among(_FALLACIES)
        self.answer = signed_answer(rationale)
        self.length = max(2, sum(bool(item.needs) for item in rationale.objects))
        self.original = {value for item in rationale.objects for value in (*numbers_of(item), float(item.value))}
        self.ceiling = 3 * max(self.original) + 30
        self.places = max(map(decimals, self.original))

    def shortlist(self, *, grounded: bool) -> list[list[_Move]]:
        """A grounded plan starts by combining the question's own numbers, which small ones may not allow."""
        return list(islice(filter(None, (self._plan(grounded) for _ in range(_TRIES))), _SHORTLIST))

    def _plan(self, grounded: bool) -> list[_Move] | None:
        current, *unused = self.givens
        taken = set(self.original)
        moves: list[_Move] = []
        while len(moves) < self.length - 1 or self.unstated.intersection(unused):
            # Where every pairing of the question's numbers finds something true, the last tries turn elsewhere.
            drawn = (self._draw(current, unused, len(moves), taken, grounded and n < _TRIES - 8) for n in range(_TRIES))
            move = next((move for move in drawn if move and move.result not in {*taken, *move.operands}), None)
            if move is None or len(moves) > self.length + len(self.givens):
                return None
            moves.append(move)
            current = move.result
            taken.update(move.operands, [current])
            unused = [value for value in unused if value not in move.operands]
        landing = self._landing(current, taken)
        return [*moves, landing] if landing else None

    def _draw(
        self, current: float, unused: list[float], position: int, taken: set[float], insist: bool
    ) -> _Move | None:
        owed = [value for value in unused if value in self.unstated]
        # Near the end, one move takes in several of the numbers that are still unmentioned.
        if insist and len(owed) > 2 and position >= self.length - 2:
            batch = owed[: self.chance.between(2, len(owed))]
            symbol, result = self.chance.choice([("+", current + sum(batch)), ("-", current - sum(batch))])
            return _Move("wrong_operation", symbol, (current, *batch), denoised(result)) if result > 1 else None
        # Starting from the question's own numbers keeps the chain relevant.
        kinds = [kind for kind in self.fallacies if kind != "unwarranted_number"]
        if insist and (owed or (unused and kinds and not position)):
            return self._move(self.chance.choice(kinds or ["wrong_operation"]), current, (owed or unused)[0])
        fallacy = self.chance.choice(self.fallacies)
        if fallacy != "unwarranted_number":
            return self._move(fallacy, current, (unused or [self.chance.choice(self.givens)])[0])
        invented = float(self.chance.between(2, 12))
        return None if invented in taken else self._move(fallacy, current, invented)

    def _move(self, fallacy: str, current: float, other: float) -> _Move | None:
        pair = (current, other) if fallacy == "unwarranted_number" else (max(current, other), min(current, other))
        symbol = self.chance.choice("+-*/")
        left, right = pair if symbol in "-/" else (current, other)
        result = denoised({"+": left + right, "-": left - right, "*": left * right, "/": left / (right or 1)}[symbol])
        natural = 0 < result <= self.ceiling and result != 1 and decimals(result) <= self.places
        return _Move(fallacy, symbol, (left, right), result) if natural else None

    def _landing(self, current: float, taken: set[float]) -> _Move | None:
        """One number from nowhere brings any chain to the answer."""
        answer = self.answer
        options = [("+" if answer > current else "-", denoised(abs(answer - current)))]
        if answer > 0:
            ratios = [("*", denoised(answer / current)), ("/", denoised(current / answer))]
            options += [(symbol, ratio) for symbol, ratio in ratios if ratio in range(2, 13)] * 2
        symbol, fudge = self.chance.choice(options)
        return None if fudge in taken or fudge in (0, 1) else _Move("landing", symbol, (current, fudge), answer)


class _Writer:
    """Words the moves in terms of the question's own person and things."""

    def __init__(self, rationale: Rationale, exemplar: Exemplar, premises: list[Step], chance: Chance) -> None:
        self.chance = chance
        self.said: list[str] = []
        self.has_premises = bool(premises)
        self.who = protagonist(exemplar.question)
        last = next((item.text for item in reversed(rationale.objects) if item.needs), "")
        sign = re.search(CURRENCY, re.sub(NOTE, "", last).rpartition("=")[2] + rationale.conclusion.render())
        things = counted_things(rationale, exemplar.question)
        if not sign and things != "dollars" and "ow many" not in exemplar.question and "%" not in last:
            sign = re.search(CURRENCY, exemplar.question)
        self.currency = sign[0] if sign else ""
        self.things = "" if sign or things is None else f" {things}"
        self.money = bool(sign) or things in ("dollars", "cents", "euros")
        self.notes = "<<" in exemplar.rationale
        self.times = times_sign(exemplar.rationale)
        wording = " ".join([self.things, self.who or "", *(step.render() for step in premises)])
        self.about = "" if shares_topic(wording, exemplar.topic) else _subject(exemplar.question)

    def step(self, move: _Move) -> Step:
        phrases = bank("arithmetic")["invalid"]
        group = "money_landing" if move.fallacy == "landing" and self.money else move.fallacy
        options = phrases[group][move.symbol] if self.said or self.has_premises else phrases["opening"]
        usable = [phrase for phrase in options if self.who or "{who}" not in phrase]
        fresh = [phrase for phrase in usable if phrase not in self.said] or usable
        varied = [phrase for phrase in fresh if not self.said or phrase[:3] != self.said[-1][:3]]
        phrase = self.chance.choice(varied or fresh)
        self.said.append(phrase)
        objects = [self._equation(move)]
        if phrase.count("{}") == 2:
            extra = number(move.operands[1])
            objects.insert(
                0, BridgingObject(with_cents(self.currency * (move.symbol in "+-") + extra.text), extra.value)
            )
        sentence = phrase.replace(" {things}", self.things).replace("{who}", self.who or "")
        if self.about:
            sentence, self.about = f"{sentence[:-1]} for {self.about}.", ""
        return step_from(sentence, objects)

    def _equation(self, move: _Move) -> BridgingObject:
        numbers, result = [as_decimal(operand) for operand in move.operands], as_decimal(move.result)
        note = f"<<{move.symbol.join(numbers)}={result}>>" if self.notes else ""
        left = (self.times if move.symbol == "*" else f" {move.symbol} ").join(numbers)
        return BridgingObject(with_cents(f"{left} = {self.currency}{note}{result}"), abs(move.result), move.operands)


def _subject(question: str) -> str:
    """Something that the question is about, such as `the orchard`."""
    after_article = r"\b(?:[Tt]he|[Aa]n?) ([a-z]+)(?=[.,?]| (?:is|are|has|of|in|to|for|and|[a-z]+s)\b)"
    for noun in (*re.findall(after_article, question), *re.findall(r"\d ([a-z]+s)\b", question)):
        if topic_words(noun):
            return f"the {noun}"
    raise UnsuitableError("the question names no person or thing for the wrong steps to speak of")
