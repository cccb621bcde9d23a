import json
from argparse import ArgumentParser
from typing import Any

from defreview.accounts.selectors import project_named
from defreview.jobs.commands import SiteCommand
from extraction.reports.services import DEFAULT_FOLDS, model_evaluate
from extraction.reports.summaries import table
from extraction.reports.term_runs import Variation
from extraction.syntax import PARSERS
from extraction.terms.features import FEATURE_CLASSES


def _classes(given: list[str]) -> tuple[str, ...]:
    """Spaces or commas part the names, and their letter case does not matter."""
    spellings = {kind.lower(): kind for kind in FEATURE_CLASSES}
    names = " ".join(given).replace(",", " ").split()
    return tuple(dict.fromkeys(spellings.get(name.lower(), name) for name in names))


class Command(SiteCommand):
    help = "Cross-validate a model on a project's curated labels or gold. The run shows under Evaluation too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--model", metavar="NAME", required=True)
        parser.add_argument("--folds", type=int, default=DEFAULT_FOLDS)
        parser.add_argument("--only-folds", type=int, metavar="N", help="for terms: score the first N folds")
        for flag, state in (("--without", "off, such as FC10"), ("--with", "on, such as FC5")):
            parser.add_argument(
                flag,
                nargs="+",
                action="extend",
                default=[],
                metavar="CLASS",
                help=f"for a CRF: switch {state}",
            )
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
            variation=Variation(
                _classes(options["without"]), _classes(options["with"]), options["only_folds"]
            ),
            progress=self.progress,
        )
        gold = f", gold “{run.gold_version}”" if run.gold_version else ""
        self.remark(
            f"Run {run.pk}: {run.title}, {run.folding} of {run.folded}, "
            f"seed {run.seed}, parser {run.parser}{gold}."
        )
        if run.corrected_against:
            self.remark(f"This gold was corrected against {', '.join(run.corrected_against)}.")
        if options["json"]:
            self.say(json.dumps(run.scores))
            return
        self.say(table(run.scores))
        if "brier" in run.scores:
            self.say(
                "Brier score {brier:.3f}, expected calibration error {calibration_error:.3f}.".format(
                    **run.scores
                )
            )
        if run.only_folds:
            self.say(f"Scored on {run.folding} alone: {run.size:,} sentences.")
