from django.db import models

from defreview.accounts.models import Project


class Source(models.TextChoices):
    # The values are those of the glossary's `Pair.Origin`.
    CURATED = "curated", "Curated labels"
    SUGGESTED = "suggested", "Suggestions"


class Insights(models.Model):
    """A cache of what was counted in one source of a project's labels. The next count replaces it."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="insights")
    source = models.CharField(max_length=10, choices=Source)
    # The fields of `counting.Figures`.
    figures = models.JSONField()
    # A digest of what they were counted from.
    basis = models.CharField(max_length=64)
    counted_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "source"], name="one_count_per_source")]

    def __str__(self) -> str:
        return f"Insights into {self.get_source_display().lower()}"
