"""Noticing from `prompt_tokens` that a server cuts prompts down to its context."""

from bisect import insort
from collections import Counter, defaultdict

from cot_ablation.models.request import Request

# No context is this small, so a lower count is a placeholder.
_SMALLEST_CONTEXT = 128
# Twice what prose takes.
_MOST_CHARACTERS_PER_TOKEN = 8
# As in dense LaTeX.
_FEWEST_BYTES_PER_TOKEN = 2
# One reply can mislead by chance.
_WITNESSES = 3


def are_too_few(tokens: int, request: Request) -> bool:
    return request.length > _MOST_CHARACTERS_PER_TOKEN * tokens and _is_telling(tokens, request)


def _is_telling(tokens: int, request: Request) -> bool:
    """Some servers leave out the prefix that they had cached, and so count the question alone."""
    question = len(request.text.encode())
    fits_question = question / _MOST_CHARACTERS_PER_TOKEN <= tokens <= question / _FEWEST_BYTES_PER_TOKEN
    has_long_prefix = request.prefix.size > question
    return tokens >= _SMALLEST_CONTEXT and not (fits_question and has_long_prefix)


def _is_a_usual_context(tokens: int) -> bool:
    """A multiple of 256, give or take the few tokens that a server keeps for itself."""
    return abs(tokens - 256 * round(tokens / 256)) <= 4


class TruncationWatch:
    """No tokenizer is at hand, so this goes by counts that fail to grow with the prompt."""

    def __init__(self) -> None:
        self.context: int | None = None
        """The count at which prompts were found to be cut."""
        self._highest = 0
        self._lengths_at_highest: list[int] = []
        self._counts_vary = False
        self._shortest: dict[str, tuple[int, int]] = {}
        """For each prefix, the bytes of its shortest question, and the tokens of that prompt."""
        self._stunted = 0
        self._counts_of: defaultdict[int, Counter[int]] = defaultdict(Counter)
        """For each size of prefix, how often each count came."""

    def see(self, request: Request, tokens: int) -> None:
        if not _is_telling(tokens, request):
            return
        self._counts_vary |= self._highest not in (0, tokens)
        if tokens > self._highest:
            self._highest, self._lengths_at_highest = tokens, []
        if tokens == self._highest:
            insort(self._lengths_at_highest, request.length)
        self._counts_of[request.prefix.size][tokens] += 1
        self._stunted += self._is_stunted(request, tokens)
        if self._has_ceiling():
            self.context = self._highest
        elif are_too_few(tokens, request) or self._stunted >= _WITNESSES:
            self.context = tokens

    def suspects(self, tokens: int) -> bool:
        """A server that drops whole messages lands a little under its context."""
        return self.context is not None and tokens >= 0.9 * self.context

    def _has_ceiling(self) -> bool:
        """Whether prompts of quite different lengths all get the highest count."""
        lengths = self._lengths_at_highest
        if len(lengths) < 2 * _WITNESSES:
            return False
        spread = lengths[-_WITNESSES] / lengths[_WITNESSES - 1]
        if _is_a_usual_context(self._highest):
            return spread > 1.05 or self._are_prefixes_flat()
        return self._counts_vary and (spread > 1.15 or self._are_prefixes_flat())

    def _are_prefixes_flat(self) -> bool:
        """Ablations differ little in length, but those of several lengths cannot all get one count for every item."""
        flat = [size for size, seen in self._counts_of.items() if len(seen) == 1 and seen[self._highest] >= _WITNESSES]
        return len(flat) >= _WITNESSES and max(flat) / min(flat) > 1.01

    def _is_stunted(self, request: Request, tokens: int) -> bool:
        """Whether a far longer question, after the same prefix, adds fewer tokens than it must."""
        size = len(request.text.encode())
        shortest, its_tokens = self._shortest.get(request.prefix.id, (size, tokens))
        if size <= shortest:
            self._shortest[request.prefix.id] = (size, tokens)
        least_growth = len(request.text) / _MOST_CHARACTERS_PER_TOKEN - shortest / _FEWEST_BYTES_PER_TOKEN
        return self._counts_vary and least_growth > 0 and tokens - its_tokens < least_growth
