from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotation.corpora.models import Document, Formula, Sentence
from annotation.corpora.selectors import documents_visible
from annotation.corpora.services import document_rename, document_set_state
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role

DOCUMENTS_PER_PAGE = 50
STATE_CHANGES = {
    "archive": (Document.State.ARCHIVED, "Archived"),
    "restore": (Document.State.READY, "Restored"),
    "delete": (Document.State.DELETING, "Deleted"),
}


@require_safe
@project_view()
def documents(request: HttpRequest, access: Access) -> HttpResponse:
    found = documents_visible(access.project).only("title", "state", "project")
    wanted = request.GET.get("q", "").strip()
    # Matched here, because the two databases fold letter case differently.
    matching = [row for row in found if wanted.casefold() in row.title.casefold()] if wanted else found
    page = Paginator(matching, DOCUMENTS_PER_PAGE).get_page(request.GET.get("page"))
    shown = list(page)
    sentences = Sentence.objects.filter(document__in=shown, retired_at=None, excluded=False).values(
        "document"
    )
    is_curated = Q(curations__isnull=False, curations__ended_at=None)
    counted = sentences.annotate(all=Count("pk", distinct=True), curated=Count("pk", filter=is_curated))
    counts = {row["document"]: row for row in counted}
    formulae = dict(Formula.objects.filter(document__in=shown).values_list("document").annotate(Count("pk")))
    rows = [(row, counts.get(row.pk, {"all": 0, "curated": 0}), formulae.get(row.pk, 0)) for row in shown]
    return render(request, "corpora/documents.html", {"page": page, "rows": rows, "wanted": wanted})


@require_http_methods(["GET", "POST"])
@project_view(Role.LEAD)
def document_settings(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    document = get_object_or_404(documents_visible(access.project), pk=pk)
    if request.method == "GET":
        return render(request, "corpora/document_settings.html", {"document": document})
    if change := STATE_CHANGES.get(request.POST.get("action", "")):
        state, verb = change
        document_set_state(document=document, state=state)
        messages.success(request, f"{verb} “{document.title}”.")
    else:
        document_rename(document=document, title=request.POST.get("title", ""))
        messages.success(request, f"Renamed the document to “{document.title}”.")
    return redirect("corpora:documents", access.project.slug)


@require_safe
@project_view(Role.LEAD)
def document_source(request: HttpRequest, access: Access, pk: int) -> FileResponse:
    source = get_object_or_404(documents_visible(access.project), pk=pk).source
    if source is None:
        raise Http404
    return FileResponse(
        source.file.open("rb"),
        as_attachment=True,
        filename=source.name,
        content_type="application/octet-stream",
    )
