"""Rendering the report's pages: from a study's own template where it has one, and else from the bundled one."""

from pathlib import Path

import jinja2

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, label
from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import read_text
from cot_ablation.core.paths import own_or_bundled
from cot_ablation.report import formats
from cot_ablation.report.changes import changed_passages, is_reordering
from cot_ablation.report.page_names import page_link
from cot_ablation.report.samples import SampleWriter
from cot_ablation.report.tables import parameter_sets


class Templates:
    def __init__(self, root: Path, samples: SampleWriter) -> None:
        self._root = root
        self._environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(lambda name: read_text(self._path(name))),
            finalize=formats.escape,  # Whatever a template prints is escaped, unless it is `Markdown`.
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.filters |= {
            "table": formats.markdown_table,
            "pruned": formats.pruned,
            "fenced": formats.fenced,
            "label": label,
            "markdown": formats.Markdown,
        }
        self._environment.globals |= {
            "link": page_link,
            "cot": CHAIN_OF_THOUGHT,
            "changed_passages": changed_passages,
            "is_reordering": is_reordering,
            "parameter_sets": parameter_sets,
            "flipped_examples": samples.flipped_examples,
        }

    def _path(self, name: str) -> Path:
        return own_or_bundled(self._root, f"reporting/templates/{name}")

    def mentions(self, name: str, file: str) -> bool:
        return f"({file})" in read_text(self._path(name))

    def render(self, name: str, **values: object) -> str:
        try:
            return self._environment.get_template(name).render(values).strip() + "\n"
        except jinja2.TemplateError as error:
            line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise StudyError(f"{self._path(name)}{line}: {error}") from None
