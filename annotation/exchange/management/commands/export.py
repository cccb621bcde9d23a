from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.exports import EXPORT_FORMATS, Download, labels_selected, project_export
from defreview.accounts.selectors import project_named
from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand


class Command(SiteCommand):
    help = "Write a project's labelled sentences, its gold or its glossary, and say what the format loses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--format", choices=EXPORT_FORMATS, default="jsonl")
        parser.add_argument("--out", metavar="PATH", type=Path, help="default: standard output")
        labels = parser.add_mutually_exclusive_group()
        labels.add_argument("--answers-of", metavar="NAME", default="", help="in place of the curated labels")
        labels.add_argument(
            "--suggestions",
            action="store_true",
            help="in place of the curated labels; in a glossary, beside them",
        )

    def run(self, **options: Any) -> None:
        project = project_named(options["project"])
        selection = labels_selected(
            project, answers_of=options["answers_of"], suggestions=options["suggestions"]
        )
        download = project_export(project, options["format"], selection, notify=self.remark)
        if out := options["out"]:
            with (out / download.name if out.is_dir() else out).open("wb") as file:
                file.writelines(download.parts)
        else:
            self._print(download)

    def _print(self, download: Download) -> None:
        if not download.name.endswith(".zip"):
            for part in download.parts:
                self.stdout.write(part.decode(), ending="")
        elif self.stdout.isatty() or not hasattr(self.stdout, "buffer"):
            raise Refusal(f"This format is a zip file. Add --out {download.name}")
        else:
            self.stdout.buffer.writelines(download.parts)
