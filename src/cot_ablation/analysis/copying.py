"""How many replies repeat wording that an ablation brought in. Where many do, its loss may be that wording's."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cot_ablation.core.prompt import Prompt
from cot_ablation.text.scripts import phrases_of, runs_of

Phrase = tuple[str, ...]


class CopyCounter:
    """A phrase is three words in a row from the ablated prompt that are not in CoT's, its replies or the question."""

    def __init__(self, draws: Sequence[Prompt], original: Prompt) -> None:
        own = phrases_of(original.text)
        self._brought_in = [phrases_of(prompt.text) - own for prompt in draws]
        self._repeated: Counter[frozenset[Phrase]] = Counter()

    def add(self, draw: int, reply: str, question: str) -> None:
        found = self._brought_in[draw]
        if found and (found := found.intersection(runs_of(reply))):
            found = found.difference(runs_of(question))
        self._repeated[frozenset(found)] += 1

    def share(self, original_replies: Iterable[str]) -> float:
        """What the model also says after the original prompt is its own wording."""
        copied: set[Phrase] = set().union(*self._repeated)
        if not copied:
            return 0.0
        for reply in original_replies:
            copied.difference_update(runs_of(reply))
            if not copied:
                break
        copies = sum(count for phrases, count in self._repeated.items() if not phrases.isdisjoint(copied))
        return copies / self._repeated.total()
