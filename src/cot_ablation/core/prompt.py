"""A few-shot prompt, independent of how a server wants it laid out."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Layout:
    """The text that stands around a demonstration when the prompt is sent as one text."""

    before_question: str = "Q: "
    before_answer: str = "\nA: "
    after_answer: str = "\n\n"

    @classmethod
    def labelled(cls, question_label: str, answer_label: str) -> "Layout":
        return cls(f"{question_label} ", f"\n{answer_label} ")


@dataclass(frozen=True, slots=True)
class Demonstration:
    question: str
    answer: str
    layout: Layout | None = None
    """Where its author laid this one out unlike the rest."""


@dataclass(frozen=True, slots=True)
class Prompt:
    demonstrations: tuple[Demonstration, ...]
    layout: Layout = Layout()
    instruction: str = ""
    verbatim: str | None = None
    """The whole text, for a written prompt, whose spacing is the author's."""

    @property
    def text(self) -> str:
        """Everything before the question that is asked."""
        if self.verbatim is not None:
            return f"{self.verbatim}\n\n"
        parts = [self.instruction, "\n\n"] if self.instruction else []
        for shown in self.demonstrations:
            layout = shown.layout or self.layout
            parts += [layout.before_question, shown.question, layout.before_answer, shown.answer, layout.after_answer]
        return "".join(parts)

    def ask(self, question: str) -> str:
        # A trailing space would split the reply's first word from the space that its token starts with.
        return f"{self.layout.before_question}{question}{self.layout.before_answer}".rstrip(" ")
