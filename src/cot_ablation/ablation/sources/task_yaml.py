"""The few-shot samples of an lm-eval task. Its Jinja is filled in by name, and its functions are never loaded."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from cot_ablation.ablation.exemplar import ExemplarSet
from cot_ablation.ablation.sources.labelled_text import with_usual_layout
from cot_ablation.ablation.sources.labels import ANSWER, labels_in
from cot_ablation.ablation.sources.records import Record, answer_of, labelled_exemplar, question_of, text_of
from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import read_text
from cot_ablation.core.prompt import Layout, Prompt

_FIELD = re.compile(r"\{\{\s*(\w+)(?:\[(\d+)\])?(?:\.strip\(\)|\s*\|\s*trim)?\s*\}\}")
_OTHERWISE = re.compile(r"\{%-?\s*else\s*-?%\}(.*?)\{%-?\s*endif", re.DOTALL)
_LONGEST_LABEL = 3


def from_task_yaml(text: str, path: Path, default: Layout) -> ExemplarSet:
    task = _load(text, path)
    included = path.parent / str(task.get("include"))
    if included.is_file():
        task = _load(read_text(included), included) | task
    config = task.get("fewshot_config")
    samples = config.get("samples") if isinstance(config, dict) else None
    if not isinstance(config, dict) or not isinstance(samples, list) or not all(isinstance(s, dict) for s in samples):
        raise StudyError(
            f"{path}: expected demonstrations written out under `fewshot_config.samples`. "
            "Those that a `!function` or a dataset supplies must be copied into a text file."
        )
    if not samples:
        raise StudyError(f"{path}: `fewshot_config.samples` is empty")
    task |= config
    template = _template(task.get("doc_to_text"), samples)
    layout, cue = _layout(template, task) if template else (default, "")
    count = task.get("num_fewshot")
    exemplars = []
    for number, sample in enumerate(samples[:count] if isinstance(count, int) and count > 0 else samples, 1):
        question, answer = _filled(template, sample) if template else question_of(sample), answer_of(sample)
        if not answer.startswith(cue.rstrip(". \n")):
            answer = cue + answer
        exemplar = labelled_exemplar(question, answer, f"{path}, sample {number}", layout)
        exemplars.append(replace(exemplar, question=question, layout=layout) if template else exemplar)
    return with_usual_layout(exemplars, Prompt((), layout, text_of(task.get("description"))))


def _load(text: str, path: Path) -> dict[str, Any]:
    import yaml

    # This loader builds only strings, lists and dicts: `!function` stays text, and `Yes` is no boolean.
    try:
        task = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise StudyError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(task, dict):
        raise StudyError(f"{path}: expected an lm-eval task, with `fewshot_config.samples`")
    if str(task.get("num_fewshot")).isdecimal():
        task["num_fewshot"] = int(task["num_fewshot"])
    return task


def _template(doc_to_text: object, samples: list[Record]) -> str | None:
    """None where it takes more than filling in the samples' fields. Samples take the `else` of a condition."""
    if not isinstance(doc_to_text, str):
        return None
    otherwise = _OTHERWISE.search(doc_to_text)
    template = otherwise[1] if otherwise else doc_to_text
    names = {field[1] for field in _FIELD.finditer(template)}
    is_plain = "{{" not in _FIELD.sub("", template) and "{%" not in template
    return template if names and is_plain and all(names <= sample.keys() for sample in samples) else None


def _layout(template: str, task: Record) -> tuple[Layout, str]:
    """Also any cue after the answer's label. It moves into the answers, so that `standard` can go without."""
    fields = list(_FIELD.finditer(template))
    before, after = template[: fields[0].start()], template[fields[-1].end() :]
    label = next((label for label in labels_in(after) if label.role == ANSWER), None)
    cue = after[label.end :] if label else ""
    if cue:
        after, cue = after.removesuffix(cue), cue if cue[-1].isspace() else f"{cue} "
    elif not after[-1:].isspace():
        after += str(task.get("target_delimiter", " "))
    is_instruction = max(len(before.split()), len(after.split())) > _LONGEST_LABEL
    return Layout(before, after, str(task.get("fewshot_delimiter", "\n\n")), is_instruction), cue


def _filled(template: str, sample: Record) -> str:
    def value(field: re.Match[str]) -> str:
        content = sample[field[1]]
        if field[2] and isinstance(content, list):
            return text_of(content[int(field[2]) : int(field[2]) + 1])
        return text_of(content)

    fields = list(_FIELD.finditer(template))
    return _FIELD.sub(value, template[fields[0].start() : fields[-1].end()])
