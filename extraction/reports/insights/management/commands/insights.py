from argparse import ArgumentParser
from typing import Any

from defreview.accounts.selectors import project_named
from defreview.exhibits import Exhibit
from defreview.jobs.commands import SiteCommand
from extraction.reports.insights.catalogue import exhibits_of
from extraction.reports.insights.models import Source
from extraction.reports.insights.selectors import insights_basis, insights_of
from extraction.reports.insights.services import insights_count
from extraction.reports.insights.showing import Report


def _text(exhibit: Exhibit) -> str:
    lines = [exhibit.columns, *exhibit.shown_rows] if exhibit.rows else []
    widths = [max(len(cell.text) for cell in column) for column in zip(*lines, strict=True)]
    rows = (
        "  ".join(
            cell.text.rjust(width) if cell.is_number else cell.text.ljust(width)
            for cell, width in zip(line, widths, strict=True)
        )
        for line in lines
    )
    return "\n".join(["", exhibit.title, *rows, exhibit.note])


class Command(SiteCommand):
    help = "Count a project's insights, if they are out of date, and print them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--suggestions", action="store_true", help="of suggestions, not curated labels")

    def run(self, **options: Any) -> None:
        project = project_named(options["project"])
        source = Source.SUGGESTED if options["suggestions"] else Source.CURATED
        if not project.insights.filter(source=source, basis=insights_basis(project)).exists():
            insights_count(project=project, progress=self.progress)
        report = Report(project, source.value, insights_of(project)[source][1])
        self.say("\n".join([report.summary, *map(_text, exhibits_of(report))]))
