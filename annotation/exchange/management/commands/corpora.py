from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.catalogue import CORPORA
from annotation.exchange.public import (
    corpus_import,
    corpus_project_create,
    files_downloaded,
    files_from_folder,
    files_stored,
)
from defreview.accounts.selectors import projects_existing
from defreview.accounts.services import project_require_active
from defreview.jobs.commands import SiteCommand


class Command(SiteCommand):
    help = "Add public corpora, each as the project of its name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["add"])
        parser.add_argument(
            "names", metavar="NAME", nargs="+", type=str.lower, choices=list(CORPORA), help=", ".join(CORPORA)
        )
        parser.add_argument(
            "--from", dest="folder", metavar="DIR", type=Path, help="take the files from DIR/NAME or DIR"
        )

    def run(self, **options: Any) -> None:
        for name in options["names"]:
            corpus = CORPORA[name]
            project = projects_existing().filter(slug=name).first()
            if options["folder"]:
                files = files_from_folder(corpus, options["folder"])
            else:
                files = (project and files_stored(corpus, project)) or files_downloaded(corpus, self.progress)
            project = project or corpus_project_create(corpus)
            project_require_active(project)
            report = corpus_import(project=project, corpus=corpus, files=files, progress=self.progress)
            for note in report.notes:
                self.remark(note)
            self.say(f"{project.slug}: {report} By {corpus.credit}. {corpus.licence}")
