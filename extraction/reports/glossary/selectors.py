"""The glossary as it is listed. Every count is taken over the pairs that the reader may see."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Case, Count, F, Q, QuerySet, When

from annotation.corpora.folding import fold
from annotation.corpora.models import Document
from annotation.labels.search_words import phrases_of
from defreview.accounts.access import Access
from defreview.accounts.models import Project
from extraction.reports.glossary.building import keys_connected, keys_moved
from extraction.reports.glossary.models import Decision, Entry, Pair
from extraction.reports.glossary.visibility import CONFIRMED, SOUND, pairs_in_use

SHOWS = {
    "": "All",
    "confirmed": "Confirmed",
    "differing": "Differing",
    "aside": "Set aside",
    "hidden": "Hidden",
}
MOST_WORDS = 8


@dataclass(frozen=True)
class Definition:
    """One wording, with every pair that has it, the best first."""

    pairs: list[Pair]

    @property
    def pair(self) -> Pair:
        return self.pairs[0]

    @property
    def is_confirmed(self) -> bool:
        return self.pair.is_confirmed

    @cached_property
    def elsewhere(self) -> list[Pair]:
        """One pair of each further sentence."""
        return list({pair.sentence_id: pair for pair in self.pairs}.values())[1:]

    @cached_property
    def documents(self) -> list[Document]:
        return list(dict.fromkeys(pair.document for pair in self.pairs))


@dataclass(frozen=True)
class Article:
    """An entry with the pairs that are shown of it, ranked. It has at least one."""

    entry: Entry
    pairs: list[Pair]

    @cached_property
    def definitions(self) -> list[Definition]:
        alike = defaultdict(list)
        for pair in self.pairs:
            alike[pair.folded].append(pair)
        return [Definition(pairs) for pairs in alike.values()]

    @property
    def best(self) -> Definition:
        return self.definitions[0]

    @property
    def documents(self) -> int:
        return len({pair.document_id for pair in self.pairs})

    @property
    def senses(self) -> int:
        return len({pair.sense for pair in self.pairs} - {None})

    @property
    def variants(self) -> list[str]:
        """Its other names, apart from those that differ only in letter case."""
        forms = {fold(self.entry.name): ""}
        for form in (self.entry.acronym, *(each for p in self.pairs for each in (p.spelling, p.long_form))):
            forms.setdefault(fold(form), form)
        return list(filter(None, forms.values()))


@dataclass(frozen=True)
class Listing:
    """A part of the glossary: `show` is one of SHOWS, and `words` are sought in names and definitions."""

    project: Project
    access: Access | None = None
    show: str = ""
    words: str = ""
    document: Document | None = None
    is_alphabetical: bool = False

    @property
    def pairs(self) -> QuerySet[Pair]:
        pairs = pairs_in_use(self.project, self.access).filter(entry__is_hidden=self.show == "hidden")
        if self.document:
            pairs = pairs.filter(document=self.document)
        return pairs.filter({"confirmed": CONFIRMED, "aside": ~SOUND, "hidden": Q()}.get(self.show, SOUND))

    @cached_property
    def phrases(self) -> list[str]:
        return [phrase.text for phrase in phrases_of(self.words)[:MOST_WORDS]]

    def names(self, entry: Entry) -> bool:
        return all(phrase in entry.folded for phrase in self.phrases)

    def shown_of(self, article: Article) -> Definition:
        """The best definition that explains why the search found the entry."""
        sought = [phrase for phrase in self.phrases if phrase not in article.entry.folded]
        fitting = (each for each in article.definitions if all(x in each.pair.folded for x in sought))
        return next(fitting, article.best)

    def entry_ids(self) -> QuerySet[Pair, Any]:
        """The closest names first, if there are words; then the terms that most documents define."""
        pairs, order = self.pairs, list[Any]()
        if phrases := self.phrases:
            found = pairs.filter(*(Q(entry__folded__contains=x) | Q(folded__contains=x) for x in phrases))
            pairs, whole = pairs.filter(entry__in=found.values("entry")), " ".join(phrases)
            closeness = (
                Q(entry__folded__startswith=f"{whole}\n") | Q(entry__folded__contains=f"\n{whole}\n"),
                Q(*(Q(entry__folded__contains=each) for each in phrases)),
            )
            order = [Case(*(When(each, then=step) for step, each in enumerate(closeness)), default=2)]
        rows = pairs.values("entry").annotate(
            # A symbol means something else in each document, so symbols come last.
            documents=Count("document", distinct=True, filter=Q(is_symbol=False)),
            confirmed=Count("pk", filter=CONFIRMED),
            size=Count("pk"),
            senses=Count("sense", distinct=True),
        )
        if self.show == "differing":
            rows = rows.filter(senses__gt=1)
        if not self.is_alphabetical:
            order += ["-documents", "-confirmed", "-size"]
        return rows.order_by(*order, "entry__folded", "entry").values_list("entry", flat=True)

    def articles(self, ids: Sequence[int] | None = None) -> Iterator[Article]:
        """Of those entries in that order, or of all that it lists."""
        found = articles_of(self.pairs if ids is None else self.pairs.filter(entry__in=ids))
        return (found[pk] for pk in (self.entry_ids() if ids is None else ids) if pk in found)


def articles_of(pairs: QuerySet[Pair]) -> dict[int, Article]:
    """By the entry's id."""
    rows = list(pairs.annotate(public_id=F("sentence__public_id")).order_by("rank", "pk"))
    # Not joined, since many pairs share each of them.
    entries = Entry.objects.in_bulk({pair.entry_id for pair in rows})
    documents = Document.objects.defer("sections").in_bulk({pair.document_id for pair in rows})
    articles: dict[int, Article] = {}
    for pair in rows:
        if pair.entry_id in entries and pair.document_id in documents:
            pair.entry, pair.document = entries[pair.entry_id], documents[pair.document_id]
            pair.sentence_name = pair.public_id
            articles.setdefault(pair.entry_id, Article(pair.entry, [])).pairs.append(pair)
    return articles


def decisions_of(project: Project, entry: Entry | None = None) -> QuerySet[Decision]:
    """Newest first: all, or those on an entry and on the entries that it was merged with or split from."""
    decisions = Decision.objects.filter(project=project)
    if entry:
        joining = decisions.filter(undone_at=None).exclude(target="")
        keys = keys_connected(joining, [entry.key], keys_moved(project))
        decisions = decisions.filter(Q(key__in=keys) | Q(target__in=keys))
    return decisions.select_related("author", "undone_by").order_by("-pk")


def entries_shown(access: Access, keys: Iterable[str]) -> dict[str, Entry]:
    """Those of the keys whose entries have a page for this member."""
    entries = Entry.objects.filter(project=access.project, key__in=list(keys))
    seen = pairs_in_use(access.project, access).filter(entry__in=entries)
    return {entry.key: entry for entry in entries.filter(pk__in=seen.values("entry"))}


def year_of(document: Document) -> str:
    """An imported file may hold anything under that key."""
    year = document.metadata.get("year")
    return str(year) if isinstance(year, int | str) else ""


def source_of(document: Document) -> str:
    return f"{document.title} ({year})" if (year := year_of(document)) else document.title
