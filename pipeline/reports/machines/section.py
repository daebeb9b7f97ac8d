"""The report's section on machines."""

from pipeline.evaluation.machine_scores import SourceReport
from pipeline.reports.machines.table import EXPLANATION, HEADINGS, machine_rows
from pipeline.reports.page import PageTable, Section


def machine_sections(reports: list[SourceReport]) -> list[Section]:
    return [Section("Machines", [EXPLANATION, PageTable(HEADINGS, machine_rows(reports))])] if reports else []
