from django.utils.module_loading import autodiscover_modules

from defreview.jobs.models import Job
from defreview.jobs.runner import job_run


def run_queued_jobs(*, only="", may_fail=False):
    """Do in this process what a worker would, until nothing waits, or nothing of the kind `only`."""
    autodiscover_modules("tasks")
    waiting = Job.objects.filter(status="queued", **({"kind": only} if only else {}))
    while job := waiting.order_by("-priority", "announced_at", "pk").first():
        job_run(job.pk)
        ended = Job.objects.filter(pk=job.pk, status="failed").first()
        assert may_fail or ended is None, f"{ended.title}: {ended.message}\n{ended.traceback}"
