"""Opening the model that suggests in a project."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from defreview.accounts.models import Project
from extraction.learning.methods import METHODS
from extraction.learning.parsing import NO_SYNTAX, Syntax
from extraction.learning.selectors import live_version, opened, usable_archive
from extraction.learning.services import training_enqueue, version_activate


@contextmanager
def live_model(project: Project, task: str, syntax: Syntax) -> Iterator[tuple[Any, str, int]]:
    """The model, its name and its version. One that cannot be used steps down, and is retrained."""
    version = None if syntax is NO_SYNTAX else live_version(project, task)
    if version and (archive := usable_archive(version, syntax.key)):
        with opened(version, archive) as model:
            yield model, version.name, version.number
        return
    if version:
        version_activate(project=project, task=task, version=None)
        training_enqueue(project=project, task=task, name=version.name)
    method = METHODS[task]
    yield method.make(method.baseline, 0), method.baseline, 0
