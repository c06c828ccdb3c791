"""Reading a few-shot prompt in the form in which people store it. No file is ever executed."""

import re
from dataclasses import replace
from pathlib import Path

from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet
from cot_ablation.ablation.sources.labelled_text import from_text
from cot_ablation.ablation.sources.records import from_json
from cot_ablation.ablation.sources.task_yaml import from_task_yaml
from cot_ablation.ablation.sources.toml_file import from_toml
from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import read_text
from cot_ablation.core.prompt import Demonstration, Layout, Prompt

_READERS = {
    ".toml": from_toml,
    ".json": from_json,
    ".jsonl": from_json,
    ".yaml": from_task_yaml,
    ".yml": from_task_yaml,
}
_OPENS_AS_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_MARKED = re.compile(r"\[([^\[\]\n]+)\]\(([a-z_ ]{2,})\)")
_PROGRAM_LINE = re.compile(
    r"^[ \t]*(?:```(?:python|py|sql|js)\b|def \w+\(.*\):|import \w+$|print\(|return \w+$)", re.MULTILINE
)
_TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]+$", re.MULTILINE)


def read_exemplars(path: Path, default_labels: tuple[str, str] = ("Q:", "A:")) -> ExemplarSet:
    text = _without_invisible_space(read_text(path))
    reader = _READERS.get(path.suffix.lower(), from_json if _OPENS_AS_JSON.match(text) else None)
    found = reader(text, path, Layout.labelled(*default_labels)) if reader else from_text(text, path)
    programs = [exemplar for exemplar in found.exemplars if _PROGRAM_LINE.search(exemplar.rationale)]
    if 2 * len(programs) > len(found.exemplars):
        raise StudyError(
            f"{programs[0].place}: this rationale is a program. cot-ablation ablates reasoning in words, and "
            "never runs what a model writes, so it cannot study a program-aided prompt."
        )
    return replace(found, exemplars=tuple(map(_without_markup, found.exemplars)))


def read_written_prompt(path: Path) -> Prompt:
    """A whole prompt that is sent as it stands. It is not frozen, so how it is laid out here must not change."""
    text = read_text(path).strip()
    lines = (line.strip() for line in text.replace("\xa0", " ").split("\n"))
    found = from_text("\n".join(lines), path, drop_notes=False)
    shown = tuple(Demonstration(exemplar.question, exemplar.rationale) for exemplar in found.exemplars)
    first = found.exemplars[0].layout or found.frame.layout
    question_label, answer_label = first.before_question.strip(), first.before_answer.strip()
    layout = Layout.labelled(question_label, answer_label) if answer_label else found.frame.layout
    ends_on_answer = text.split()[-1] == shown[-1].answer.split()[-1]
    return Prompt(shown, layout, found.frame.instruction, verbatim=text if ends_on_answer else None)


def _without_invisible_space(text: str) -> str:
    return _TRAILING_SPACE.sub("", text.replace("\xa0", " "))


def _without_markup(exemplar: Exemplar) -> Exemplar:
    types: dict[str, str] = {}

    def unmark(text: str) -> str:
        types.update(_MARKED.findall(text))
        return _MARKED.sub(r"\1", text)

    return replace(
        exemplar,
        question=unmark(exemplar.question),
        rationale=unmark(exemplar.rationale),
        written={setting: unmark(text) for setting, text in exemplar.written.items()},
        distractors=tuple(map(unmark, exemplar.distractors)),
        entity_types=types,
    )
