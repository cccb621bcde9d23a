"""Stored sentences' contexts: what `contexts_in` gives for their whole documents, at less cost per batch."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from threading import Lock

from annotation.corpora.models import Document, Sentence
from annotation.corpora.services import batches
from annotation.text import documents
from extraction.terms.context import Context, Outline

# The queue visits documents in any order, so their outlines, of about 20 kB each, outlast a job.
OUTLINES_KEPT = 2000
_outlines: OrderedDict[tuple[int, str, int], Outline] = OrderedDict()
_keeping = Lock()


def contexts_of(sentences: Sequence[Sentence]) -> list[Context | None]:
    outlines: dict[int, Outline] = {}
    for batch in batches(sorted({sentence.document_id for sentence in sentences})):
        outlines |= _outlines_of(Document.objects.filter(pk__in=batch, collection=False).defer("metadata"))
    return [
        outline.context(row.start, row.section) if (outline := outlines.get(row.document_id)) else None
        for row in sentences
    ]


def _outlines_of(rows: Iterable[Document]) -> dict[int, Outline]:
    by_key = {(row.pk, row.content_hash, row.revision): row for row in rows}
    with _keeping:
        found = {key[0]: _outlines.pop(key) for key in by_key if key in _outlines}
        sections = {row.pk: row.sections for row in by_key.values() if row.pk not in found}
        current = Sentence.objects.filter(document__in=sections, retired_at=None).order_by(
            "document", "start"
        )
        for pk, group in groupby(current.values_list("document", "text", "tokens").iterator(), itemgetter(0)):
            found[pk] = Outline.of(
                [documents.Sentence(text, tokens) for _, text, tokens in group], sections[pk]
            )
        _outlines.update((key, found[key[0]]) for key in by_key if key[0] in found)
        while len(_outlines) > OUTLINES_KEPT:
            _outlines.popitem(last=False)
    return found
