from defreview.jobs.models import Job
from defreview.jobs.runner import job_run


def run_queued_jobs(*, may_fail=False):
    """Do in this process what a worker would, until nothing waits."""
    while job := Job.objects.filter(status="queued").order_by("-priority", "announced_at", "pk").first():
        job_run(job.pk)
        ended = Job.objects.filter(pk=job.pk, status="failed").first()
        assert may_fail or ended is None, f"{ended.title}: {ended.message}\n{ended.traceback}"
