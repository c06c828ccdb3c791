"""A few-shot prompt, independent of how a server wants it laid out."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Layout:
    """The text that stands around a demonstration when the prompt is sent as one text."""

    before_question: str = "Q: "
    before_answer: str = "\nA: "
    after_answer: str = "\n\n"
    is_instruction: bool = False
    """Whether the text around the question says more than labels do, and so is sent in chat turns too."""
    is_label_optional: bool = False
    """Whether a question may bring its own label, after its context."""
    context_label: str = ""
    """What opens that context in every demonstration, such as `Context: `."""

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
    system: str = ""
    """The system message of a prompt that was stored as chat messages."""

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

    def without_demonstrations(self) -> "Prompt":
        return replace(self, demonstrations=(), verbatim=None)

    def ask(self, question: str) -> str:
        label = self._context_label_for(question) if self._has_own_label(question) else self.layout.before_question
        # A trailing space would split the reply's first word from the space that its token starts with.
        return f"{label}{question}{self.layout.before_answer}".rstrip(" ")

    def ask_in_turn(self, question: str) -> str:
        if self.layout.is_instruction:
            return self.ask(question).strip()
        return self._context_label_for(question) + question if self._has_own_label(question) else question

    def _has_own_label(self, question: str) -> bool:
        return self.layout.is_label_optional and self.layout.before_question in question

    def _context_label_for(self, question: str) -> str:
        labels = (self.layout.context_label.rstrip(), self.layout.before_question)
        return "" if question.startswith(labels) else self.layout.context_label
