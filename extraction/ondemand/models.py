import uuid

from django.db import models

from defreview.accounts.models import User
from defreview.jobs.models import Job


class Extraction(models.Model):
    """A text that waits for a worker, and then what was found in it. It goes with its job."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    job = models.OneToOneField(Job, on_delete=models.CASCADE, related_name="+")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    format = models.CharField(max_length=30)
    # Emptied when the result is there.
    text = models.TextField(blank=True)
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Extraction {self.pk}"
