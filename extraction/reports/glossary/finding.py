"""The pairs that a project's curated labels and suggestions hold."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from annotation.corpora.models import Sentence
from annotation.corpora.selectors import sentences_in_use
from annotation.corpora.services import batches
from annotation.labels.models import Suggestion
from annotation.labels.sampling import is_bare
from annotation.labels.selectors import curations_current, curations_in_use
from annotation.text.labels import Labels, Link, Span
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress
from extraction.reports.glossary.acronyms import introduced_in
from extraction.reports.glossary.doubts import doubts_across
from extraction.reports.glossary.merging import acronyms_resolve, pair_read
from extraction.reports.glossary.models import Pair
from extraction.reports.glossary.spellings import digest_of

_SHARES = [Project(blind_share=share) for share in range(101)]
_SENTENCE = ("sentence_id", "sentence__document_id", "sentence__text")
# A span's words, and the span unless it stands in another sentence.
_Half = tuple[str, Span | None]


@dataclass(frozen=True)
class _Labelled:
    sentence: int
    document: int
    text: str
    labels: Labels
    curation: int | None = None
    confidence: float | None = None


def _labelled(project: Project) -> list[_Labelled]:
    """Suggestions are read first, so that a sentence that is curated meanwhile is not lost."""
    suggestions = Suggestion.objects.filter(
        ~Exists(curations_current().filter(sentence=OuterRef("pk"))),
        sentence__in=sentences_in_use(project),
        labels__spans__0__isnull=False,
    )
    found = {
        pk: _Labelled(pk, document, text, Labels.from_json(labels), confidence=confidence)
        for pk, document, text, labels, confidence in suggestions.values_list(
            *_SENTENCE, "labels", "confidence"
        )
    }
    curations = curations_in_use(project).filter(annotation__labels__spans__0__isnull=False)
    for pk, document, text, labels, curation in curations.values_list(*_SENTENCE, "annotation__labels", "pk"):
        found[pk] = _Labelled(pk, document, text, Labels.from_json(labels), curation=curation)
    return [found[pk] for pk in sorted(found)]


def _links(labels: Labels) -> tuple[Link, ...]:
    """Where nothing is linked, as in a file of tags, each definition belongs to the nearest term."""
    spans = labels.spans
    terms = [index for index, span in enumerate(spans) if span.label == "term"]
    if labels.links or labels.far_links or not terms:
        return labels.links
    return tuple(
        Link(
            min(terms, key=lambda term: max(span.start - spans[term].end, spans[term].start - span.end)),
            index,
        )
        for index, span in enumerate(spans)
        if span.label == "definition"
    )


def _halves(row: _Labelled, far_texts: Mapping[str, str]) -> Iterator[tuple[_Half, _Half]]:
    here = [(span.text_in(row.text), span) for span in row.labels.spans]
    for link in _links(row.labels):
        yield here[link.term], here[link.definition]
    for far in row.labels.far_links:
        if words := far_texts.get(far.sentence, "")[far.start : far.end]:
            near = here[far.span]
            yield (near, (words, None)) if near[1].label == "term" else ((words, None), near)


def _pair(project: Project, row: _Labelled, term: _Half, definition: _Half) -> Pair:
    pair = Pair(
        project_id=project.pk,
        document_id=row.document,
        sentence_id=row.sentence,
        term=term[0],
        definition=" ".join(definition[0].split()),
        origin=Pair.Origin.CURATED if row.curation else Pair.Origin.SUGGESTED,
        curation=row.curation,
        confidence=row.confidence,
    )
    if not row.curation:
        pair.bare_from = bisect_left(_SHARES, True, key=lambda share: is_bare(share, row.text))
    if term[1]:
        pair.term_start, pair.term_end = term[1].start, term[1].end
    if definition[1]:
        pair.definition_start, pair.definition_end = definition[1].start, definition[1].end
    pair.digest = digest_of(pair.term, pair.term_start, pair.definition, pair.definition_start)
    pair_read(pair, row.text)
    return pair


def _far_texts(project: Project, rows: Collection[_Labelled]) -> dict[str, str]:
    """Retired sentences too, since a link's offsets count in the text that it was made on."""
    ids = sorted({far.sentence for row in rows for far in row.labels.far_links})
    sentences = Sentence.objects.filter(project=project).values_list("public_id", "text")
    return {id_: text for some in batches(ids) for id_, text in sentences.filter(public_id__in=some)}


def pairs_found(project: Project, progress: Progress) -> tuple[list[Pair], dict[str, str]]:
    """Unsaved pairs, and the keys of the bare acronyms that joined a long form, with that form's key."""
    progress.update(0, "Reading the labels")
    rows = _labelled(project)
    far_texts = _far_texts(project, rows)
    pairs: dict[object, Pair] = {}
    for row in sorted(rows, key=lambda row: row.curation is None):
        for term, definition in _halves(row, far_texts):
            pair = _pair(project, row, term, definition)
            is_near = term[1] and definition[1]
            # Both of its sentences may hold a far link.
            identity = (row.sentence, pair.digest) if is_near else (row.document, pair.term, pair.definition)
            if pair.spelling and pair.definition:
                pairs.setdefault(identity, pair)
    found = list(pairs.values())
    progress.update(0.5, "Looking up acronyms")
    # Acronyms are introduced, and authors cited, in brackets.
    bracketed = sentences_in_use(project).filter(text__contains="(")
    texts = list(bracketed.values_list("document_id", "pk", "text")) if found else []
    moved = acronyms_resolve(
        found, ((*forms, document, pk) for document, pk, text in texts for forms in introduced_in(text))
    )
    doubts_across(found, (text for *_, text in texts))
    return found, moved
