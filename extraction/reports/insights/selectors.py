from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotation.corpora.folding import fold
from annotation.corpora.models import Document
from defreview.accounts.access import Access
from defreview.accounts.models import Project
from extraction.reports.glossary.models import Build, Entry, Pair
from extraction.reports.glossary.spellings import cleaned, digest_of, key_of
from extraction.reports.glossary.staleness import basis_of
from extraction.reports.glossary.visibility import SOUND, pairs_in_use
from extraction.reports.insights.counting import VERSION, Figures, Paper
from extraction.reports.insights.models import Insights


@dataclass(frozen=True)
class Trend:
    """The definitions of a term in each year."""

    name: str
    years: Counter[int | None]


def insights_basis(project: Project, labels_basis: str = "") -> str:
    """It changes with the labels, and with what people merge, split or hide in the glossary."""
    edition = Build.objects.filter(project=project).values_list("edition", flat=True).first()
    return f"{VERSION}:{digest_of(labels_basis or basis_of(project), edition)}"


def insights_of(project: Project) -> dict[str, tuple[Insights, Figures]]:
    """By source. Counts of another version are as good as none."""
    rows = project.insights.filter(basis__startswith=f"{VERSION}:")
    return {row.source: (row, Figures(**row.figures)) for row in rows}


def pairs_counted(project: Project, source: str, access: Access | None = None) -> QuerySet[Pair]:
    """Without what the glossary sets aside or hides."""
    return pairs_in_use(project, access).filter(SOUND, origin=source, entry__is_hidden=False)


def spellings_shown(access: Access, source: str, spellings: Collection[str]) -> set[str]:
    """Those whose entries have a definition that this member may see."""
    entries = dict(Entry.objects.filter(project=access.project, name__in=spellings).values_list("pk", "name"))
    pairs = pairs_counted(access.project, source, access).filter(entry__in=entries)
    return {entries[pk] for pk in pairs.values_list("entry", flat=True)}


def trend_of(project: Project, source: str, term: str, access: Access | None) -> Trend | None:
    """The term may be written in any way that the glossary has merged. Of several, the most defined."""
    spelling = cleaned(term)
    line = f"{fold(spelling)}\n"
    is_spelt_so = Q(key=key_of(spelling)) | Q(folded__startswith=line) | Q(folded__contains=f"\n{line}")
    entries = {entry.pk: entry for entry in Entry.objects.filter(is_spelt_so, project=project)}
    pairs = pairs_counted(project, source, access).filter(entry__in=entries)
    found = sorted(set(pairs.values_list("entry", "document", "sentence")))
    if not found:
        return None
    [(best, _)] = Counter(entry for entry, *_ in found).most_common(1)
    documents = Document.objects.filter(pk__in=pairs.values("document")).values_list("pk", "metadata")
    years = {pk: Paper.described(metadata).year for pk, metadata in documents}
    return Trend(str(entries[best]), Counter(years.get(pk) for entry, pk, _ in found if entry == best))
