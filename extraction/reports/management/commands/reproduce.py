import json
from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from defreview.accounts.selectors import project_named
from defreview.exhibits import latex_table
from defreview.jobs.commands import SiteCommand
from extraction.reports.paper_exhibits import Filled
from extraction.reports.papers import PAPERS, paper_for
from extraction.reports.plain_tables import markdown
from extraction.reports.published import Row
from extraction.reports.reproducing import paper_reproduce
from extraction.reports.services import DEFAULT_FOLDS
from extraction.syntax import PARSERS


def _as_json(filled: Filled, row: Row) -> dict[str, Any]:
    run = filled.run_of(row.recipe)
    merit = {"merit": run.merit} if run and run.merit is not None else {}
    return {
        "name": row.name,
        "run": run and run.pk,
        "scores": run and run.scores | merit,
        "published": row.scores or None,
    }


class Command(SiteCommand):
    help = "Print a paper's tables beside the published rows. Runs that exist already are not repeated."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("paper", choices=PAPERS)
        parser.add_argument(
            "--table", type=int, action="append", default=[], metavar="N", help="default: both"
        )
        parser.add_argument("--folds", type=int, default=DEFAULT_FOLDS)
        parser.add_argument("--parser", choices=PARSERS, help="default: the project's")
        parser.add_argument("--gold", metavar="VERSION", default="", help="default: today's gold")
        output = parser.add_mutually_exclusive_group()
        output.add_argument("--json", action="store_true")
        output.add_argument("--latex", action="store_true")

    def run(self, **options: Any) -> None:
        project = project_named(options["project"])
        paper = paper_for(project, options["paper"], options["table"])
        made = paper_reproduce(
            project=project,
            paper=paper,
            folds=options["folds"],
            gold_version=options["gold"],
            parser=options["parser"],
            since=timezone.now(),
            progress=self.progress,
        )
        for refusal in made.refusals:
            self.remark(f"Not run: {refusal}")
        filled = Filled(project, paper, made.runs, made.conditions)
        if options["json"]:
            self.say(
                json.dumps(
                    {table.number: [_as_json(filled, row) for row in table.rows] for table in paper.tables}
                )
            )
        else:
            self.say("\n".join(map(latex_table if options["latex"] else markdown, filled.exhibits())))
