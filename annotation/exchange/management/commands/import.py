from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from annotation.exchange.files import file_bytes, files_under
from annotation.exchange.services import file_read, project_for_import, reading_store, source_store
from annotation.formats.problems import InputError
from annotation.formats.reading import FORMATS
from defreview.accounts.services import contributor_named
from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand


def label_mapping(text: str) -> tuple[str, str]:
    old, _, new = text.rpartition("=")
    if not old or new.lower() not in ("term", "definition", "ignore"):
        raise ArgumentTypeError(f"{text!r} is not OLD=term, OLD=definition or OLD=ignore")
    return old, new.lower()


class Command(SiteCommand):
    help = "Add files to a project, which is made if it is new. Parsing and pre-labelling are left queued."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a file or a folder")
        parser.add_argument("--format", choices=list(FORMATS), help="default: detect it")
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
        paths = list(files_under(options["paths"]))
        errors = []
        for path in paths:
            try:
                self.import_file(path, options)
            except InputError as error:
                errors.append(str(error))
        if errors:
            tally = (
                f"\n{len(paths) - len(errors)} of {len(paths)} files were imported." if len(paths) > 1 else ""
            )
            raise Refusal("\n".join(errors) + tally)

    def import_file(self, path: Path, options: dict[str, Any]) -> None:
        data = file_bytes(path)
        reading = file_read(
            data, str(path), format=options["format"], label_map=dict(options["map"]), progress=self.progress
        )
        project = project_for_import(options["project"])
        source = source_store(project=project, name=path.name, data=data)
        report = reading_store(
            project=project,
            reading=reading,
            source=source,
            answers_of=options["author"],
            progress=self.progress,
        )
        for note in report.notes:
            self.remark(note)
        self.say(f"{reading.name}: {report}")
