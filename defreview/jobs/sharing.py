"""One job on many workers.

The worker that claimed the job owns it, and says when it has ended. Other processes help. Each cuts a chunk
off what is left, holds it under a lease, and deletes it when it is done, so a chunk must be repeatable.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from defreview.errors import Refusal
from defreview.jobs.models import Chunk, Job
from defreview.jobs.progress import SECONDS_BETWEEN_WRITES, HelperProgress, Progress, Stopped, still_active
from defreview.jobs.runner import beating
from defreview.jobs.services import MAX_INTERRUPTIONS, WORKERS_DIED, lease

Work = dict[str, Any]
# From the work that was cut last and all that is in hand, the next work; None if there is no more.
Cut = Callable[[Work | None, list[Work]], Work | None]
SHORTEST_WAIT, LONGEST_WAIT = 0.005, 0.2
_open: set["Share"] = set()


def _is_orphan() -> Q:
    return Q(lease_until=None) | Q(lease_until__lt=timezone.now())


def _wait_for(chunks: QuerySet[Chunk]) -> bool:
    """True once they are done; False as soon as one has lost its worker."""
    began = time.monotonic()
    while leases := list(chunks.values_list("lease_until", flat=True)):
        if any(until is None or until < timezone.now() for until in leases):
            return False
        time.sleep(min(SHORTEST_WAIT + (time.monotonic() - began) / 10, LONGEST_WAIT))
    return True


class Share(Progress):
    """One worker's part in a job. As a Progress, it stops the work once its chunk has gone to another."""

    def __init__(self, job: Job, progress: Progress) -> None:
        self.job, self.progress = job, progress
        self.is_owner = not isinstance(progress, HelperProgress)
        self._chunks = Chunk.objects.filter(job=job).order_by("pk")
        self._chunk: Chunk | None = None
        self._looked = time.monotonic() - SECONDS_BETWEEN_WRITES

    def update(self, fraction: float | None, message: str) -> None:
        """Only the earliest chunk is reported, so that the job's one bar does not jump about."""
        if self._chunk and time.monotonic() - self._looked >= SECONDS_BETWEEN_WRITES:
            self._looked = time.monotonic()
            if not self._held().exists():
                raise Stopped
            if not self._earlier().exists():
                self.progress.update(fraction, message)

    def confirm(self) -> None:
        self.progress.confirm()
        if not self.renew():
            raise Stopped

    @property
    def should_make_way(self) -> bool:
        return self.progress.should_make_way

    def chunks(self, cut: Cut) -> Iterator[Work]:
        """Call `finish` for each. It ends when nothing is left to cut; for the owner, when all is done."""
        while True:
            mark = still_active(self.job).values_list("chunks_cut", "last_cut").first()
            if mark is None:
                raise Stopped
            if not self._adopt():
                in_hand = dict(self._chunks.values_list("pk", "work"))
                if (work := cut(mark[1], list(in_hand.values()))) is not None:
                    self._begin(work, after=mark[0])
                elif self.is_owner and in_hand:
                    _wait_for(self._chunks.filter(pk__in=in_hand))
                else:
                    return
            if self._chunk:
                yield self._chunk.work

    def finish(self) -> None:
        """Call it in the transaction of the chunk's last write, if there is one."""
        if not self._held().delete()[0]:
            raise Stopped
        self._chunk = None

    def wait_for_turn(self) -> bool:
        """Until all earlier chunks are done. False if one has lost its worker, and so never will be."""
        return _wait_for(self._earlier())

    def renew(self) -> bool:
        return bool(self._held().update(lease_until=timezone.now() + lease()))

    def give_back(self) -> None:
        self._held().update(lease_until=None)

    def _held(self) -> QuerySet[Chunk]:
        if (chunk := self._chunk) is None:
            return self._chunks.none()
        return self._chunks.filter(pk=chunk.pk, attempt=chunk.attempt, lease_until__isnull=False)

    def _earlier(self) -> QuerySet[Chunk]:
        return self._chunks.filter(pk__lt=self._chunk.pk if self._chunk else 0)

    @transaction.atomic
    def _begin(self, work: Work, *, after: int) -> None:
        """Of the workers that cut at the same place, the count lets one have it."""
        uncut = still_active(self.job).filter(chunks_cut=after)
        # A job that gets on is not given up, however many workers it outlives.
        if uncut.update(chunks_cut=after + 1, last_cut=work, interruptions=0):
            self._chunk = Chunk.objects.create(job=self.job, work=work, lease_until=timezone.now() + lease())

    def _adopt(self) -> bool:
        """Whether a chunk had no worker. Another may have been quicker to take it."""
        orphans = self._chunks.filter(_is_orphan())
        if (chunk := orphans.first()) is None:
            return False
        deaths = chunk.interruptions + (chunk.lease_until is not None)
        if deaths >= MAX_INTERRUPTIONS:
            raise Refusal(WORKERS_DIED)
        if orphans.filter(pk=chunk.pk, attempt=chunk.attempt).update(
            attempt=F("attempt") + 1, interruptions=deaths, lease_until=timezone.now() + lease()
        ):
            chunk.attempt += 1
            self._chunk = chunk
        return True


@contextmanager
def sharing(job: Job, progress: Progress) -> Iterator[Share]:
    """Keep the lease of the chunk in hand, and give it back if the block ends before it is finished."""
    share = Share(job, progress)
    _open.add(share)
    try:
        with beating(share.renew):
            yield share
    finally:
        _open.remove(share)
        # With the database away, its lease runs out instead.
        with suppress(Error):
            share.give_back()


def chunks_in_hand_give_back() -> None:
    for share in list(_open):
        share.give_back()
