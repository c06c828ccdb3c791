"""A few-shot prompt, independent of how a server wants it laid out."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Prompt:
    demonstrations: tuple[tuple[str, str], ...]
    """Pairs of a question and its answer."""
    labels: tuple[str, str] = ("Q:", "A:")
    instruction: str = ""
    verbatim: str | None = None
    """The whole text, for a written prompt, whose spacing is the author's."""

    @property
    def text(self) -> str:
        if self.verbatim is not None:
            return self.verbatim
        blocks = [f"{self.ask(question)} {answer}" for question, answer in self.demonstrations]
        return "\n\n".join(filter(None, [self.instruction, *blocks]))

    def ask(self, question: str) -> str:
        return f"{self.labels[0]} {question}\n{self.labels[1]}"
