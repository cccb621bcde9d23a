"""What scripts look up. Saving never waits for any of it."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_safe

from annotation.corpora.models import Formula
from annotation.corpora.selectors import documents_visible, read_steadily
from annotation.gold.concepts import concepts_of_links, concepts_search
from annotation.gold.notation import Notation
from annotation.gold.sheet import concept_json
from annotation.gold.views.addresses import MAX_QUERY
from annotation.gold.wikimedia.api import TITLES_OR_IDS_PER_REQUEST
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role


@require_safe
@project_view(Role.EXPERT)
def items(request: HttpRequest, access: Access) -> HttpResponse:
    found = concepts_search(access.project, request.GET.get("q", "")[:MAX_QUERY])
    return JsonResponse({"items": [concept_json(each) for each in found.concepts], "notice": found.notice})


@require_safe
@project_view(Role.EXPERT)
def links(request: HttpRequest, access: Access) -> HttpResponse:
    found = concepts_of_links(request.GET.getlist("target")[:TITLES_OR_IDS_PER_REQUEST])
    return JsonResponse({"links": {target: concept_json(concept) for target, concept in found.items()}})


@require_safe
@project_view()
def notation(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    def address(formula: Formula, identifier: str) -> str:
        if not access.is_expert:
            return ""
        page = reverse("gold:formula", args=[access.project.slug, formula.pk])
        return f"{page}?{urlencode({'document': pk, 'identifier': identifier})}"

    document = get_object_or_404(documents_visible(access.project), pk=pk)
    return JsonResponse(read_steadily(document, lambda text: Notation(text, address).json()))
