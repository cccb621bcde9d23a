from argparse import ArgumentParser
from typing import Any

from defreview.accounts.models import Project
from defreview.accounts.selectors import project_named
from defreview.accounts.services import project_require_active
from defreview.errors import Refusal
from defreview.jobs.child import ComputationRefused
from defreview.jobs.commands import SiteCommand
from extraction.learning.borrowing import is_judge_of_its_own
from extraction.learning.models import Task
from extraction.learning.selectors import live_or_default_name, log_position, warm_source
from extraction.learning.training import model_train, verdict
from extraction.learning.warming import model_borrow, warm_start_set


def _has_labels(project: Project, task: str) -> bool:
    return bool(log_position(project, task) or (task == Task.TERMS and warm_source(project)))


class Command(SiteCommand):
    help = "Train on a project's curated labels and gold. A version goes live if it does well enough."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--model", metavar="NAME", help="default: the live ones, or else crf and linker")
        parser.add_argument(
            "--start-from",
            metavar="OTHER",
            help="take OTHER's live term model, and learn from its labels too from now on",
        )

    def run(self, **options: Any) -> None:
        project = project_named(options["project"])
        project_require_active(project)
        if options["start_from"]:
            source = project_named(options["start_from"])
            warm_start_set(project=project, source=source)
            if version := model_borrow(project=project, source=source, progress=self.progress):
                self.say(f"{version}, a copy from “{source.name}”, is live.")
                if not options["model"] and not is_judge_of_its_own(project):
                    return
        names = [live_or_default_name(project, task) for task in Task if _has_labels(project, task)]
        if options["model"]:
            names = [options["model"]]
        if not names:
            raise Refusal(f"“{project.name}” has no curated labels and no gold to train on.")
        wanting = []
        for name in names:
            try:
                self.say(verdict(model_train(project=project, name=name, progress=self.progress)))
            except ComputationRefused as refusal:
                wanting.append(f"{name} was not trained. {refusal}")
        if len(wanting) == len(names):
            raise Refusal("\n".join(wanting))
        for message in wanting:
            self.remark(message)
