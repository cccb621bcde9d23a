"""How sure a trained term model must be before it suggests a definition."""

from collections.abc import Sequence

from django.db import transaction

from annotation.labels.selectors import suggester_of
from annotation.labels.services import suggester_set
from defreview.accounts.models import Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from defreview.jobs.services import job_enqueue
from extraction.learning.kinds import PRELABEL
from extraction.learning.models import Threshold
from extraction.terms import Example, Labeller, Prediction
from extraction.terms.examples import THRESHOLDS
from extraction.terms.rules import RuleLabeller


def threshold_of(project: Project) -> int | None:
    """In per cent. None leaves it to the model."""
    return Threshold.objects.filter(project=project).values_list("percent", flat=True).first()


def predictions_for(project: Project, labeller: Labeller, examples: Sequence[Example]) -> list[Prediction]:
    """What the model suggests in this project. The rules measure no chance, so no threshold applies."""
    percent = None if isinstance(labeller, RuleLabeller) else threshold_of(project)
    return [prediction.at(percent) for prediction in labeller.predict(examples)]


@transaction.atomic
def threshold_set(*, project: Project, percent: int | None) -> None:
    """Have the open sentences suggested afresh. None gives the choice back to the model."""
    if percent is not None and percent not in THRESHOLDS:
        raise Refusal(f"The threshold must be one of {THRESHOLDS[0]}, {THRESHOLDS[1]} … {THRESHOLDS[-1]}%.")
    project_lock(project.pk)
    if percent == threshold_of(project):
        return
    Threshold.objects.filter(project=project).delete()
    if percent is not None:
        Threshold.objects.create(project=project, percent=percent)
    suggester = suggester_of(project)
    if suggester.version:
        suggester_set(project=project, model=suggester.model, version=suggester.version)
        job_enqueue(PRELABEL, project=project)
