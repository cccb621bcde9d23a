"""Asking for background work, and choosing the live model. The web process calls these."""

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotation.labels.selectors import curations_in_use
from annotation.labels.services import suggester_set
from defreview.accounts.models import Project, User
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from defreview.jobs.models import Job
from defreview.jobs.services import ACTIVE, job_enqueue
from extraction.learning.kinds import LINK, PRELABEL, SWITCH_PARSER, TRAIN, TRAIN_SLOWLY
from extraction.learning.methods import METHODS, SLOW_MODELS
from extraction.learning.models import ModelVersion, Task
from extraction.learning.parsing import pin_of
from extraction.learning.selectors import (
    labels_since_training,
    live_version,
    name_to_retrain,
    usable_archive,
    versions_of,
)
from extraction.syntax import PARSERS

FEWEST_FOR_SLOW_RETRAIN = 100


def training_enqueue(
    *, project: Project, task: str, name: str = "", user: User | None = None, why: str = ""
) -> Job:
    """With no name, `name_to_retrain` is. However often this is asked, one run waits."""
    arguments = {"task": task, "name": name}
    title = f"Train {name or ('the term model' if task == Task.TERMS else 'the identifier model')}"
    title += f", because {why}" if why else ""
    kind = TRAIN_SLOWLY if name in SLOW_MODELS else TRAIN
    return job_enqueue(kind, project=project, arguments=arguments, title=title, started_by=user)


def training_ask(*, project: Project, task: str, name: str, user: User) -> Job:
    trained = METHODS[task].trained
    if name and name not in trained:
        raise Refusal(f"The models for {task} that can be trained are {', '.join(trained)}.")
    # Named as an automatic run would be, so that the two never wait side by side.
    name = "" if name == name_to_retrain(project, task) else name
    return training_enqueue(project=project, task=task, name=name, user=user)


def slow_training_enqueue_if_due(*, project: Project) -> None:
    """A live model that takes long is retrained once a fifth of its labels, or more, are new."""
    live = live_version(project, Task.TERMS)
    if not live or live.name not in SLOW_MODELS or not project.retrain_after:
        return
    last = versions_of(project, Task.TERMS).filter(name=live.name)[0]
    needed = max(project.retrain_after, last.examples // 5, FEWEST_FOR_SLOW_RETRAIN)
    is_under_way = project.jobs.filter(kind=TRAIN_SLOWLY.name, status__in=ACTIVE).exists()
    if not is_under_way and curations_in_use(project).filter(pk__gt=last.position).count() >= needed:
        training_enqueue(project=project, task=Task.TERMS, name=live.name)


def training_is_due(project: Project, task: str) -> bool:
    needed = project.retrain_after
    return 0 < needed <= labels_since_training(project, task, at_most=needed)


def training_enqueue_if_due(*, project: Project, task: str) -> None:
    if training_is_due(project, task):
        training_enqueue(project=project, task=task)


@transaction.atomic
def version_activate(*, project: Project, task: str, version: ModelVersion | None) -> None:
    """With no version, the baseline suggests again."""
    if version and not version.file:
        raise Refusal(f"The file of {version} has been removed. Train a new version.")
    project_lock(project.pk)
    project.model_versions.filter(task=task, is_live=True).update(is_live=False)
    if version:
        version.is_live, version.live_since = True, timezone.now()
        version.save(update_fields=["is_live", "live_since"])
    if task == Task.TERMS:
        name, number = (version.name, version.number) if version else (METHODS[task].baseline, 0)
        suggester_set(project=project, model=name, version=number)
    job_enqueue(PRELABEL if task == Task.TERMS else LINK, project=project)


def stand_ins(project: Project, task: str) -> QuerySet[ModelVersion]:
    """The versions that may step in for the live one: first those that were live last, then other winners."""
    others = versions_of(project, task).filter(is_live=False).exclude(file="")
    proven = others.filter(Q(won=True) | Q(live_since__isnull=False))
    return proven.order_by(F("live_since").desc(nulls_last=True), "-number")


def version_choose(*, project: Project, task: str, version: ModelVersion | None) -> None:
    """A lead's choice, which may be of a version from before the parser was changed."""
    pin = pin_of(project)
    if version and pin and version.parser.split()[0].lower() != pin.name:
        raise Refusal(f"{version} was trained with another parser. Train a new version.")
    if version and version.file and not usable_archive(version, version.parser):
        raise Refusal(f"The file of {version} is damaged, or from another release. Train a new version.")
    version_activate(project=project, task=task, version=version)


def parser_switch_enqueue(*, project: Project, name: str, user: User) -> Job:
    if name not in PARSERS:
        raise Refusal(f"The parsers are {', '.join(PARSERS)}.")
    return job_enqueue(SWITCH_PARSER, project=project, arguments={"parser": name}, started_by=user)
