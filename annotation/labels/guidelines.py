from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from annotation.labels.models import Guidelines
from defreview.accounts.models import Project

DEFAULT_TEXT = Path(__file__).with_name("guidelines.md")


@dataclass(frozen=True)
class ShownGuidelines:
    version: int
    html: SafeString


def guidelines_of(project: Project) -> ShownGuidelines:
    latest = Guidelines.objects.filter(project=project).order_by("version").last()
    if latest is None:
        return ShownGuidelines(0, _rendered(DEFAULT_TEXT.read_text(encoding="utf-8")))
    return ShownGuidelines(latest.version, _rendered(latest.markdown))


@lru_cache(maxsize=32)
def _rendered(markdown: str) -> SafeString:
    return SafeString(MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown))
