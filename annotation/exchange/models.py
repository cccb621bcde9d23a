from django.db import models

from annotation.corpora.models import Document
from defreview.accounts.models import Project, User
from defreview.jobs.models import Job
from defreview.wording import counted


def summary(documents: int, sentences: int, labelled: int, decisions: int, duplicates: int) -> str:
    added = [
        counted(number, noun)
        for number, noun in (
            (documents, "document"),
            (sentences, "sentence"),
            (labelled, "labelled sentence"),
            (decisions, "gold change"),
        )
        if number
    ]
    told = f"Added {', '.join(added)}." if added else "Nothing new."
    if duplicates:
        told += f" {counted(duplicates, 'document')} {'was' if duplicates == 1 else 'were'} there already."
    return told


class Batch(models.Model):
    """Files that were given together: previewed, imported, reported and undone as one."""

    class State(models.TextChoices):
        WAITING = "waiting"
        # It stays so if its job is cancelled or fails.
        IMPORTING = "importing"
        DONE = "done"
        UNDONE = "undone"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="batches")
    name = models.CharField(max_length=300)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    started_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    # The job that previews or imports it. A command has none.
    job = models.ForeignKey(Job, null=True, on_delete=models.SET_NULL, related_name="+")
    # A `plans.Plan`.
    plan = models.JSONField(default=dict)
    # Rises whenever the files or the plan change, which ends the preview.
    revision = models.PositiveIntegerField(default=0)
    # A `previews.Preview`.
    preview = models.JSONField(null=True)
    # About the files that were skipped. Those that were read have their own.
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name


class Upload(models.Model):
    """A file that waits for its batch to be imported. One that is too large has its size, and no content."""

    batch = models.ForeignKey(Batch, on_delete=models.CASCADE, related_name="uploads")
    path = models.TextField()
    size = models.PositiveBigIntegerField()
    file = models.FileField(max_length=300, blank=True)

    def __str__(self) -> str:
        return self.path


class ImportReport(models.Model):
    """What came of one file or public corpus."""

    STOPPED = "The import has not reached the end of this file."

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="import_reports")
    batch = models.ForeignKey(Batch, on_delete=models.CASCADE, related_name="reports")
    name = models.TextField()
    format = models.CharField(max_length=30, blank=True)
    # Why the file was refused, with its name and line.
    error = models.TextField(blank=True)
    documents = models.PositiveIntegerField(default=0)
    duplicates = models.PositiveIntegerField(default=0)
    sentences = models.PositiveIntegerField(default=0)
    labelled = models.PositiveIntegerField(default=0)
    decisions = models.PositiveIntegerField(default=0)
    # Everything that was skipped or adjusted, each with its file and line.
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return summary(self.documents, self.sentences, self.labelled, self.decisions, self.duplicates)


class Addition(models.Model):
    """What it takes to undo one step of an import: a new document, or something added to an older one."""

    report = models.ForeignKey(ImportReport, on_delete=models.CASCADE, related_name="additions")
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="additions")
    is_new = models.BooleanField(default=False)
    # Ids of the annotations that were added, and of the annotations and curations that gave way to them.
    annotations = models.JSONField(default=list)
    superseded = models.JSONField(default=list)
    displaced = models.JSONField(default=list)
    # Ids of the sentences that got a suggestion, and of the gold's changes.
    suggested = models.JSONField(default=list)
    changes = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Addition to document {self.document_id}"
