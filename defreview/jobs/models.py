from django.db import models

from defreview.accounts.models import Project, User


class Lane(models.TextChoices):
    QUICK = "quick"
    SLOW = "slow"


class Job(models.Model):
    """The truth about a piece of background work; a queue message only names it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=300)
    arguments = models.JSONField(default=dict)
    # Jobs with one key do the same work: one of them may wait and one may run.
    key = models.CharField(max_length=200)
    lane = models.CharField(max_length=10, choices=Lane)
    priority = models.SmallIntegerField()
    started_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    # Counts every claim, so that a worker whose lease ran out can no longer write.
    attempt = models.PositiveIntegerField(default=0)
    interruptions = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    announced_at = models.DateTimeField(null=True)
    # Of a job that workers share: how many chunks have been cut off it, and the work of the last one.
    chunks_cut = models.PositiveIntegerField(default=0, db_default=0)
    last_cut = models.JSONField(null=True)
    fraction = models.FloatField(null=True)
    # What is being done, what came of it, or why it failed.
    message = models.TextField(blank=True)
    traceback = models.TextField(blank=True)
    result_url = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=models.Q(status="queued"), name="one_queued"),
            models.UniqueConstraint(fields=["key"], condition=models.Q(status="running"), name="one_running"),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_active(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)

    @property
    def can_cancel(self) -> bool:
        # People were told that what it deletes is gone.
        return self.is_active and not self.kind.startswith("delete-")

    @property
    def can_retry(self) -> bool:
        return self.status in (self.Status.FAILED, self.Status.CANCELLED)


class Chunk(models.Model):
    """A part of a shared job that has been begun and not finished. Their ids are in the job's order."""

    job = models.ForeignKey(Job, on_delete=models.CASCADE, related_name="chunks")
    work = models.JSONField()
    attempt = models.PositiveIntegerField(default=1)
    interruptions = models.PositiveSmallIntegerField(default=0)
    # Empty once its worker has given it back.
    lease_until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Chunk {self.pk} of job {self.job_id}"


class Worker(models.Model):
    """A worker process's sign of life."""

    name = models.CharField(max_length=300, unique=True)
    lane = models.CharField(max_length=10, choices=Lane)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
