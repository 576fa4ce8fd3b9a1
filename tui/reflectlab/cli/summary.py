"""A report or a comparison, as text for a terminal."""

from reflectlab.cli.output import print_json, print_text
from reflectlab.runs.report.content import GROUPS_ON_SCREEN, report_page
from reflectlab.runs.report.layout import Layout
from reflectlab.runs.report.page import Page
from reflectlab.runs.report.report import Report

_WIDTH = 80


def print_report(report: Report, as_json: bool, lead: str = "") -> None:
    if as_json:
        print_json(report.as_json())
    else:
        print_text(lead + summary(report))


def summary(report: Report) -> str:
    return plain_text(report_page(report, GROUPS_ON_SCREEN))


def plain_text(page: Page) -> str:
    lines = Layout(_WIDTH).page(page)
    return "\n".join("".join(text for text, _ in line).rstrip() for line in lines)
