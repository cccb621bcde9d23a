"""How long work says where it is, and learns that it should stop."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import F, QuerySet

from defreview.jobs.models import Job

SECONDS_BETWEEN_WRITES = 0.5
SECONDS_PER_TURN = 15


class Stopped(Exception):
    """The job was cancelled, or another worker has taken it over."""


class Progress:
    """Reports to nobody and never stops the work."""

    def update(self, fraction: float | None, message: str) -> None:
        """May raise Stopped."""

    def confirm(self) -> None:
        """Raise Stopped unless the work may still write. Call it in the transaction of the final write.

        It locks the job, so take any `project_lock` first: archiving locks the two in that order.
        """

    @property
    def should_make_way(self) -> bool:
        """Whether work that can resume should return Unfinished, and let waiting jobs have a turn."""
        return False

    def part(self, start: float, end: float) -> "Progress":
        """The progress of one step, which takes the whole from `start` to `end`."""
        return _Part(self, start, end)


@dataclass
class _Part(Progress):
    whole: Progress
    start: float
    end: float

    def update(self, fraction: float | None, message: str) -> None:
        self.whole.update(self.start + (self.end - self.start) * (fraction or 0), message)

    def confirm(self) -> None:
        self.whole.confirm()


def still_held(job: Job) -> QuerySet[Job]:
    """The job's row, as long as this attempt owns it."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING)


def still_active(job: Job) -> QuerySet[Job]:
    """The job's row, until it has ended, whoever owns it."""
    return Job.objects.filter(pk=job.pk, status__in=(Job.Status.QUEUED, Job.Status.RUNNING))


class JobProgress(Progress):
    def __init__(self, job: Job) -> None:
        self.job = job
        self.row = still_held(job)
        self.began = time.monotonic()
        self.written = self.began - SECONDS_BETWEEN_WRITES

    def update(self, fraction: float | None, message: str) -> None:
        if time.monotonic() - self.written >= SECONDS_BETWEEN_WRITES:
            self.written = time.monotonic()
            if not self.row.update(fraction=fraction, message=message):
                raise Stopped

    def confirm(self) -> None:
        # An update, not a read: it locks the row, so a cancel waits for the transaction's end.
        if not self.row.update(attempt=F("attempt")):
            raise Stopped

    @property
    def should_make_way(self) -> bool:
        return time.monotonic() - self.began > SECONDS_PER_TURN


class HelperProgress(JobProgress):
    """Of a process that helps with another's job, until it `is_needed` for one of its own."""

    def __init__(self, job: Job, is_needed: Callable[[], bool]) -> None:
        super().__init__(job)
        self.row, self.is_needed = still_active(job), is_needed

    @property
    def should_make_way(self) -> bool:
        return super().should_make_way or self.is_needed()
