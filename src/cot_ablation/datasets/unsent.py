"""Refusing a file in which a column that nothing reads looks like part of the question."""

import re
from collections import Counter
from contextlib import suppress

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import Record, flattened, squeezed
from cot_ablation.datasets.columns import Route, Routes, dotted, follow, normalised
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.options import options_of_cell
from cot_ablation.datasets.refusals import SilentLossError, line

_PART_OF_A_QUESTION = re.compile(
    r"""(?:
        (?:.*_)?(?:body|context|ctx|passage|paragraph|story|article|document|premise|hypothesis|background|scenario
                  |stem|narrative|dialogue|preamble|setup|table|instruction)
      | question | problem | input | text | sentence   # With a prefix, as in `seed_question`, another item is meant.
    )s?(?:_text)?_?\d?""",
    re.VERBOSE,
)
_ABOUT_THE_ANSWER = re.compile(
    r"ans|solution|rational|explan|reason|step|cot|equation|formula|note|comment|source|original|seed|respon|output"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIGIT = re.compile(r"\d")
_YES_AND_NO = ("yes", "no", "true", "false")
_FILLERS = ("empty", "none", "null", "nan", "n/a", "-")
_FEWEST_WORDS = 4


class UnsentColumns:
    """Sees each row with one set of columns beside the question that is made from it."""

    def __init__(self, first: Record, routes: Routes, dataset: Dataset) -> None:
        self.first, self.routes, self.dataset = first, routes, dataset
        self.ignored = set(map(normalised, dataset.ignore))
        unused: list[Route] = [(key,) for key in first.cells if key not in routes.used]
        # The question's neighbours inside an object.
        holder = routes.fields.get("question", ())[:-1]
        if holder and isinstance(neighbours := follow(first.cells, holder), dict):
            unused += [(*holder, key) for key in neighbours if (*holder, key) not in routes.fields.values()]
        unused = [route for route in unused if normalised(dotted(route)) not in self.ignored]
        self.by_name = [route for route in unused if _PART_OF_A_QUESTION.fullmatch(_words(route))]
        self.others = [route for route in unused if not _ABOUT_THE_ANSWER.search(_words(route))]
        self.options = self._unsent_options()
        self.rows = 0
        self.holding_the_numbers: Counter[Route] = Counter()

    def _unsent_options(self) -> list[Route]:
        if self.dataset.task == "choice":
            return []
        routes = self.routes
        found = [routes.fields["options"]] if "options" in routes.fields else list(routes.option_columns)
        unsent = (route for route in found if route not in routes.in_template.values())
        return [route for route in unsent if normalised(dotted(route)) not in self.ignored]

    def see(self, record: Record, question: str) -> None:
        self.rows += 1
        if self.options and not self._has_options(record, question):
            raise self._refusal(record, self.options, are_options=True)
        if self.by_name and (lost := [route for route in self.by_name if _is_lost(record, route, question)]):
            raise self._refusal(record, lost)
        if self.others and self.dataset.task == "arithmetic" and not _DIGIT.search(question):
            self.holding_the_numbers.update(route for route in self.others if _is_story(follow(record.cells, route)))

    def finish(self) -> None:
        """Whatever its name, a column of prose that holds the numbers which most questions lack is their story."""
        for route, count in self.holding_the_numbers.most_common(1):
            if 2 * count > self.rows:
                raise self._refusal(self.first, [route])

    def _has_options(self, record: Record, question: str) -> bool:
        cells = [follow(record.cells, route) for route in self.options]
        with suppress(StudyError):
            options = options_of_cell(cells if len(cells) > 1 else cells[0], record.place)
            implied = _YES_AND_NO if self.dataset.task == "yes_no" else ()
            return all(text in implied or text in squeezed(question) for text in map(squeezed, options.texts))
        return False

    def _refusal(self, record: Record, lost: list[Route], *, are_options: bool = False) -> SilentLossError:
        names = list(map(dotted, lost))
        listed = ", ".join(f"`{name}`" for name in names)
        ignore = [*self.dataset.ignore, *names]
        remedy = line("task", "choice") if are_options else line("template", self._template_with(lost, record))
        return SilentLossError(
            f"{record.place}: {listed} looks like {'the options' if are_options else 'part'} of the question, and "
            f"would not be sent. To send it, set in its table in datasets.toml:{remedy}"
            f"To leave it out, set:{line('ignore', ignore)}",
            loss=f"{listed} looks like part of the question and is NOT SENT",
            key="ignore",
            value=ignore,
        )

    def _template_with(self, lost: list[Route], record: Record) -> str:
        asked = self.dataset.template or f"{{{dotted(self.routes.fields['question'])}}}"
        before = [f"{{{dotted(route)}}}" for route in lost if _words(route) != "question"]
        after = [f"{{{dotted(route)}}}" for route in lost if _words(route) == "question"]
        has_lines = any("\n" in flattened(follow(record.cells, route), "cell", record.place) for route in lost)
        return ("\n\n" if has_lines else " ").join([*before, asked, *after])


def _words(route: Route) -> str:
    return normalised(_WORD_START.sub("_", str(route[-1])))


def _is_lost(record: Record, route: Route, question: str) -> bool:
    cell = follow(record.cells, route)
    if not isinstance(cell, str | list | dict):
        return False
    text = squeezed(flattened(cell, f"column {dotted(route)}", record.place))
    return text not in _FILLERS and text not in squeezed(question)


def _is_story(cell: object) -> bool:
    if not isinstance(cell, str) or not _DIGIT.search(cell):
        return False
    return sum(word.isalpha() for word in cell.split()) >= _FEWEST_WORDS
