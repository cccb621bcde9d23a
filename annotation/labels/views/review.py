"""The editor over a list of sentences that another screen chose."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotation.corpora.models import Document, Sentence
from annotation.corpora.reshaping import successors_of
from annotation.corpora.selectors import VISIBLE
from annotation.labels.cards import cards_around, cards_json
from annotation.labels.forms import CardsForm, cleaned
from annotation.labels.views.pages import editor_context
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role

MAX_REVIEWED = 1000


def review_page(
    request: HttpRequest, access: Access, *, sentences: Sequence[int], title: str, back: str
) -> HttpResponse:
    """Offer the first MAX_REVIEWED of `sentences`, in that order. `back` is the address to return to."""
    if not (access.is_annotator or access.is_lead):
        raise PermissionDenied("Only annotators and leads can change labels.")
    listed = list(dict.fromkeys(sentences[:MAX_REVIEWED]))
    editable = access.project.sentences.filter(pk__in=listed, document__state=Document.State.READY)
    known = set(editable.values_list("pk", flat=True))
    context = {
        "sentences": [pk for pk in listed if pk in known],
        "is_cut": len(sentences) > MAX_REVIEWED,
        "limit": MAX_REVIEWED,
        "title": title,
        "back": back,
    }
    return render(request, "labels/review.html", context | editor_context(access))


@require_safe
@project_view(Role.ANNOTATOR, Role.LEAD)
def cards(request: HttpRequest, access: Access) -> HttpResponse:
    """For each `sentence`, today's sentences that hold its text, and their cards."""
    wanted = cleaned(CardsForm, {"sentence": request.GET.getlist("sentence")})["sentence"]
    rows = Sentence.objects.filter(pk__in=wanted, project=access.project, document__state__in=VISIBLE)
    today = {row.pk: [successor.pk for successor in successors_of(row)] for row in rows}
    shown = cards_around(access, {pk for successors in today.values() for pk in successors})
    return JsonResponse({"today": today, "cards": cards_json(access, shown)})
