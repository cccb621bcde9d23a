"""Changing a project's parser: parse again, retrain, and only then switch."""

from django.db import transaction

from annotation.corpora.services import batches
from defreview.accounts.models import Project
from defreview.accounts.services import project_lock
from defreview.jobs.progress import Progress
from extraction.learning.models import ParserPin, StoredParse, Task
from extraction.learning.parsing import Syntax
from extraction.learning.selectors import live_version
from extraction.learning.services import version_activate
from extraction.learning.training import version_fit


def parser_switch(*, project: Project, syntax: Syntax, progress: Progress) -> None:
    """Call it when the sentences are parsed."""
    successors = {}
    for task in Task:
        version = live_version(project, task)
        if version and version.parser != syntax.key:
            version = version_fit(project=project, name=version.name, syntax=syntax, progress=progress)
            version = version if version.won else None
        successors[task] = version
    with transaction.atomic():
        project_lock(project.pk)
        progress.confirm()
        choice = {"name": syntax.choice.name, "reason": syntax.choice.reason}
        ParserPin.objects.update_or_create(project=project, defaults=choice)
        for task, version in successors.items():
            version_activate(project=project, task=task, version=version)
    outdated = StoredParse.objects.filter(sentence__project=project).exclude(parser=syntax.key)
    for batch in batches(list(outdated.values_list("pk", flat=True))):
        StoredParse.objects.filter(pk__in=batch).delete()
