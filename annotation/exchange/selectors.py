from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from annotation.exchange.models import Batch, ImportReport, summary
from defreview.accounts.models import Project
from defreview.wording import counted

_COUNTS = ("documents", "sentences", "labelled", "decisions", "duplicates")


@dataclass(frozen=True)
class Totals:
    """Of a batch's files. One that is being stored, or was when the import stopped, has not `failed`."""

    files: int = 0
    failed: int = 0
    documents: int = 0
    sentences: int = 0
    labelled: int = 0
    decisions: int = 0
    duplicates: int = 0

    def __str__(self) -> str:
        refused = (
            f" {self.failed:,} of {counted(self.files, 'file')} could not be read." if self.failed else ""
        )
        return summary(*(getattr(self, name) for name in _COUNTS)) + refused


def batches_of(project: Project) -> QuerySet[Batch]:
    return project.batches.select_related("job", "started_by").order_by("-pk")


def totals_of(batches: list[Batch]) -> dict[int, Totals]:
    """By batch, in one query."""
    rows = (
        ImportReport.objects.filter(batch__in=batches)
        .values_list("batch")
        .annotate(
            files=Count("pk"),
            failed=Count("pk", filter=~Q(error__in=("", ImportReport.STOPPED))),
            **{f"all_{name}": Coalesce(Sum(name), 0) for name in _COUNTS},
        )
    )
    return {batch.pk: Totals() for batch in batches} | {row[0]: Totals(*row[1:]) for row in rows}


def models_trained_on(batch: Batch) -> list[str]:
    """The live models that read the project's labels or gold while those of this import were among them."""
    totals = totals_of([batch])[batch.pk]
    tasks = [task for task, count in (("terms", totals.labelled), ("identifiers", totals.decisions)) if count]
    first = batch.reports.order_by("pk").first()
    if not (first and tasks):
        return []
    versions = batch.project.model_versions.filter(
        is_live=True, task__in=tasks, labels_read_at__gt=first.created_at
    )
    if batch.state == Batch.State.UNDONE:
        versions = versions.filter(labels_read_at__lt=batch.changed_at)
    return [str(version) for version in versions]
