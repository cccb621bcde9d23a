import threading
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from defreview.jobs.models import Job
from defreview.jobs.progress import HelperProgress
from defreview.jobs.runner import job_run
from defreview.jobs.services import jobs_sweep
from defreview.jobs.sharing import Share


def run_queued_jobs(*, only="", may_fail=False):
    """Do in this process what a worker would, until nothing waits, or nothing of the kind `only`."""
    autodiscover_modules("tasks")
    waiting = Job.objects.filter(status="queued", **({"kind": only} if only else {}))
    while job := waiting.order_by("-priority", "announced_at", "pk").first():
        job_run(job.pk)
        # One that is left running has met an outage.
        ended = Job.objects.filter(pk=job.pk, status__in=("failed", "running")).first()
        assert may_fail or ended is None, f"{ended.title}: {ended.message}\n{ended.traceback}"


def helper_of(job):
    """Another process's share in the job. Nothing renews its leases or gives its chunk back."""
    return Share(job, HelperProgress(job, lambda: False))


def let_leases_run_out(rows):
    rows.update(lease_until=timezone.now() - timedelta(seconds=1))
    jobs_sweep(lane="quick", announced_before=timezone.now())


@contextmanager
def held_elsewhere(lock):
    """Hold `lock()` on another connection to the database."""
    is_held, may_let_go = threading.Event(), threading.Event()

    def hold():
        with lock():
            is_held.set()
            may_let_go.wait()
        connection.close()

    thread = threading.Thread(target=hold, daemon=True)
    thread.start()
    assert is_held.wait(60)
    try:
        yield
    finally:
        may_let_go.set()
        thread.join()
