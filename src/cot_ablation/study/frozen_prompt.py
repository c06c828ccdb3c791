"""The file that keeps one draw of one setting's prompt, as it was first sent."""

from pathlib import Path

import msgspec

from cot_ablation.core.files import fingerprint, read_toml, write_file
from cot_ablation.core.prompt import Demonstration, Layout, Prompt

VERSION = 1
_HEADING = """\
# This prompt is what is sent and replayed. You may edit an `answer`: it is then checked, and reported as edited.
# To make it anew from the exemplars, run `cot-ablation regenerate`.
"""


class MadeFrom(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the prompt was made from, so that a change there is noticed."""

    file: str | None = None
    """A digest of the exemplar file's text. None for bundled exemplars, which a new release may reword."""
    frame: str = ""
    """A digest of the instruction and the labels."""
    exemplars: tuple[str, ...] = ()
    options: str = ""
    """A digest of the dataset's keys that shape this setting."""


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    question: str
    answer: str
    digest: str = ""
    """Of the question and answer as they were generated."""
    layout: Layout | None = None

    @property
    def is_edited(self) -> bool:
        return self.digest != fingerprint([self.question, self.answer])


class FrozenPrompt(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    system: str = ""
    instruction: str = ""
    notes: tuple[str, ...] = ()
    digest: str = ""
    """Of the whole prompt as it was generated."""
    in_rounds: bool = False
    """Whether it is one of the draws that the rounds share out. A lone draw that was recorded stays alone."""
    layout: Layout
    source: MadeFrom
    exemplar: tuple[Entry, ...] = ()

    @classmethod
    def of(cls, prompt: Prompt, source: MadeFrom, notes: tuple[str, ...] = ()) -> "FrozenPrompt":
        entries = tuple(
            Entry(shown.question, shown.answer, fingerprint([shown.question, shown.answer]), shown.layout)
            for shown in prompt.demonstrations
        )
        return cls(
            system=prompt.system,
            instruction=prompt.instruction,
            notes=notes,
            digest=fingerprint(prompt.system + prompt.text),
            layout=prompt.layout,
            source=source,
            exemplar=entries,
        )

    @property
    def prompt(self) -> Prompt:
        shown = tuple(Demonstration(entry.question, entry.answer, entry.layout) for entry in self.exemplar)
        return Prompt(shown, self.layout, self.instruction, system=self.system)

    @property
    def is_edited(self) -> bool:
        return self.digest != fingerprint(self.system + self.prompt.text)


def read_frozen_prompt(path: Path) -> FrozenPrompt:
    return read_toml(path, FrozenPrompt, VERSION)


def write_frozen_prompt(path: Path, frozen: FrozenPrompt) -> None:
    import tomli_w

    document = {"version": VERSION} | msgspec.to_builtins(frozen)
    write_file(path, _HEADING + tomli_w.dumps(document, multiline_strings=True), durable=True)
