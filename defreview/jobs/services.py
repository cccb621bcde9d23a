"""Every change of a job's status."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from defreview.accounts.models import Project, User
from defreview.jobs.kinds import JobKind, chore
from defreview.jobs.models import Chunk, Job
from defreview.jobs.progress import still_active, still_held
from defreview.jobs.queues import lane_task
from defreview.prepared import prepared

MAX_INTERRUPTIONS = 3
WORKERS_DIED = f"Its worker died {MAX_INTERRUPTIONS} times. The machine may have run out of memory."
TRIED_AGAIN = "It will be tried again. "
KEPT_FOR = timedelta(days=30)
ACTIVE = (Job.Status.QUEUED, Job.Status.RUNNING)


def lease() -> timedelta:
    return timedelta(seconds=settings.JOB_LEASE_SECONDS)


def _announce(job: Job) -> None:
    # Robust: if the queue is down, the row is stored all the same and a sweep announces it later.
    transaction.on_commit(lambda: lane_task(job.lane)(job.pk, priority=job.priority), robust=True)


@prepared
def _waiting(key: str) -> QuerySet[Job]:
    return Job.objects.filter(key=key, status=Job.Status.QUEUED)


@transaction.atomic(savepoint=False)
def job_enqueue(
    kind: JobKind,
    *,
    project: Project,
    arguments: Mapping[str, Any] | None = None,
    title: str = "",
    started_by: User | None = None,
) -> Job:
    """Queue the work, or return the job that is waiting to do the same."""
    arguments = dict(arguments or {})
    digest = hashlib.sha256(json.dumps(arguments, sort_keys=True).encode()).hexdigest()
    key = f"{kind.name}:{project.pk}:{digest}"
    # Many saves ask. On SQLite, the transaction is all the lock that is needed.
    if connection.vendor == "sqlite" and not started_by and (waiting := _waiting(key)):
        return waiting[0]
    # Locked, so that a waiting job cannot start before the caller's changes are there for it to see.
    job, created = Job.objects.select_for_update().get_or_create(
        key=key,
        status=Job.Status.QUEUED,
        defaults={
            "project": project,
            "kind": kind.name,
            "title": (title or kind.title)[:300],
            "arguments": arguments,
            "lane": kind.lane,
            "priority": kind.priority,
            "started_by": started_by,
            "announced_at": timezone.now(),
        },
    )
    if created:
        _announce(job)
    elif started_by:
        job.started_by = started_by
        job.save(update_fields=["started_by"])
    return job


def job_claim(job_id: int) -> Job | None:
    """Of all workers that were told of a job, the status filter lets one have it.

    None has it while its twin runs, which announces it when it ends.
    """
    twin = Job.objects.filter(key=OuterRef("key"), status=Job.Status.RUNNING)
    try:
        with transaction.atomic():
            claimed = Job.objects.filter(~Exists(twin), pk=job_id, status=Job.Status.QUEUED).update(
                status=Job.Status.RUNNING, attempt=F("attempt") + 1, lease_until=timezone.now() + lease()
            )
            return Job.objects.select_related("project").get(pk=job_id) if claimed else None
    except IntegrityError:
        # Its twin was claimed this very moment.
        return None


def job_renew(job: Job) -> None:
    still_held(job).update(lease_until=timezone.now() + lease())


def _announce_twin(job: Job) -> None:
    for twin in Job.objects.filter(key=job.key, status=Job.Status.QUEUED):
        _announce(twin)


@transaction.atomic
def _end(job: Job, condition: QuerySet[Job], **outcome: Any) -> None:
    # Its helpers stop when their chunks are gone, and a retry cuts new ones.
    if condition.update(**outcome, finished_at=timezone.now(), chunks_cut=0, last_cut=None):
        Chunk.objects.filter(job=job).delete()
    _announce_twin(job)


def job_finish(job: Job, status: Job.Status, *, message: str, url: str = "", traceback: str = "") -> None:
    message, traceback = message.replace("\0", ""), traceback.replace("\0", "")
    _end(job, still_held(job), status=status, message=message, result_url=url, traceback=traceback)


def job_note_outage(job: Job, *, cause: str, traceback: str) -> None:
    """It stays held, so that it is tried again when its lease has run out, and not at once."""
    still_held(job).update(message=TRIED_AGAIN + cause, traceback=traceback)


def _requeue(job: Job, condition: QuerySet[Job], **changes: Any) -> None:
    changes |= {"status": Job.Status.QUEUED, "announced_at": timezone.now(), "finished_at": None}
    # It goes round again if a new twin slips in between the two writes.
    while True:
        with suppress(IntegrityError), transaction.atomic():
            if condition.select_for_update().exists():
                # This job will do the waiting twin's work too, for whoever asked for that.
                twin = Job.objects.filter(key=job.key, status=Job.Status.QUEUED)
                if asker := twin.values_list("started_by", flat=True).first():
                    changes["started_by"] = asker
                twin.delete()
                condition.update(**changes)
                _announce(job)
            return


def job_put_back(job: Job) -> None:
    _requeue(job, still_held(job), interruptions=0, traceback="")


def job_retry(job: Job) -> None:
    ended = Job.objects.filter(pk=job.pk, status__in=(Job.Status.FAILED, Job.Status.CANCELLED))
    _requeue(job, ended, interruptions=0, fraction=None, message="", traceback="")


def jobs_cancel(jobs: QuerySet[Job]) -> None:
    """A running job notices at its next report of progress."""
    for job in filter(lambda job: job.can_cancel, jobs.filter(status__in=ACTIVE)):
        _end(job, still_active(job), status=Job.Status.CANCELLED, message="")


def jobs_sweep(*, lane: str, announced_before: datetime) -> None:
    """Take back the jobs of dead workers, and announce again those whose message may be lost."""
    now = timezone.now()
    jobs = Job.objects.filter(lane=lane)
    for job in jobs.filter(status=Job.Status.RUNNING, lease_until__lt=now):
        if job.interruptions + 1 < MAX_INTERRUPTIONS:
            _requeue(job, still_held(job).filter(lease_until__lt=now), interruptions=job.interruptions + 1)
        else:
            message = WORKERS_DIED
            if job.message.startswith(TRIED_AGAIN):
                message = (
                    f"It was broken off {MAX_INTERRUPTIONS} times. {job.message.removeprefix(TRIED_AGAIN)}"
                )
            job_finish(job, Job.Status.FAILED, message=message, traceback=job.traceback)
    forgotten = Q(announced_at=None) | Q(announced_at__lt=announced_before)
    for job in jobs.filter(forgotten, status=Job.Status.QUEUED).order_by("pk"):
        Job.objects.filter(pk=job.pk).update(announced_at=now)
        _announce(job)


@chore
def jobs_forget_old() -> None:
    Job.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR).delete()
