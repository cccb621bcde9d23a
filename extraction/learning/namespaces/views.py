from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.formats import date_format
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotation.corpora.folding import fold
from annotation.corpora.models import Document
from annotation.exchange.files import check_size
from annotation.text.tex import identifier_key, normalise_identifier
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Project, Role
from defreview.errors import Refusal
from defreview.exhibits import Exhibit, Linked, report_response
from defreview.jobs.pages import render_live
from defreview.jobs.selectors import jobs_context
from defreview.wording import counted
from extraction.identifiers.namespace_discovery import categories_in
from extraction.identifiers.namespaces import Usage
from extraction.learning.namespaces.models import Classification, Namespace, Origin, Survey
from extraction.learning.namespaces.selectors import namespaces_of
from extraction.learning.namespaces.services import (
    DISCOVER,
    classification_remove,
    classification_store,
    discovery_enqueue,
    published_import,
    survey_remove,
)
from extraction.learning.namespaces.summaries import summary_of

READERS = (Role.EXPERT, Role.LEAD)
OVERVIEW = "namespaces/namespaces.html"
USAGES_PER_PAGE = 100
LONGEST_QUERY = 200


def _query(request: HttpRequest) -> str:
    return request.GET.get("q", "").strip()[:LONGEST_QUERY]


def _matching(usages: Sequence[Usage], query: str) -> list[Usage]:
    """A query is an identifier, or else, if it is longer than a letter, part of a meaning."""
    key, words = identifier_key(normalise_identifier(query)), fold(query)
    return [
        usage
        for usage in usages
        if identifier_key(usage.identifier) == key
        or (len(words) > 1 and any(words in fold(text) for text in (usage.definiens, *usage.variants)))
    ]


def _address(project: Project, row: Namespace) -> str:
    return reverse("namespaces:namespace", args=[project.slug, row.pk])


def _overview(project: Project, survey: Survey) -> Exhibit:
    summary = summary_of(survey)
    rows = [
        (Linked(row.name, _address(project, row)), row.purity, row.size, row.identifier_count)
        for row in namespaces_of(project).filter(survey=survey).defer("usages", "elsewhere")
    ]
    title = counted(summary.namespaces, f"{survey.origin} namespace")
    note = f"{summary.headline} {summary.explanation} As of {date_format(survey.created_at, 'j F Y')}."
    return Exhibit(survey.origin, title, ("Namespace", "Purity", "Documents", "Identifiers"), rows, note)


@require_safe
@project_view(*READERS)
def namespaces(request: HttpRequest, access: Access) -> HttpResponse:
    project, query = access.project, _query(request)
    context = jobs_context(project, kinds=[DISCOVER])
    if "HX-Request" in request.headers:
        return (
            render_live(request, OVERVIEW, context) if context["active_jobs"] else HttpResponseClientRefresh()
        )
    surveys = list(project.surveys.order_by("origin"))
    context |= {
        "surveys": surveys,
        "classification": Classification.objects.filter(project=project).first(),
        "query": query,
    }
    if query:
        rows = namespaces_of(project).select_related("survey").order_by("survey__origin", "pk")
        found = [(row, usage) for row in rows for usage in _matching(row.pure().usages, query)]
        context["page"] = Paginator(found, USAGES_PER_PAGE).get_page(request.GET.get("page"))
    exhibits = [_overview(project, survey) for survey in surveys]
    title = f"Namespaces of {project.name}"
    return report_response(request, OVERVIEW, context, title=title, exhibits=exhibits)


@require_safe
@project_view(*READERS)
def namespace(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    row = get_object_or_404(namespaces_of(access.project).select_related("survey"), pk=pk)
    usages, query = row.pure().usages, _query(request)
    usages = tuple(_matching(usages, query)) if query else usages
    members: list[tuple[str | Linked, str]] = [
        (
            Linked(document.title, reverse("labels:document", args=[access.project.slug, document.pk])),
            "; ".join(categories_in(document.metadata)),
        )
        for document in row.documents.filter(state=Document.State.READY).order_by("title", "pk")
    ]
    absent = f"Not in this project: {'; '.join(row.elsewhere)}." if row.elsewhere else ""
    meanings = [
        (usage.identifier, usage.definiens, "; ".join(usage.variants), usage.documents or None, usage.score)
        for usage in usages
    ]
    exhibits = [
        Exhibit("documents", "Documents", ("Document", "Categories"), members, absent),
        Exhibit(
            "identifiers", "Identifiers", ("Identifier", "Meaning", "Also", "Documents", "Score"), meanings
        ),
    ]
    page = Paginator(usages, USAGES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"namespace": row, "page": page, "query": query}
    return report_response(request, "namespaces/namespace.html", context, title=row.name, exhibits=exhibits)


def _upload(request: HttpRequest) -> dict[str, Any] | None:
    if (file := request.FILES.get("file")) is None:
        return None
    check_size(str(file.name), file.size or 0)
    return {"data": file.read(), "name": file.name}


@require_POST
@project_view(Role.LEAD)
def discover(request: HttpRequest, access: Access) -> HttpResponse:
    if upload := _upload(request):
        classification_store(project=access.project, **upload)
    ignore_categories = "ignore_categories" in request.POST
    discovery_enqueue(project=access.project, ignore_categories=ignore_categories, user=access.user)
    return redirect("namespaces:namespaces", access.project.slug)


@require_POST
@project_view(Role.LEAD)
def import_published(request: HttpRequest, access: Access) -> HttpResponse:
    if (upload := _upload(request)) is None:
        raise Refusal("Choose the file of the namespaces, nd.json.")
    survey = published_import(project=access.project, **upload)
    messages.success(request, f"Imported {summary_of(survey).headline}")
    return redirect("namespaces:namespaces", access.project.slug)


@require_POST
@project_view(Role.LEAD)
def remove(request: HttpRequest, access: Access) -> HttpResponse:
    what = request.POST.get("what")
    if what == "classification":
        classification_remove(project=access.project)
    elif what in Origin.values:
        survey_remove(project=access.project, origin=what)
    else:
        raise Refusal("Choose what to remove.")
    return redirect("namespaces:namespaces", access.project.slug)
