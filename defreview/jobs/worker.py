"""The process that serves one lane."""

import os
import socket
import threading
from datetime import timedelta

from django.db import close_old_connections
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules
from huey import RetryTask

from defreview.jobs.kinds import THREAD_KEEPERS
from defreview.jobs.models import Job, Lane, Worker
from defreview.jobs.queues import lane_task
from defreview.jobs.runner import beating, job_run, jobs_in_hand_put_back
from defreview.jobs.services import jobs_forget_old, jobs_sweep, lease

THREADS = {Lane.QUICK: 3, Lane.SLOW: 1}
# One fewer than the quick lane's threads, so that an import or a pre-label never waits for a retrain.
_keeper_slots = threading.Semaphore(THREADS[Lane.QUICK] - 1)
SECONDS_TO_FINISH = 3
ANNOUNCE_AGAIN_AFTER = timedelta(minutes=1)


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


def serve_lane(lane: Lane) -> None:
    """Run until a signal comes. Jobs in hand get a few seconds to finish, and are then queued again."""
    if lane == Lane.SLOW:
        # Its children would take every core, and hold up the quick lane.
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) - 1)))
    name = f"{socket.gethostname()}:{os.getpid()}"

    def beat(patience: timedelta = ANNOUNCE_AGAIN_AFTER) -> None:
        now = timezone.now()
        Worker.objects.update_or_create(name=name, defaults={"lane": lane, "seen_at": now})
        jobs_sweep(lane=lane, announced_before=now - patience)

    Worker.objects.filter(seen_at__lt=timezone.now() - lease()).delete()
    jobs_forget_old()
    autodiscover_modules("tasks")
    beat(patience=timedelta())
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
        jobs_in_hand_put_back()
        Worker.objects.filter(name=name).delete()
