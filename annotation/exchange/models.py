from django.db import models

from defreview.accounts.models import Project
from defreview.wording import counted


class ImportReport(models.Model):
    """What came of one file or public corpus."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="import_reports")
    name = models.CharField(max_length=300)
    documents = models.PositiveIntegerField(default=0)
    duplicates = models.PositiveIntegerField(default=0)
    sentences = models.PositiveIntegerField(default=0)
    labelled = models.PositiveIntegerField(default=0)
    decisions = models.PositiveIntegerField(default=0)
    # Everything that was skipped or adjusted, each with its file and line.
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        added = [
            counted(number, noun)
            for number, noun in (
                (self.documents, "document"),
                (self.sentences, "sentence"),
                (self.labelled, "labelled sentence"),
                (self.decisions, "gold change"),
            )
            if number
        ]
        summary = f"Added {', '.join(added)}." if added else "Nothing new."
        if self.duplicates:
            verb = "was" if self.duplicates == 1 else "were"
            summary += f" {counted(self.duplicates, 'document')} {verb} there already."
        return summary
