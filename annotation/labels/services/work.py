"""A lead's orders: how many answers a sentence gets, and who gets which documents."""

import heapq
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.corpora.selectors import documents_in_use
from annotation.corpora.services import ROWS_PER_TRANSACTION, batches
from annotation.labels.models import Assignment, Claim, Curation, QueueItem
from annotation.labels.sampling import answers_wanted
from annotation.labels.selectors import open_by_document
from annotation.labels.services.settling import curations_settle
from annotation.labels.services.suggestions import suggestions_request
from annotation.labels.signals import curation_changed
from defreview.accounts.models import Contributor, Project, User
from defreview.accounts.services import project_lock
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue

APPLY_OVERLAP = JobKind("apply-overlap", "Change the answers asked for", priority=5)
# A larger project's sentences are left to a job.
MAX_SENTENCES_AT_ONCE = 3000


def work_set(
    *, project: Project, answers_per_sentence: int, overlap_share: int, blind_share: int, user: User
) -> Job | None:
    """Returns the job that brings the sentences into line, if it takes one."""
    with transaction.atomic():
        project_lock(project.pk)
        Project.objects.filter(pk=project.pk).update(
            answers_per_sentence=answers_per_sentence, overlap_share=overlap_share, blind_share=blind_share
        )
        # Even with the same numbers: saving again finishes a change that was cut short.
        if project.queue.count() > MAX_SENTENCES_AT_ONCE:
            return job_enqueue(APPLY_OVERLAP, project=project, started_by=user)
    overlap_apply(project=project, progress=Progress())
    return None


def overlap_apply(*, project: Project, progress: Progress) -> None:
    """Give each sentence the answers that the project asks for now, and open or settle it. Repeatable."""
    items = project.queue.order_by("pk").values_list("pk", "answers_wanted", "sentence__text")
    total, done, last, has_changed = items.count(), 0, 0, False
    while True:
        progress.update(min(1, done / max(total, 1)), f"{done:,} of {total:,} sentences")
        with transaction.atomic():
            project_lock(project.pk)
            project.refresh_from_db()
            batch = list(items.filter(pk__gt=last)[:ROWS_PER_TRANSACTION])
            if not batch:
                # Only now, so that no model trains on a half-changed project.
                if has_changed:
                    curation_changed.send(Curation, project=project)
                suggestions_request(project)
                return
            changed = {pk: new for pk, old, text in batch if (new := answers_wanted(project, text)) != old}
            for wanted in set(changed.values()):
                alike = [pk for pk in changed if changed[pk] == wanted]
                QueueItem.objects.filter(pk__in=alike).update(answers_wanted=wanted)
            has_changed |= curations_settle(project, changed.keys())
        done, last = done + len(batch), batch[-1][0]


def documents_assign(*, project: Project, people: Mapping[int, Sequence[Contributor]]) -> None:
    """Give each document, by its id, to just those people. With none it is open to everybody."""
    for batch in batches(sorted(people)):
        with transaction.atomic():
            project_lock(project.pk)
            documents = list(documents_in_use(project).filter(pk__in=batch).values_list("pk", flat=True))
            Assignment.objects.filter(document__in=documents).delete()
            Assignment.objects.bulk_create(
                Assignment(document_id=pk, contributor=person) for pk in documents for person in people[pk]
            )
            # What others hold there would keep the new people waiting.
            theirs = Assignment.objects.filter(
                document=OuterRef("sentence__document"), contributor=OuterRef("contributor")
            )
            given = [pk for pk in documents if people[pk]]
            Claim.objects.filter(~Exists(theirs), sentence__document__in=given, skipped=False).delete()


def documents_deal(*, project: Project, documents: Sequence[int], people: Sequence[Contributor]) -> None:
    """Give each document to one of the people, so that all get about as many open sentences."""
    sizes = open_by_document(project)
    # The sentences, then the documents, that each has so far.
    loads = [(0, 0, place) for place in range(len(people))]
    dealt = {}
    for document in sorted(documents, key=lambda pk: -sizes.get(pk, 0)):
        sentences, count, place = loads[0]
        dealt[document] = [people[place]]
        heapq.heapreplace(loads, (sentences + sizes.get(document, 0), count + 1, place))
    documents_assign(project=project, people=dealt)
