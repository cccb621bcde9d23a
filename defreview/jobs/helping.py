"""Joining the shared jobs of other processes.

A process asks the database, and waits for no queue message: any of its threads might take that, and threads
share one interpreter and one parser, so only another process can add speed.
"""

import logging

from defreview.errors import REFUSALS
from defreview.jobs.kinds import HELPERS, Done
from defreview.jobs.models import Job
from defreview.jobs.outages import is_outage
from defreview.jobs.progress import HelperProgress, Stopped
from defreview.jobs.runner import jobs_in_hand

logger = logging.getLogger(__name__)


def _has_own_share() -> bool:
    return any(job.kind in HELPERS for job in jobs_in_hand())


class Helper:
    def __init__(self, lane: str) -> None:
        self.lane = lane
        # The attempts at jobs to which this process has no more to give.
        self._spent: set[tuple[int, int]] = set()

    def help_once(self) -> bool:
        """Work on the most urgent job that can use it. False if there is none."""
        if _has_own_share():
            return False
        running = Job.objects.filter(status=Job.Status.RUNNING, lane=self.lane, kind__in=HELPERS)
        begun = list(
            running.filter(chunks_cut__gt=0).order_by("-priority", "pk").values_list("pk", "attempt")
        )
        self._spent &= set(begun)
        attempt = next((each for each in begun if each not in self._spent), None)
        job = attempt and running.select_related("project").filter(pk=attempt[0]).first()
        if not (attempt and job) or _has_own_share():
            return False
        try:
            if not isinstance(HELPERS[job.kind](job, HelperProgress(job, _has_own_share)), Done):
                return True
        except Stopped:
            return True
        except REFUSALS as refusal:
            logger.warning("Cannot help with job %s (%s): %s", job.pk, job.title, refusal)
        except Exception as error:
            if is_outage(error):
                raise
            # Its owner fails the job if it meets the same.
            logger.exception("Cannot help with job %s (%s)", job.pk, job.title)
        self._spent.add(attempt)
        return True
