"""Opening the model that suggests in a project."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from defreview.accounts.models import Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from extraction.learning.methods import METHODS
from extraction.learning.models import ModelVersion
from extraction.learning.parsing import NO_SYNTAX, Syntax
from extraction.learning.selectors import live_version, opened, usable_archive
from extraction.learning.services import stand_ins, training_enqueue, version_activate

logger = logging.getLogger(__name__)


@contextmanager
def live_model(
    project: Project, task: str, syntax: Syntax, *, may_replace: bool = True
) -> Iterator[tuple[Any, str, int]]:
    """The model, its name and its version. One that cannot be used gives way to the last good one."""
    while syntax is not NO_SYNTAX and (version := live_version(project, task)):
        if archive := usable_archive(version, syntax.key):
            with opened(version, archive) as model:
                yield model, version.name, version.number
            return
        if not may_replace:
            raise Refusal(f"{version} cannot be used here. Is its file in reach, and the parser the same?")
        _replace(version, syntax)
    method = METHODS[task]
    yield method.make(method.baseline, 0), method.baseline, 0


def _replace(version: ModelVersion, syntax: Syntax) -> None:
    project, task = version.project, version.task
    good = next((each for each in stand_ins(project, task) if usable_archive(each, syntax.key)), None)
    is_outdated = (version.parser, version.feature_version) != (syntax.key, METHODS[task].feature_version)
    why = f"{version} needs another parser or release" if is_outdated else f"the file of {version} is damaged"
    with transaction.atomic():
        project_lock(project.pk)
        # A new one may have gone live while the files were read.
        if live_version(project, task) == version:
            logger.warning("In “%s”, %s; %s steps in", project.name, why, good or METHODS[task].baseline)
            version_activate(project=project, task=task, version=good)
            training_enqueue(project=project, task=task, name=version.name, why=why)
