from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.files import file_bytes, files_under
from annotation.exchange.services import file_read
from annotation.formats.jsonl import write_record
from annotation.formats.reading import FORMATS
from defreview.accounts.selectors import project_named
from defreview.jobs.commands import SiteCommand
from extraction.learning.extracting import extractor_for
from extraction.learning.methods import method_of
from extraction.learning.parsing import syntax_obtain, syntax_of


class Command(SiteCommand):
    help = (
        "Print each sentence of the files as a JSON line, with its terms and identifiers. Nothing is stored."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a file or a folder")
        parser.add_argument("--project", metavar="PROJECT", help="use its live models; default: the rules")
        parser.add_argument(
            "--model", metavar="NAME", action="append", default=[], help="one for terms, one for identifiers"
        )
        parser.add_argument("--format", choices=list(FORMATS), help="default: detect it")

    def run(self, **options: Any) -> None:
        project = project_named(options["project"]) if options["project"] else None
        for name in options["model"]:
            method_of(name)
        # Every file is read first, so that a bad one ends the command before any output.
        readings = [
            file_read(
                file_bytes(path),
                str(path),
                format=options["format"],
                label_map={"*": "ignore"},
                progress=self.progress,
            )
            for path in files_under(options["paths"])
        ]
        syntax = (
            syntax_of(project, self.progress, pin=False) if project else syntax_obtain(None, self.progress)
        )
        with extractor_for(project, options["model"], syntax) as extractor:
            self.remark(
                f"Terms: {extractor.labeller_title}. Identifiers: {extractor.linker_title}. "
                f"Parser: {syntax.key}."
            )
            for reading in readings:
                for note in reading.notes:
                    self.remark(note)
                for record in reading.records:
                    self.say("".join(write_record(extractor.extract(record.document, self.progress))))
