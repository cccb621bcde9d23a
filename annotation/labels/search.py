"""Finding sentences. Every filter looks only at what the member who searches may see.

A sentence's labels are the chosen person's answer. With no person chosen they are the curated labels, or else
an answer, or else the suggestion.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.functions import Cast, Coalesce

from annotation.corpora.folding import fold
from annotation.corpora.models import Document, Sentence
from annotation.corpora.selectors import VISIBLE
from annotation.labels.models import Annotation, QueueItem, Suggestion
from annotation.labels.sampling import is_bare
from annotation.labels.search_words import Phrase, phrases_of
from annotation.labels.selectors import curation_waiting, curations_current, visible_to
from annotation.labels.threads import threads_visible
from annotation.text.labels import Labels
from defreview.accounts.access import Access

WITHIN = {"term": "Inside a term", "definition": "Inside a definition"}
LABELS = {"term": "A term", "definition": "A definition", "pair": "Both", "none": "No definition"}
STATES = {
    "open": "In the queue",
    "waiting": "Waiting for a lead",
    "curated": "Curated",
    "excluded": "Not a sentence",
}
FLAGS = {"open": "An open one", "any": "Open or resolved"}
# Both databases write stored labels so.
_TERM, _DEFINITION = '"label": "term"', '"label": "definition"'
_WRITTEN = {
    "term": [_TERM],
    "definition": [_DEFINITION],
    "pair": [_TERM, _DEFINITION],
    "none": ['"spans": []'],
}


@dataclass(frozen=True)
class Search:
    """A sentence must meet all that is given. The confidence is its suggestion's, bounds included."""

    words: str = ""
    within: str = ""
    label: str = ""
    state: str = ""
    person: int | None = None
    flag: str = ""
    document: int | None = None
    min_confidence: float | None = None
    max_confidence: float | None = None

    @cached_property
    def phrases(self) -> list[Phrase]:
        return phrases_of(self.words)

    @property
    def by_confidence(self) -> bool:
        return self.min_confidence is not None or self.max_confidence is not None


def answers_shown(access: Access, search: Search) -> QuerySet[Annotation]:
    """Of one sentence's, the first is the one that counts."""
    visible = Annotation.objects.filter(visible_to(access))
    if search.person:
        return visible.filter(contributor=search.person, status=Annotation.Status.CURRENT)
    is_curated = Exists(curations_current().filter(annotation=OuterRef("pk")))
    ranked = visible.alias(is_curated=is_curated, is_own=Q(contributor=access.contributor))
    return ranked.order_by("-is_curated", "-is_own", "pk")


def _in_state(access: Access, state: str) -> Q:
    match state:
        case "open":
            return Q(Exists(QueueItem.objects.filter(pk=OuterRef("pk"), is_open=True)))
        case "waiting":
            return Q(pk__in=curation_waiting(access.project).values("pk"))
        case "curated":
            return Q(pk__in=curations_current().filter(project=access.project).values("sentence"))
    return Q()


def _candidates(access: Access, search: Search) -> QuerySet[Sentence]:
    """All that the database can check, short of the labels. It reads no column that the index lacks."""
    documents = Document.objects.filter(project=access.project)
    rows = access.project.sentences.filter(retired_at=None, excluded=search.state == "excluded")
    if search.document:
        rows = rows.filter(
            Exists(documents.filter(pk=search.document, state__in=VISIBLE)), document=search.document
        )
    else:
        rows = rows.exclude(document__in=documents.exclude(state=Document.State.READY))
    for phrase in search.phrases:
        rows = rows.filter(search_text__contains=phrase.text)
    if search.person:
        rows = rows.filter(pk__in=answers_shown(access, search).values("sentence"))
    if search.flag:
        threads = threads_visible(access).filter(Q(resolved_at=None) if search.flag == "open" else Q())
        rows = rows.filter(pk__in=threads.values("sentence"))
    if search.by_confidence:
        bounds = {"confidence__gte": search.min_confidence, "confidence__lte": search.max_confidence}
        given = {lookup: bound for lookup, bound in bounds.items() if bound is not None}
        rows = rows.filter(pk__in=Suggestion.objects.filter(**given).values("pk"))
    return rows.filter(_in_state(access, search.state))


def _labelled(rows: QuerySet[Sentence], access: Access, search: Search) -> QuerySet[Any]:
    """Those with the labels that are asked for, as the text `labels`. `answer` is None for a suggestion."""

    def written(holders: QuerySet[Any]) -> Subquery:
        return Subquery(holders.filter(sentence=OuterRef("pk")).values_list(Cast("labels", TextField()))[:1])

    answer = written(answers_shown(access, search))
    labelled: QuerySet[Any] = rows.annotate(
        answer=answer, labels=Coalesce(answer, written(Suggestion.objects.all()))
    )
    for piece in {*_WRITTEN.get(search.label, ()), *_WRITTEN.get(search.within, ())}:
        labelled = labelled.filter(labels__contains=piece)
    return labelled


def _holds(phrases: Sequence[Phrase], folded: Sequence[str]) -> bool:
    return all(any(phrase.pattern.search(text) for text in folded) for phrase in phrases)


def _matching(access: Access, search: Search, after: int) -> Iterator[int]:
    rows: QuerySet[Any] = _candidates(access, search).filter(pk__gt=after).order_by("pk")
    by_labels = bool(search.label or search.within)
    may_withhold = access.project.blind_share and (by_labels or search.by_confidence)
    whole = [phrase for phrase in search.phrases if phrase.is_whole]
    is_inside = search.within and search.phrases
    columns = ["pk"]
    columns += ["search_text"] if whole else []
    columns += ["text"] if may_withhold or is_inside else []
    if by_labels or may_withhold:
        rows = _labelled(rows, access, search)
        columns += ["answer"] if may_withhold else []
        columns += ["labels"] if is_inside else []

    for row in rows.values(*columns).iterator(chunk_size=500):
        if whole and not _holds(whole, [row["search_text"]]):
            continue
        if may_withhold and row["answer"] is None and is_bare(access.project, row["text"]):
            continue
        if is_inside:
            spans = Labels.from_json(json.loads(row["labels"])).spans
            inside = [fold(span.text_in(row["text"])) for span in spans if span.label == search.within]
            if not _holds(search.phrases, inside):
                continue
        yield row["pk"]


def sentences_found(access: Access, search: Search, *, limit: int, after: int = 0) -> list[int]:
    """The first `limit` ids above `after`, in one query, which stops when it has them."""
    # Outside a transaction PostgreSQL would find every row first. On SQLite one would hold up the writers.
    with transaction.atomic() if connection.vendor == "postgresql" else nullcontext():
        return list(islice(_matching(access, search, after), limit))
