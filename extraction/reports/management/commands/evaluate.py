import json
from argparse import ArgumentParser
from typing import Any

from defreview.accounts.selectors import project_named
from defreview.jobs.commands import SiteCommand
from extraction.reports.services import DEFAULT_FOLDS, model_evaluate
from extraction.reports.summaries import table
from extraction.syntax import PARSERS


class Command(SiteCommand):
    help = "Cross-validate a model on a project's curated labels or gold. The run shows under Evaluation too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--model", metavar="NAME", required=True)
        parser.add_argument("--folds", type=int, default=DEFAULT_FOLDS)
        parser.add_argument("--parser", choices=PARSERS, help="default: the project's")
        parser.add_argument("--gold", metavar="VERSION", default="", help="default: today's gold")
        parser.add_argument("--paper-settings", action="store_true", help="for identifiers: do not tune")
        parser.add_argument("--json", action="store_true")

    def run(self, **options: Any) -> None:
        run = model_evaluate(
            project=project_named(options["project"]),
            name=options["model"],
            folds=options["folds"],
            gold_version=options["gold"],
            parser=options["parser"],
            tuned=not options["paper_settings"],
            progress=self.progress,
        )
        gold = f", gold “{run.gold_version}”" if run.gold_version else ""
        self.remark(
            f"Run {run.pk}: {run.model}, {run.folds} folds of {run.folded}, "
            f"seed {run.seed}, parser {run.parser}{gold}."
        )
        if run.corrected_against:
            self.remark(f"This gold was corrected against {', '.join(run.corrected_against)}.")
        self.say(json.dumps(run.scores) if options["json"] else table(run.scores))
