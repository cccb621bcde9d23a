"""Whether the glossary is behind its labels. Pages ask this, so that no save has to tell it."""

from django.db.models import Count, Max, Sum

from annotation.corpora.selectors import documents_in_use
from annotation.exchange.models import Addition
from annotation.labels.models import Suggestion
from annotation.labels.selectors import curations_current
from defreview.accounts.models import Project
from extraction.reports.glossary.models import Build
from extraction.reports.glossary.spellings import digest_of

# Raise it when the rules change what a rebuild gives.
RULES_VERSION = 5


def basis_of(project: Project) -> str:
    """Ids only rise, curations are ended and never edited, and a newer suggestion has a higher stamp."""
    figures = [
        list(documents_in_use(project).values_list("pk", "revision")),
        curations_current().filter(project=project).aggregate(Count("pk"), Sum("pk")),
        Suggestion.objects.filter(sentence__project=project).aggregate(Count("pk"), Sum("stamp")),
        # Imported suggestions have no stamp.
        Addition.objects.filter(report__project=project).aggregate(Count("pk"), Max("pk")),
    ]
    return digest_of(RULES_VERSION, *figures)


def glossary_is_stale(project: Project) -> bool:
    return not Build.objects.filter(project=project, basis=basis_of(project)).exists()
