from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.exports import EXPORT_FORMATS
from defreview.accounts.selectors import project_named
from defreview.jobs.commands import SiteCommand


class Command(SiteCommand):
    help = "Write a project's sentences with their curated labels and gold, or its gold alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--format", choices=list(EXPORT_FORMATS), default="jsonl")
        parser.add_argument("--out", metavar="PATH", type=Path, help="default: standard output")

    def run(self, **options: Any) -> None:
        parts = EXPORT_FORMATS[options["format"]].write(project_named(options["project"]))
        if options["out"]:
            with options["out"].open("w", encoding="utf-8", newline="") as file:
                file.writelines(parts)
        else:
            for part in parts:
                self.stdout.write(part, ending="")
