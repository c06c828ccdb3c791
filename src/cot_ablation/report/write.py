"""Putting the report's folder together."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import jinja2
import msgspec

from cot_ablation.errors import StudyError
from cot_ablation.files import read_text, replacing, write_file
from cot_ablation.layout import path_segment, starter_study
from cot_ablation.report import analyses, data, formats
from cot_ablation.report.blocks import Block, group
from cot_ablation.report.claims import Finding, dependence, judge, read_claims
from cot_ablation.report.figures import draw_figures
from cot_ablation.report.formats import Markdown, Row
from cot_ablation.report.scores import score_tables
from cot_ablation.results import Cell, Missing
from cot_ablation.settings import label

_OWN_FILES = ("differences.svg", "depth.svg", "models.svg", "pages/*.prompts.md", "pages/*.flips.md")


@dataclass(frozen=True)
class Report:
    terminal: str
    summary: str
    """The findings and Table 2, in markdown."""


def write_report(results: list[Cell | Missing], reporting: Path, folder: Path) -> Report:
    """`results` has an entry for every triple of the study, in the order in which to show them."""
    cells = [result for result in results if isinstance(result, Cell)]
    missing = [result for result in results if isinstance(result, Missing)]
    every_block = group(results)
    blocks = [block for block in every_block if block.cells]
    claims = read_claims(_editable(reporting, "claims.toml"))
    findings = {id(block): [judge(claim, block) for claim in claims] for block in blocks}
    tables, figures = score_tables(every_block), draw_figures(blocks)

    def finding_rows(block: Block) -> list[Row]:
        return [_finding_row(finding) for finding in findings[id(block)] if finding.verdict != "not run"]

    block_tables: dict[str, Callable[[Block], list[Row]]] = {
        "findings": finding_rows,
        "comparisons": analyses.comparison_rows,
        "depth": analyses.depth_rows,
        "flips": analyses.flip_rows,
        "rationales": analyses.rationale_rows,
        "health": analyses.health_rows,
    }
    sections = [{"block": block} | {name: rows(block) for name, rows in block_tables.items()} for block in blocks]
    render = _renderer(reporting)
    failures = [entry for entry in missing if entry.status == "failed"]
    verdicts = _verdict_grid([(block, findings[id(block)]) for block in blocks])
    effects = [_keys(block) | dependence(block) for block in blocks if block.comparisons]
    summary = render(
        "summary.md.j2", sections=sections, dependence=effects, verdicts=verdicts, tables=tables, failures=failures
    )
    files: dict[str, str | bytes] = {
        "report.md": render("report.md.j2", summary=Markdown(summary.strip()), sections=sections, figures=figures),
        "results.json": data.results_json(blocks, missing, [(b, found) for b in blocks for found in findings[id(b)]]),
        "tables/table2.tex": "\n".join(table.for_latex() for table in tables),
        "tables/table2.csv": formats.csv_table(
            [{"Model": table.model, "Scoring": table.caption} | row for table in tables for row in table.table_2]
        ),
        **figures,
    }
    for name, rows in block_tables.items():
        files[f"tables/{name}.csv"] = formats.csv_table([_keys(block) | row for block in blocks for row in rows(block)])
    for block in blocks:
        files |= {_page(block, kind): render(f"{kind}.md.j2", block=block) for kind in ("prompts", "flips")}
    _replace_contents(folder, files, cells)
    return Report("\n".join(table.for_terminal() for table in tables), summary)


def _replace_contents(folder: Path, files: dict[str, str | bytes], cells: list[Cell]) -> None:
    for stale in (path for pattern in _OWN_FILES for path in folder.glob(pattern)):
        stale.unlink(missing_ok=True)
    for name, content in files.items():
        write_file(folder / name, content)
    with replacing(folder / "samples.jsonl") as file:
        for cell in cells:
            file.write(msgspec.json.Encoder().encode_lines(data.sample_lines(cell)))


def _editable(reporting: Path, name: str) -> Path:
    """The study's own copy, or the bundled one if it has none."""
    return reporting / name if (reporting / name).exists() else starter_study() / "reporting" / name


def _renderer(reporting: Path) -> Callable[..., str]:
    loader = jinja2.FunctionLoader(lambda name: read_text(_editable(reporting, f"templates/{name}")))
    # Whatever a template prints is escaped, unless it is `Markdown`.
    templates = jinja2.Environment(
        loader=loader, finalize=formats.escape, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {
        "table": formats.markdown_table,
        "fenced": formats.fenced,
        "label": label,
        "markdown": Markdown,
    }
    templates.globals |= {
        "link": lambda block, kind: Markdown(quote(_page(block, kind))),
        "parameter_sets": analyses.parameter_sets,
        "flipped_examples": analyses.flipped_examples,
    }

    def render(name: str, **values: object) -> str:
        try:
            return templates.get_template(name).render(values).strip() + "\n"
        except jinja2.TemplateError as error:
            line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise StudyError(f"{reporting / 'templates' / name}{line}: {error}") from None

    return render


def _page(block: Block, kind: str) -> str:
    return f"pages/{path_segment(block.model)},{path_segment(block.dataset)}.{kind}.md"


def _keys(block: Block) -> Row:
    return {"Model": block.model, "Dataset": block.dataset, "Scoring": block.any_cell.scoring}


def _finding_row(finding: Finding) -> Row:
    return {"Claim": finding.claim.text, "Verdict": finding.verdict, "Evidence": finding.evidence, "Note": finding.note}


def _verdict_grid(judged: list[tuple[Block, list[Finding]]]) -> list[Row]:
    """A row for each model and dataset, and a column for each claim that any of them could test."""
    tested = {finding.claim for _, findings in judged for finding in findings if finding.verdict != "not run"}
    marks = {"supported": "✅\xa0", "contradicted": "❌\xa0"}
    return [
        _keys(block) | {f.claim.title: marks.get(f.verdict, "") + f.verdict for f in findings if f.claim in tested}
        for block, findings in judged
        if tested
    ]
