"""What an address names, fetched through the project so that no view can forget to."""

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotation.corpora.models import Formula
from annotation.corpora.selectors import VISIBLE, documents_visible
from annotation.gold.browsing import SHOWS, Selection
from defreview.accounts.access import Access
from defreview.accounts.models import Role

READERS = (Role.EXPERT, Role.LEAD)
MAX_QUERY = 250
MAX_DIGITS = 9


def number_or_404(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= MAX_DIGITS):
        raise Http404
    return int(text)


def formula_or_404(access: Access, pk: int) -> Formula:
    formulae = Formula.objects.filter(document__project=access.project, document__state__in=VISIBLE)
    return get_object_or_404(formulae.select_related("document__project", "sentence"), pk=pk)


def selection_of(request: HttpRequest, access: Access) -> Selection:
    document = None
    if pk := request.GET.get("document"):
        document = get_object_or_404(documents_visible(access.project), pk=number_or_404(pk))
    show = request.GET.get("show", "")
    words = request.GET.get("q", "").strip()[:MAX_QUERY]
    return Selection(access.project, document, show if show in SHOWS else "", words)


def may_edit(access: Access) -> bool:
    return access.is_expert and not access.project.archived_at
