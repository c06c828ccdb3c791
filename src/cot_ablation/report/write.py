"""Putting the report's folder together."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cot_ablation.analysis.conclusions import Assessment, Conclusions
from cot_ablation.core.files import write_file
from cot_ablation.report.figures import draw_figures
from cot_ablation.report.first_screen import action_rows, advice_lines, spend_rows
from cot_ablation.report.folder import claiming
from cot_ablation.report.formats import Markdown, Row, csv_table
from cot_ablation.report.page_names import OVERVIEW, page_path
from cot_ablation.report.results_file import results_json
from cot_ablation.report.samples import SampleWriter, TextSource
from cot_ablation.report.scores import ScoreTable, score_tables
from cot_ablation.report.tables import dependence_row, experiment_tables, identity, verdict_grid
from cot_ablation.report.templates import Templates

_CSV_TABLES = ("findings", "comparisons", "depth", "flips", "rationales", "health")

Section = dict[str, Any]
"""What the templates know of one model on one dataset."""


@dataclass(frozen=True)
class Report:
    terminal: str
    summary: str
    """The advice and Table 2, in markdown."""


def write_report(conclusions: Conclusions, texts_of: TextSource, root: Path, folder: Path) -> Report:
    tables, assessments = score_tables(conclusions.attempted), conclusions.assessments
    samples = SampleWriter(conclusions.scored)
    templates = Templates(root, samples)
    figures = draw_figures(assessments, with_all_depths=templates.mentions("report.md.j2", "depth.svg"))
    sections = [_section(assessment) for assessment in assessments]
    values = {
        "sections": sections,
        "actions": action_rows(assessments),
        "dependence": [dependence_row(each) for each in assessments if each.effects],
        "verdicts": verdict_grid(assessments),
        "tables": tables,
        "failures": [entry for entry in conclusions.missing if entry.status == "failed"],
        "notes": conclusions.notes,
        "gate": conclusions.gate.lines,
        "figures": figures,
    }
    pages = _pages(sections)
    files: dict[str, str | bytes] = {"results.json": results_json(conclusions)}
    files |= figures | _table_files(tables, sections)
    with claiming(folder, ["samples.jsonl", "report.md", *files, *pages]):
        samples.write(folder / "samples.jsonl", texts_of)
        summary = templates.render("summary.md.j2", **values, linked=False)
        files["report.md"] = templates.render("report.md.j2", **values, linked=True, summary=Markdown(summary.strip()))
        for name, (kind, section) in pages.items():
            files[name] = templates.render(f"{kind}.md.j2", **values, **section)
        for name, content in files.items():
            write_file(folder / name, content)
    return Report(_for_terminal(conclusions, tables), summary)


def _section(assessment: Assessment) -> Section:
    shown = {"experiment": assessment.experiment, "advice": assessment.advice, "spend": spend_rows(assessment)}
    return shown | experiment_tables(assessment)


def _pages(sections: list[Section]) -> dict[str, tuple[str, Section]]:
    """For each file, its kind of template and what it is about."""
    pages: dict[str, tuple[str, Section]] = {OVERVIEW: ("overview", {})} if len(sections) > 1 else {}
    for section in sections:
        for kind in ("details", "prompts", "flips"):
            pages[page_path(section["experiment"], kind)] = (kind, section)
    return pages


def _for_terminal(conclusions: Conclusions, tables: list[ScoreTable]) -> str:
    advice = [line for assessment in conclusions.assessments for line in advice_lines(assessment)]
    notes = [f"note: {note}" for note in conclusions.notes]
    return "\n".join([*(table.for_terminal() for table in tables), *advice, *notes])


def _table_files(tables: list[ScoreTable], sections: list[Section]) -> dict[str, str]:
    rows: dict[str, list[Row]] = {
        "table2": [{"Model": table.model, "Scoring": table.caption} | row for table in tables for row in table.table_2]
    }
    for name in _CSV_TABLES:
        rows[name] = [identity(section["experiment"]) | row for section in sections for row in section[name]]
    files = {f"tables/{name}.csv": csv_table(content) for name, content in rows.items()}
    return files | {"tables/table2.tex": "\n".join(table.for_latex() for table in tables)}
