import secrets

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotation.corpora.services import document_purge
from annotation.exchange.services import file_read, reading_store
from defreview.accounts.models import Project
from defreview.accounts.selectors import projects_existing
from defreview.accounts.services import project_create
from defreview.jobs.kinds import JobKind
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue, jobs_cancel
from extraction.learning.kinds import PRELABEL

DELETE_PROJECT = JobKind("delete-project", "Delete the project", priority=1)
DEMO_DESCRIPTION = (
    "A few short articles to try everything on. Some are model-labelled already; the first ones wait for you."
)


def demo_ensure(progress: Progress) -> Project:
    """Repeatable, so a first start that was interrupted is completed by the next."""
    project = projects_existing().filter(description=DEMO_DESCRIPTION).first()
    if project is None:
        project = project_create(name="Demo", description=DEMO_DESCRIPTION)
        # A newcomer should meet a plain definition first, and not the model's worst doubt.
        project.queue_order = Project.Order.DOCUMENT
        project.save(update_fields=["queue_order"])
    reading = file_read(settings.DEMO_FILE.read_bytes(), settings.DEMO_FILE.name, progress=progress)
    reading_store(
        project=project, reading=reading, source=None, credit="Demo (model-labelled)", progress=progress
    )
    return project


@transaction.atomic
def project_archive(*, project: Project, archived: bool) -> None:
    """Its jobs stop with it, and its suggestions catch up when it is restored."""
    project.archived_at = timezone.now() if archived else None
    project.save(update_fields=["archived_at"])
    if archived:
        jobs_cancel(project.jobs.all())
    elif project.documents.exists():
        job_enqueue(PRELABEL, project=project)


@transaction.atomic
def project_delete(*, project: Project) -> None:
    """It vanishes and frees its slug at once; a job removes its rows and files."""
    project.deleted_at = timezone.now()
    project.slug = f"deleted-{secrets.token_hex(8)}"
    project.save(update_fields=["deleted_at", "slug"])
    project.memberships.all().delete()
    jobs_cancel(project.jobs.all())
    job_enqueue(DELETE_PROJECT, project=project)


def project_purge(*, project: Project, progress: Progress) -> None:
    for document in project.documents.all():
        progress.update(None, document.title)
        document_purge(document)
    _delete_folder(project.folder)
    project.delete()


def _delete_folder(folder: str) -> None:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in folders:
        _delete_folder(f"{folder}/{name}")
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)
