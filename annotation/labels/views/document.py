from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from annotation.corpora.models import Document
from annotation.corpora.reshaping import successors_of
from annotation.corpora.selectors import documents_visible, sentences_of
from annotation.labels.cards import Card, cards_around, cards_json
from annotation.labels.threads import threads_read, threads_visible
from annotation.labels.views.editing import sentence_or_404
from annotation.labels.views.pages import editor_context
from defreview.accounts.access import Access, project_view

SENTENCES_PER_PAGE = 150


@dataclass(frozen=True)
class Paragraph:
    """`heading` is its section's, where that starts with it."""

    heading: str
    cards: list[Card]


def _paragraphs(document: Document, cards: Sequence[Card]) -> Iterator[Paragraph]:
    def place(card: Card) -> tuple[int | None, int]:
        # A collection's sentences are unrelated, so each stands alone.
        return card.sentence.section, card.sentence.pk if document.collection else card.sentence.paragraph

    last_section = None
    for (section, _), group in groupby(cards, key=place):
        heading = "" if section is None or section == last_section else document.sections[section]
        yield Paragraph(heading, list(group))
        last_section = section


@require_safe
@project_view()
def document(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    row = get_object_or_404(documents_visible(access.project), pk=pk)
    paginator = Paginator(sentences_of(row).values_list("pk", flat=True), SENTENCES_PER_PAGE)
    page = paginator.get_page(request.GET.get("page"))
    shown = set(page)
    cards = cards_around(access, shown)
    flags = threads_visible(access).filter(sentence__in=shown, resolved_at=None)
    threads = threads_read(access, flags.order_by("sentence__start", "pk"))
    context = {
        "document": row,
        "page": page,
        "paragraphs": list(_paragraphs(row, cards[: len(shown)])),
        "threads": threads,
        "flagged": {thread.flag.sentence_id for thread in threads},
    }
    is_active = row.state == Document.State.READY and not access.project.archived_at
    if is_active and (access.is_annotator or access.is_lead):
        context |= {"cards": cards_json(access, cards), **editor_context(access)}
    return render(request, "labels/document.html", context)


@require_safe
@project_view()
def sentence(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """The page of its document that shows the sentence, or what has become of it."""
    successors = successors_of(sentence_or_404(access, pk))
    today = successors[0]
    page = sentences_of(today.document).filter(start__lt=today.start).count() // SENTENCES_PER_PAGE + 1
    address = reverse("labels:document", args=[access.project.slug, today.document_id])
    return redirect(f"{address}?page={page}#s{today.pk}")
