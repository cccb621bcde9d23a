"""One huey queue per lane: in SQLite, or in Redis when REDIS_URL is set."""

from functools import cache
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.module_loading import import_string
from huey import PriorityRedisHuey, SqliteHuey
from huey.serializer import SignedSerializer


def _run(job_id: int) -> None:
    # By name, because the worker's services announce jobs through this module.
    import_string("defreview.jobs.worker.job_take")(job_id)


@cache
def lane_task(lane: str) -> Any:
    """The lane's one task; its `huey` attribute is the queue."""
    options = {
        "immediate": False,
        "results": False,
        # Messages are pickles, so only ours may be opened.
        "serializer": SignedSerializer(secret=settings.SECRET_KEY, salt="defreview.jobs"),
    }
    name = f"defreview-{lane}"
    if settings.REDIS_URL:
        # Sites that share a Redis would take each other's messages, and could not open them.
        site = salted_hmac("defreview.jobs.queues", "").hexdigest()[:12]
        huey = PriorityRedisHuey(f"{name}-{site}", url=settings.REDIS_URL, **options)
    else:
        huey = SqliteHuey(name, filename=str(settings.HOME / "queue.sqlite3"), timeout=20, **options)
    return huey.task(name="run_job")(_run)
