"""Running one job: claim it, keep its lease, call its handler, record the outcome."""

import logging
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection

from defreview.errors import REFUSALS
from defreview.jobs.kinds import HANDLERS, Done
from defreview.jobs.models import Job
from defreview.jobs.outages import is_outage
from defreview.jobs.progress import JobProgress, Stopped
from defreview.jobs.services import job_claim, job_finish, job_note_outage, job_put_back, job_renew

logger = logging.getLogger(__name__)
BEATS_PER_LEASE = 6
_in_hand: dict[int, Job] = {}


@contextmanager
def beating(beat: Callable[[], object]) -> Iterator[None]:
    """Call `beat` from a thread, several times per lease, until the block ends."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(settings.JOB_LEASE_SECONDS / BEATS_PER_LEASE):
            try:
                beat()
            except Exception:
                logger.exception("A heartbeat failed; the next one will try again")
                connection.close()
        connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def job_run(job_id: int) -> None:
    job = job_claim(job_id)
    if job is None:
        return
    _in_hand[job.pk] = job
    try:
        with beating(lambda: job_renew(job)):
            outcome = HANDLERS[job.kind](job, JobProgress(job))
    except Stopped:
        # It may only have lost a chunk. One that was cancelled or taken over stays as it is.
        job_put_back(job)
    except REFUSALS as error:
        job_finish(job, Job.Status.FAILED, message=str(error))
    except Exception as error:
        if is_outage(error):
            logger.warning("Job %s (%s) will be tried again: %s", job.pk, job.title, error)
            with suppress(Error):
                job_note_outage(job, cause=str(error), traceback=traceback.format_exc())
        else:
            logger.exception("Job %s (%s) failed", job.pk, job.title)
            message = f"Something unexpected went wrong. {type(error).__name__}: {error}"
            job_finish(job, Job.Status.FAILED, message=message, traceback=traceback.format_exc())
    else:
        if isinstance(outcome, Done):
            job_finish(job, Job.Status.DONE, message=outcome.message, url=outcome.url)
        else:
            job_put_back(job)
    finally:
        # Another thread may have claimed it again already.
        if _in_hand.get(job.pk) is job:
            del _in_hand[job.pk]


def jobs_in_hand() -> list[Job]:
    return list(_in_hand.values())


def jobs_in_hand_put_back() -> None:
    """For a worker that is stopping: the next one need not wait for these leases to run out."""
    for job in jobs_in_hand():
        job_put_back(job)
