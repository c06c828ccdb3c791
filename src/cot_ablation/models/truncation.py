"""Noticing from `prompt_tokens` that a server cuts prompts down to its context."""

from cot_ablation.models.request import Request

# No context is this small. A lower count is a placeholder, or leaves out what the server had cached.
_SMALLEST_CONTEXT = 128
# Twice what prose takes.
_MOST_CHARACTERS_PER_TOKEN = 8
_REPLIES_AT_A_CEILING = 4
_USUAL_CONTEXT_STEP = 256


def are_too_few(tokens: int, characters: int) -> bool:
    return tokens >= _SMALLEST_CONTEXT and characters > _MOST_CHARACTERS_PER_TOKEN * tokens


class TruncationWatch:
    """No tokenizer is at hand, so this goes by counts that fail to grow with the prompt."""

    def __init__(self) -> None:
        self.context: int | None = None
        """The count at which a prompt was found to be cut."""
        self._highest = 0
        self._lengths_at_highest: list[int] = []
        self._counts_vary = False
        self._shortest: dict[str, tuple[int, int]] = {}
        """For each prefix, the bytes of its shortest question, and the tokens of that prompt."""

    def see(self, request: Request, tokens: int) -> None:
        if self.context is not None or tokens < _SMALLEST_CONTEXT:
            return
        self._counts_vary |= self._highest not in (0, tokens)
        is_cut = are_too_few(tokens, request.length) or self._meets_ceiling(request, tokens)
        if is_cut or self._fails_to_grow(request, tokens):
            self.context = tokens

    def suspects(self, tokens: int) -> bool:
        """A server that drops whole messages lands a little under its context."""
        return self.context is not None and tokens >= 0.9 * self.context

    def _meets_ceiling(self, request: Request, tokens: int) -> bool:
        """Whether prompts of quite different lengths all get the highest count."""
        if tokens < self._highest:
            return False
        if tokens > self._highest:
            self._highest, self._lengths_at_highest = tokens, []
        lengths = self._lengths_at_highest
        if len(lengths) < _REPLIES_AT_A_CEILING or request.length not in lengths:
            lengths.append(request.length)
        if len(lengths) < _REPLIES_AT_A_CEILING:
            return False
        spread = max(lengths) / min(lengths)
        if tokens % _USUAL_CONTEXT_STEP == 0:
            return spread > 1.05
        return self._counts_vary and spread > 1.15

    def _fails_to_grow(self, request: Request, tokens: int) -> bool:
        """Whether a far longer question, after the same prefix, gets no more tokens."""
        size = len(request.text.encode())
        shortest, its_tokens = self._shortest.get(request.prefix.id, (size, tokens))
        if size <= shortest:
            self._shortest[request.prefix.id] = (size, tokens)
        is_far_longer = size > max(3 * shortest, shortest + 200)
        return self._counts_vary and is_far_longer and tokens <= its_tokens
