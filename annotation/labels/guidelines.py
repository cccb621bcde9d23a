"""A project's guidelines and their versions. Version 0 is the default text."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.db.models import QuerySet
from django.utils.safestring import SafeString

from annotation.labels.guidelines_markdown import rendered
from annotation.labels.models import Guidelines
from defreview.accounts.models import Project

DEFAULT_TEXT = Path(__file__).with_name("guidelines.md")


@dataclass(frozen=True)
class ShownGuidelines:
    version: int
    markdown: str
    author: str = ""
    created_at: datetime | None = None

    @property
    def html(self) -> SafeString:
        return rendered(self.markdown)


def guidelines_saved(project: Project) -> QuerySet[Guidelines]:
    """Newest first."""
    return Guidelines.objects.filter(project=project).select_related("author").order_by("-version")


def guidelines_of(project: Project, version: int | None = None) -> ShownGuidelines:
    """Today's, or those that held at that version."""
    saved = guidelines_saved(project)
    row = (saved if version is None else saved.filter(version__lte=version)).first()
    if row is None:
        return ShownGuidelines(0, DEFAULT_TEXT.read_text(encoding="utf-8"))
    return ShownGuidelines(row.version, row.markdown, row.author.name, row.created_at)
