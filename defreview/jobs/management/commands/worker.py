from argparse import ArgumentParser
from typing import Any

from defreview.jobs.commands import SiteCommand
from defreview.jobs.models import Lane
from defreview.jobs.supervisor import supervise, worker_program


class Command(SiteCommand):
    help = "Run background jobs until stopped. `defreview serve` does this too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--lane", choices=Lane.values, help="default: both")

    def run(self, **options: Any) -> None:
        lanes = [options["lane"]] if options["lane"] else Lane.values
        supervise([worker_program(lane) for lane in lanes], lambda: self.remark("Working. Ctrl-C stops."))
