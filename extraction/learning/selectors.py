import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Max, QuerySet

from annotation.gold.selectors import decisions_since, gold_sequence
from annotation.labels.selectors import curations_since
from defreview.accounts.models import Project
from defreview.prepared import prepared
from extraction.learning.archives import FULL, unpacked
from extraction.learning.methods import METHODS, SLOW_MODELS
from extraction.learning.models import ModelVersion, Task, TrainingMark, WarmStart


def versions_of(project: Project, task: str) -> QuerySet[ModelVersion]:
    return project.model_versions.filter(task=task).order_by("-number")


def live_version(project: Project, task: str) -> ModelVersion | None:
    """None while the baseline suggests."""
    return project.model_versions.filter(task=task, is_live=True).first()


def live_or_default_name(project: Project, task: str) -> str:
    live = live_version(project, task)
    return live.name if live else METHODS[task].default


def name_to_retrain(project: Project, task: str) -> str:
    """The live model, unless it is slow: the quick one then keeps up beside it."""
    name = live_or_default_name(project, task)
    return METHODS[task].default if name in SLOW_MODELS else name


def warm_source(project: Project) -> Project | None:
    start = WarmStart.objects.filter(project=project, source__deleted_at=None).first()
    return start.source if start else None


def log_position(project: Project, task: str) -> int:
    if task == Task.IDENTIFIERS:
        return gold_sequence(project)
    return project.curations.aggregate(last=Max("pk"))["last"] or 0


@prepared
def _mark(project: int, task: str) -> QuerySet[TrainingMark, int]:
    return TrainingMark.objects.filter(project=project, task=task).values_list("position", flat=True)


def labels_since_training(project: Project, task: str, *, at_most: int) -> int:
    """`at_most` keeps the count quick, for every save asks."""
    position = next(iter(_mark(project.pk, task)), 0)
    if task == Task.IDENTIFIERS:
        return decisions_since(project, position)
    return curations_since(project, position, at_most=at_most)


def usable_archive(version: ModelVersion, parser: str) -> bytes | None:
    """None if it was trained on other parses or features, or if its file is gone or damaged."""
    if (version.parser, version.feature_version) != (parser, METHODS[version.task].feature_version):
        return None
    try:
        with version.file.open("rb") as file:
            data = bytes(file.read())
    except (OSError, ValueError):
        return None
    # crfsuite takes the whole process down with a damaged model.
    return data if hashlib.sha256(data).hexdigest() == version.sha256 else None


@contextmanager
def opened(version: ModelVersion, archive: bytes) -> Iterator[Any]:
    """A model for one thread alone."""
    with unpacked(archive, FULL) as directory:
        yield METHODS[version.task].load(version.name, directory)
