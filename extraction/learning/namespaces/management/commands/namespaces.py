import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.files import file_bytes
from defreview.accounts.selectors import project_named
from defreview.accounts.services import project_require_active
from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand
from extraction.learning.namespaces.discovering import namespaces_discover
from extraction.learning.namespaces.selectors import namespaces_of
from extraction.learning.namespaces.services import classification_store, published_import
from extraction.learning.namespaces.summaries import summary_of


class Command(SiteCommand):
    help = "Discover a project's namespaces, or import published ones, and print them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--msc", metavar="FILE", type=Path, help="name them by this CSV of the MSC")
        parser.add_argument(
            "--ignore-categories",
            action="store_true",
            help="keep clusters that agree on meanings, pure or not",
        )
        parser.add_argument("--published", metavar="FILE", type=Path, help="import this nd.json instead")
        parser.add_argument("--json", action="store_true")

    def run(self, **options: Any) -> None:
        project = project_named(options["project"])
        project_require_active(project)
        msc, published = options["msc"], options["published"]
        if published and (msc or options["ignore_categories"]):
            raise Refusal("--msc and --ignore-categories are for discovering, so leave out --published.")
        if published:
            survey = published_import(project=project, data=file_bytes(published), name=str(published))
        else:
            if msc:
                classification_store(project=project, data=file_bytes(msc), name=str(msc))
            survey = namespaces_discover(
                project=project, ignore_categories=options["ignore_categories"], progress=self.progress
            )
        summary = summary_of(survey)
        rows = [
            {
                "name": row.name,
                "purity": row.purity,
                "documents": row.size,
                "identifiers": row.identifier_count,
            }
            for row in namespaces_of(project).filter(survey=survey)
        ]
        self.remark(summary.explanation)
        if options["json"]:
            whole = {"namespaces": rows, "documents": summary.documents, "mean_purity": summary.mean_purity}
            self.say(json.dumps(whole, ensure_ascii=False))
            return
        self.say(summary.headline + ("\npurity  documents  identifiers  name" if rows else ""))
        for row in rows:
            purity = "" if row["purity"] is None else f"{row['purity']:.2f}"
            self.say(f"{purity:>6}  {row['documents']:>9}  {row['identifiers']:>11}  {row['name']}")
