"""The process that serves one lane."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable

from django.db import close_old_connections, connection
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules
from huey import RetryTask

from defreview.jobs.helping import Helper
from defreview.jobs.kinds import CHORES, THREAD_KEEPERS
from defreview.jobs.models import Job, Lane, Worker
from defreview.jobs.queues import lane_task
from defreview.jobs.runner import beating, job_run, jobs_in_hand_put_back
from defreview.jobs.services import jobs_sweep, lease
from defreview.jobs.sharing import chunks_in_hand_give_back

logger = logging.getLogger(__name__)
THREADS = {Lane.QUICK: 3, Lane.SLOW: 1}
# One fewer than the quick lane's threads, so that an import or a pre-label never waits for a retrain.
_keeper_slots = threading.Semaphore(THREADS[Lane.QUICK] - 1)
SECONDS_TO_FINISH = 3
LEASES_UNTIL_ANNOUNCED_AGAIN = 2
SECONDS_BETWEEN_OFFERS_OF_HELP = 0.5
SECONDS_BETWEEN_CHORES = 3600


def job_take(job_id: int) -> None:
    close_old_connections()
    if not Job.objects.filter(pk=job_id, kind__in=THREAD_KEEPERS, status=Job.Status.QUEUED).exists():
        job_run(job_id)
    elif _keeper_slots.acquire(blocking=False):
        try:
            job_run(job_id)
        finally:
            _keeper_slots.release()
    else:
        raise RetryTask(delay=1)


def chores_do() -> None:
    for tidy in CHORES:
        try:
            tidy()
        except Exception:
            logger.exception("Housekeeping failed; it will be tried again")
        connection.close()


def _keep_doing(action: Callable[[], bool | None], pause: float) -> None:
    """In a thread that ends with the process. An action that returns True is repeated at once."""

    def repeat() -> None:
        while True:
            try:
                if action():
                    continue
            except Exception as error:
                logger.warning("%s: %s", type(error).__name__, error)
                connection.close()
            time.sleep(pause)

    threading.Thread(target=repeat, daemon=True).start()


def serve_lane(lane: Lane) -> None:
    """Run until a signal comes. Jobs in hand get a few seconds to finish, and are then queued again."""
    if lane == Lane.SLOW:
        # Its children would take every core, and hold up the quick lane.
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) - 1)))
    name = f"{socket.gethostname()}:{os.getpid()}"

    def beat(patience: int = LEASES_UNTIL_ANNOUNCED_AGAIN) -> None:
        now = timezone.now()
        Worker.objects.update_or_create(name=name, defaults={"lane": lane, "seen_at": now})
        jobs_sweep(lane=lane, announced_before=now - patience * lease())

    Worker.objects.filter(seen_at__lt=timezone.now() - lease()).delete()
    autodiscover_modules("tasks")
    beat(patience=0)
    _keep_doing(Helper(lane).help_once, SECONDS_BETWEEN_OFFERS_OF_HELP)
    if lane == Lane.QUICK:
        _keep_doing(chores_do, SECONDS_BETWEEN_CHORES)
    consumer = lane_task(lane).huey.create_consumer(
        workers=THREADS[lane],
        periodic=False,
        initial_delay=0.05,
        max_delay=0.5,
        graceful_signal="TERM",
        shutdown_timeout=SECONDS_TO_FINISH,
    )
    try:
        with beating(beat):
            consumer.run()
    finally:
        chunks_in_hand_give_back()
        jobs_in_hand_put_back()
        Worker.objects.filter(name=name).delete()
