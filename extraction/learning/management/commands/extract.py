from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.files import folders_of
from annotation.exchange.options import add_reading_options, choices_of
from annotation.exchange.plans import Plan
from annotation.exchange.readings import read_whole
from annotation.formats.jsonl import write_record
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
        parser.add_argument(
            "paths", metavar="PATH", nargs="+", type=Path, help="a file, a folder or an archive"
        )
        parser.add_argument("--project", metavar="PROJECT", help="use its live models; default: the rules")
        parser.add_argument(
            "--model", metavar="NAME", action="append", default=[], help="one for terms, one for identifiers"
        )
        add_reading_options(parser)

    def run(self, **options: Any) -> None:
        project = project_named(options["project"]) if options["project"] else None
        for name in options["model"]:
            method_of(name)
        # Every file is read first, so that a bad one ends the command before any output.
        plan = Plan(choices_of(options, {"*": "ignore"}))
        reading = read_whole(folders_of(options["paths"], self.remark), plan, "", self.progress)
        syntax = (
            syntax_of(project, self.progress, pin=False) if project else syntax_obtain(None, self.progress)
        )
        with extractor_for(project, options["model"], syntax) as extractor:
            self.remark(
                f"Terms: {extractor.labeller_title}. Identifiers: {extractor.linker_title}. "
                f"Parser: {syntax.key}."
            )
            for note in reading.notes:
                self.remark(note)
            for record in reading.records:
                self.say("".join(write_record(extractor.extract(record.document, self.progress))))
