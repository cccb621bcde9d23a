"""The process that serves one lane."""

import os
import socket
from datetime import timedelta

from django.utils import timezone

from defreview.jobs.models import Lane, Worker
from defreview.jobs.queues import lane_task
from defreview.jobs.runner import beating, jobs_in_hand_put_back
from defreview.jobs.services import jobs_forget_old, jobs_sweep, lease

# Two, so that an import or a pre-label never waits for a retrain.
THREADS = {Lane.QUICK: 2, Lane.SLOW: 1}
SECONDS_TO_FINISH = 3
ANNOUNCE_AGAIN_AFTER = timedelta(minutes=1)


def serve_lane(lane: Lane) -> None:
    """Run until a signal comes. Jobs in hand get a few seconds to finish, and are then queued again."""
    name = f"{socket.gethostname()}:{os.getpid()}"

    def beat(patience: timedelta = ANNOUNCE_AGAIN_AFTER) -> None:
        now = timezone.now()
        Worker.objects.update_or_create(name=name, defaults={"lane": lane, "seen_at": now})
        jobs_sweep(lane=lane, announced_before=now - patience)

    Worker.objects.filter(seen_at__lt=timezone.now() - lease()).delete()
    jobs_forget_old()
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
