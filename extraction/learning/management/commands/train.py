from argparse import ArgumentParser
from typing import Any

from defreview.accounts.selectors import project_named
from defreview.accounts.services import project_require_active
from defreview.errors import Refusal
from defreview.jobs.child import ComputationRefused
from defreview.jobs.commands import SiteCommand
from extraction.learning.models import Task
from extraction.learning.selectors import log_position, name_to_retrain
from extraction.learning.training import model_train, verdict


class Command(SiteCommand):
    help = "Train on a project's curated labels and gold. A version goes live if it does well enough."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--model", metavar="NAME", help="default: the live ones, or else crf and svm")

    def run(self, **options: Any) -> None:
        project = project_named(options["project"])
        project_require_active(project)
        names = [name_to_retrain(project, task) for task in Task if log_position(project, task)]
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
