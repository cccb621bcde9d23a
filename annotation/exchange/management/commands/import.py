from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from annotation.exchange.batches import Importer, batch_name
from annotation.exchange.files import folders_of
from annotation.exchange.models import Batch
from annotation.exchange.options import add_reading_options, choices_of
from annotation.exchange.plans import Plan
from annotation.exchange.readings import Notebook, Reading, files_read
from annotation.exchange.services import project_for_import
from defreview.accounts.selectors import project_find
from defreview.accounts.services import contributor_named
from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand
from defreview.wording import printable


def label_mapping(text: str) -> tuple[str, str]:
    old, _, new = text.rpartition("=")
    if not old or new.lower() not in ("term", "definition", "ignore"):
        raise ArgumentTypeError(f"{text!r} is not OLD=term, OLD=definition or OLD=ignore")
    return printable(old), new.lower()


class Command(SiteCommand):
    help = "Add files to a project, which is made if it is new. Parsing and pre-labelling are left queued."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "paths", metavar="PATH", nargs="+", type=Path, help="a file, a folder or an archive"
        )
        add_reading_options(parser)
        parser.add_argument(
            "--map",
            metavar="OLD=NEW",
            type=label_mapping,
            action="append",
            default=[],
            help="read the label OLD (or *) as term or definition, or ignore it",
        )
        parser.add_argument(
            "--as",
            dest="author",
            metavar="NAME",
            default="",
            help="the labels are NAME's answers, not curated",
        )

    def run(self, **options: Any) -> None:
        if options["author"]:
            contributor_named(options["author"])
        plan = Plan(choices_of(options, dict(options["map"])), answers_of=options["author"])
        notebook = Notebook()
        folders = folders_of(options["paths"], notebook.add)
        importer = self.begin(plan, options) if project_find(options["project"]) else None
        # A project is made only for a file that can be read, so bad ones may have to wait for their report.
        waiting: list[Reading] = []
        errors, files = [], 0
        try:
            for reading, progress in files_read(folders, plan, notebook.add, self.progress):
                files += 1
                waiting.append(reading)
                if importer is None and reading.error:
                    continue
                importer = importer or self.begin(plan, options)
                while waiting:
                    report = importer.store(waiting.pop(0), progress)
                    if report.error:
                        errors.append(report.error)
                        continue
                    for note in report.notes:
                        self.remark(note)
                    self.say(f"{report.name}: {report}")
        finally:
            if importer:
                importer.finish(notebook)
        for skipped in notebook.notes(options["project"]):
            self.remark(skipped)
        if errors := errors + [str(reading.error) for reading in waiting]:
            tally = f"\n{files - len(errors):,} of {files:,} files were imported." if files > 1 else ""
            raise Refusal("\n".join(errors) + tally)

    def begin(self, plan: Plan, options: dict[str, Any]) -> Importer:
        batch = Batch.objects.create(
            project=project_for_import(options["project"]),
            name=batch_name([path.name or str(path) for path in options["paths"]]),
            state=Batch.State.IMPORTING,
            plan=plan.to_json(),
        )
        return Importer(batch)
