"""Replacing a project's namespaces. Each change has the documents' candidates brought up to date."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import PurePath

from django.db import transaction

from annotation.corpora.selectors import documents_visible
from annotation.text.tex import identifier_key
from defreview.accounts.models import Project, User
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job, Lane
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from defreview.wording import printable
from extraction.identifiers import namespaces
from extraction.identifiers.namespace_files import read_published, read_subjects, title_key
from extraction.learning.kinds import LINK
from extraction.learning.namespaces.models import Classification, Namespace, Origin, Survey

DISCOVER = JobKind("discover-namespaces", "Discover namespaces", lane=Lane.SLOW)

# A namespace, the ids of its documents, and the titles of those that the project lacks.
Found = tuple[namespaces.Namespace, Sequence[int], Sequence[str]]


def _shown(name: str) -> str:
    """Without the folders that a command was given."""
    return printable(PurePath(name).name)[-300:]


def discovery_enqueue(*, project: Project, ignore_categories: bool, user: User) -> Job:
    arguments = {"ignore_categories": ignore_categories}
    return job_enqueue(DISCOVER, project=project, arguments=arguments, started_by=user)


def classification_store(*, project: Project, data: bytes, name: str) -> None:
    subjects = list(map(astuple, read_subjects(data, name)))
    defaults = {"name": _shown(name), "subjects": subjects}
    Classification.objects.update_or_create(project=project, defaults=defaults)


def classification_remove(*, project: Project) -> None:
    Classification.objects.filter(project=project).delete()


def published_import(*, project: Project, data: bytes, name: str) -> Survey:
    """Keep the namespaces that name one of the project's documents."""
    published = read_published(data, name)
    by_title = defaultdict(list)
    for pk, title in documents_visible(project).values_list("pk", "title"):
        by_title[title_key(title)].append(pk)
    found = [
        (namespace, members, [title for title in titles if title_key(title) not in by_title])
        for namespace, titles in published
        if (members := [pk for title in titles for pk in by_title.get(title_key(title), ())])
    ]
    if not found:
        raise Refusal(
            f"No document of “{project.name}” has a title that {name} names, such as "
            f"“{published[0][1][0]}”. Import the articles first."
        )
    survey = Survey(
        project=project,
        origin=Origin.PUBLISHED,
        source=_shown(name),
        counts={"namespaces": len(published)},
    )
    return survey_store(survey=survey, found=found, progress=Progress())


@transaction.atomic
def survey_store(*, survey: Survey, found: Iterable[Found], progress: Progress) -> Survey:
    survey_remove(project=survey.project, origin=survey.origin)
    progress.confirm()
    survey.save()
    rows = {
        Namespace.objects.create(
            survey=survey,
            name=namespace.name,
            purity=namespace.purity,
            category=namespace.category,
            elsewhere=elsewhere,
            usages=list(map(astuple, namespace.usages)),
            identifier_count=len({identifier_key(usage.identifier) for usage in namespace.usages}),
        ): set(members)
        for namespace, members, elsewhere in found
    }
    # A document may have been deleted during the discovery.
    living = set(documents_visible(survey.project).values_list("pk", flat=True))
    member = Namespace.documents.through
    member.objects.bulk_create(
        member(namespace=row, document_id=pk) for row, members in rows.items() for pk in members & living
    )
    return survey


@transaction.atomic
def survey_remove(*, project: Project, origin: str) -> None:
    project_lock(project.pk)
    Survey.objects.filter(project=project, origin=origin).delete()
    job_enqueue(LINK, project=project)
