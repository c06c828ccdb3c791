"""The question as it is sent: one column or a template of several, and then its options."""

from typing import Any

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import Record, as_text, as_texts, flattened
from cot_ablation.datasets.column_advice import guessed_columns
from cot_ablation.datasets.columns import Route, Routes, dotted, follow
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.options import Options, OptionStyle, options_in, options_of_cell
from cot_ablation.datasets.template import filled


def stated_question(record: Record, routes: Routes, dataset: Dataset, style: OptionStyle) -> str:
    if dataset.template:
        texts = {name: _part(record, route, routes, style) for name, route in routes.in_template.items()}
        return filled(dataset.template, texts) if any(texts.values()) else ""
    route = routes.fields["question"]
    cell = follow(record.cells, route)
    if isinstance(cell, str):
        return as_text(cell, "question", record.place)
    if isinstance(cell, dict) and cell:
        raise _name_a_field(record, (*route, max(cell, key=lambda key: len(str(cell[key])))), dataset)
    if isinstance(cell, list) and cell and all(isinstance(turn, dict) and "content" in turn for turn in cell):
        return _of_conversation(cell, record, route, dataset)
    return "\n".join(as_texts(cell, "question", record.place))


def with_options(question: str, record: Record, routes: Routes, style: OptionStyle) -> tuple[str, Options]:
    """The options of a column are appended, unless the question lists them already."""
    if "options" in routes.fields:
        cell = follow(record.cells, routes.fields["options"])
    else:
        cell = [follow(record.cells, route) for route in routes.option_columns]
    options, listed = options_of_cell(cell, record.place), options_in(question)
    if not options.texts:
        return question, Options(listed)
    is_in_template = {routes.fields.get("options"), *routes.option_columns} & set(routes.in_template.values())
    if question and listed != options.texts and not is_in_template:
        question += style.lead + style.listed(options.texts)
    return question, options


def _part(record: Record, route: Route, routes: Routes, style: OptionStyle) -> str:
    cell = follow(record.cells, route)
    if route == routes.fields.get("options"):
        return style.listed(options_of_cell(cell, record.place).texts)
    return flattened(cell, f"column {dotted(route)}", record.place)


def _of_conversation(turns: list[dict[str, Any]], record: Record, route: Route, dataset: Dataset) -> str:
    roles = [turn.get("role") for turn in turns]
    if "assistant" in roles:  # Its turns would give the answer away.
        last_asked = max((at for at, role in enumerate(roles) if role == "user"), default=0)
        raise _name_a_field(record, (*route, last_asked, "content"), dataset)
    return "\n\n".join(as_texts([turn["content"] for turn in turns], "question", record.place))


def _name_a_field(record: Record, guess: Route, dataset: Dataset) -> StudyError:
    advice = guessed_columns(dataset, {"question": dotted(guess)})
    return StudyError(f"{record.place}: the question has several fields. Name one in datasets.toml; {advice}")
