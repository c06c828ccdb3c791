"""Putting the report's folder together."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cot_ablation.analysis.conclusions import Conclusions
from cot_ablation.core.files import write_file
from cot_ablation.report.figures import draw_figures
from cot_ablation.report.folder import claiming
from cot_ablation.report.formats import Markdown, Row, csv_table
from cot_ablation.report.results_file import results_json
from cot_ablation.report.samples import SampleWriter, TextSource
from cot_ablation.report.scores import ScoreTable, score_tables
from cot_ablation.report.tables import dependence_row, experiment_tables, identity, verdict_grid
from cot_ablation.report.templates import Templates, page_path

_CSV_TABLES = ("findings", "comparisons", "depth", "flips", "rationales", "health")


@dataclass(frozen=True)
class Report:
    terminal: str
    summary: str
    """The findings and Table 2, in markdown."""


def write_report(conclusions: Conclusions, texts_of: TextSource, root: Path, folder: Path) -> Report:
    tables, assessments = score_tables(conclusions.attempted), conclusions.assessments
    figures = draw_figures(conclusions.scored)
    sections = [{"experiment": each.experiment} | experiment_tables(each) for each in assessments]
    pages = {page_path(each, kind): (each, kind) for each in conclusions.scored for kind in ("prompts", "flips")}
    files: dict[str, str | bytes] = {"results.json": results_json(conclusions)}
    files |= figures | _table_files(tables, sections)
    with claiming(folder, ["samples.jsonl", "report.md", *files, *pages]):
        samples = SampleWriter(conclusions.scored)
        samples.write(folder / "samples.jsonl", texts_of)
        templates = Templates(root, samples)
        summary = templates.render(
            "summary.md.j2",
            sections=sections,
            dependence=[dependence_row(each) for each in assessments if each.experiment.comparisons],
            verdicts=verdict_grid(assessments),
            tables=tables,
            failures=[entry for entry in conclusions.missing if entry.status == "failed"],
            notes=conclusions.notes,
        )
        opening = Markdown(summary.strip())
        files["report.md"] = templates.render("report.md.j2", summary=opening, sections=sections, figures=figures)
        for name, (experiment, kind) in pages.items():
            files[name] = templates.render(f"{kind}.md.j2", experiment=experiment)
        for name, content in files.items():
            write_file(folder / name, content)
    terminal = [*(table.for_terminal() for table in tables), *(f"note: {note}" for note in conclusions.notes)]
    return Report("\n".join(terminal), summary)


def _table_files(tables: list[ScoreTable], sections: list[dict[str, Any]]) -> dict[str, str]:
    rows: dict[str, list[Row]] = {
        "table2": [{"Model": table.model, "Scoring": table.caption} | row for table in tables for row in table.table_2]
    }
    for name in _CSV_TABLES:
        rows[name] = [identity(section["experiment"]) | row for section in sections for row in section[name]]
    files = {f"tables/{name}.csv": csv_table(content) for name, content in rows.items()}
    return files | {"tables/table2.tex": "\n".join(table.for_latex() for table in tables)}
