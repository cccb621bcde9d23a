"""Starting a project from another's live term model and labels."""

from annotation.labels.selectors import curations_in_use
from defreview.accounts.models import Project, Role, User
from defreview.accounts.selectors import projects_of, roles_of
from defreview.errors import Refusal
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.kinds import START_WARM
from extraction.learning.models import ModelVersion, Task, WarmStart
from extraction.learning.parsing import syntax_of
from extraction.learning.selection import BORROWED
from extraction.learning.selectors import live_version, usable_archive
from extraction.learning.services import version_activate
from extraction.learning.training import version_store

_HOW_MADE = ("task", "name", "labels_read_at", "parser", "feature_version", "settings", "seed")
_HOW_CHOSEN = ("score", "rival", "rival_score", "won")


def sources_for(project: Project, user: User) -> list[Project]:
    """A model gives its labels away, so only a lead of their project may take it elsewhere."""
    others = (
        projects_of(user)
        .exclude(pk=project.pk)
        .filter(pk__in=Project.objects.filter(curations__isnull=False))
    )
    return [other for other in others if Role.LEAD in roles_of(user, other)]


def warm_start_set(*, project: Project, source: Project | None) -> None:
    if source is None:
        WarmStart.objects.filter(project=project).delete()
        return
    if source == project:
        raise Refusal("A project cannot start from itself.")
    if not curations_in_use(source).exists():
        raise Refusal(f"“{source.name}” has no curated labels to start from.")
    WarmStart.objects.update_or_create(project=project, defaults={"source": source})


def warm_start_enqueue(*, project: Project, source: Project, user: User) -> Job:
    warm_start_set(project=project, source=source)
    return job_enqueue(START_WARM, project=project, title=f"Start from {source.name}", started_by=user)


def model_borrow(*, project: Project, source: Project, progress: Progress) -> ModelVersion | None:
    """Make a copy of the source's live model live, unless it cannot be used or the project has its own."""
    own, theirs = live_version(project, Task.TERMS), live_version(source, Task.TERMS)
    archive = theirs and usable_archive(theirs, syntax_of(project, progress).key)
    if not archive or (own and not own.is_borrowed):
        return None
    copied = {name: getattr(theirs, name) for name in (*_HOW_MADE, *_HOW_CHOSEN)}
    version = version_store(
        project=project, archive=archive, progress=progress, basis=BORROWED, position=0, examples=0, **copied
    )
    version_activate(project=project, task=Task.TERMS, version=version)
    return version
