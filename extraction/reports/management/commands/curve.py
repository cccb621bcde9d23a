import json
from argparse import ArgumentParser
from typing import Any

from defreview.accounts.selectors import project_named
from defreview.jobs.commands import SiteCommand
from extraction.reports.curve_exhibits import conclusion, curve_exhibit
from extraction.reports.curve_runs import CURVE_FOLDS, curve_measure
from extraction.reports.plain_tables import markdown
from extraction.syntax import PARSERS


class Command(SiteCommand):
    help = "Measure a model's learning curve, and say whether more labelling pays. Evaluation shows it too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--model", metavar="NAME", required=True)
        parser.add_argument("--folds", type=int, default=CURVE_FOLDS)
        parser.add_argument("--parser", choices=PARSERS, help="default: the project's")
        parser.add_argument("--json", action="store_true")

    def run(self, **options: Any) -> None:
        curve = curve_measure(
            project=project_named(options["project"]),
            name=options["model"],
            folds=options["folds"],
            parser=options["parser"],
            progress=self.progress,
        )
        summary = {"points": curve.points, "verdict": conclusion(curve)}
        self.say(json.dumps(summary) if options["json"] else markdown(curve_exhibit(curve)))
