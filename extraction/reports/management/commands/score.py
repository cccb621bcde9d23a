import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.files import file_bytes
from annotation.formats.gold_json import read_gold
from annotation.formats.run_csv import read_run
from defreview.jobs.commands import SiteCommand
from extraction.reports.identifier_runs import scores_of
from extraction.reports.summaries import table
from extraction.scoring.policy import score_run


class Command(SiteCommand):
    help = "Score a run of identifier meanings (qId, title, identifier, definiens) against a gold.json."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("gold", metavar="GOLD.json", type=Path)
        parser.add_argument("run", metavar="RUN.csv", type=Path)
        parser.add_argument("--by-title", action="store_true", help="find formulae by title, and ignore qId")
        parser.add_argument("--json", action="store_true")

    def run(self, **options: Any) -> None:
        gold = read_gold(file_bytes(options["gold"]), str(options["gold"]))
        source = str(options["run"])
        rows = read_run(file_bytes(options["run"]), source)
        if not rows:
            self.remark(f"{source} has no rows, so every identifier is missed.")
        strict, lenient = (
            score_run(gold, rows, source=source, by_title=options["by_title"], lenient=is_lenient)
            for is_lenient in (False, True)
        )
        scores = scores_of(strict, lenient)
        self.say(json.dumps(scores) if options["json"] else table(scores))
