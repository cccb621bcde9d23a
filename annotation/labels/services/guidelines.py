from django.db import transaction

from annotation.labels.guidelines import guidelines_of
from annotation.labels.models import Guidelines
from defreview.accounts.models import Contributor, Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal


class GuidelinesChanged(Refusal):
    """Somebody saved a version that this edit has not seen."""


@transaction.atomic
def guidelines_save(*, project: Project, author: Contributor, markdown: str, base: int) -> int:
    """Return the version that holds the text. Today's text, saved again, makes no new one."""
    project_lock(project.pk)
    latest = guidelines_of(project)
    if markdown.strip() == latest.markdown.strip():
        return latest.version
    if base != latest.version:
        raise GuidelinesChanged(f"{latest.author} saved version {latest.version} while you were editing.")
    return Guidelines.objects.create(
        project=project, version=base + 1, markdown=markdown, author=author
    ).version
