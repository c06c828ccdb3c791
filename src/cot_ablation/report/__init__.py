"""The report: tables, figures and pages, from results alone."""

from cot_ablation.report.write import Report, write_report

__all__ = ["Report", "write_report"]
