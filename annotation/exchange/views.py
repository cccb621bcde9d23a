from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_safe

from annotation.exchange.catalogue import CORPORA
from annotation.exchange.exports import EXPORT_FORMATS
from annotation.exchange.files import check_size
from annotation.exchange.forms import ImportForm
from annotation.exchange.public import address_of, corpus_enqueue
from annotation.exchange.services import article_enqueue, import_enqueue
from annotation.formats.reading import MAX_FILE_BYTES
from defreview.accounts.access import Access, project_view, refused, signed_in
from defreview.accounts.models import Role
from defreview.accounts.selectors import may_create_projects
from defreview.errors import REFUSALS


def uploads(request: HttpRequest) -> list[tuple[str, bytes]]:
    files = request.FILES.getlist("files")
    for file in files:
        check_size(file.name or "", file.size or 0)
    return [(file.name or "upload", file.read()) for file in files]


@require_http_methods(["GET", "POST"])
@project_view(Role.LEAD)
def import_text(request: HttpRequest, access: Access) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if not form.is_valid():
        context = {"form": form, "limit": MAX_FILE_BYTES // 2**20, "has_wiki": bool(settings.WIKI_URL)}
        return render(request, "exchange/import.html", context)
    project, user, given = access.project, access.user, form.cleaned_data
    for name, data in uploads(request):
        import_enqueue(project=project, name=name, data=data, format=given["format"], user=user)
    if given["text"].strip():
        data = given["text"].encode()
        import_enqueue(
            project=project,
            name="Pasted text",
            data=data,
            format=given["format"],
            title=given["title"],
            user=user,
        )
    if given["article"]:
        article_enqueue(project=project, article=given["article"], user=user)
    return redirect("console:project", project.slug)


@require_safe
@project_view(Role.LEAD)
def report(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    found = get_object_or_404(access.project.import_reports, pk=pk)
    return render(request, "exchange/report.html", {"report": found})


@require_safe
@project_view(Role.LEAD)
def export(request: HttpRequest, access: Access, format: str) -> StreamingHttpResponse:
    if format not in EXPORT_FORMATS:
        raise Http404
    chosen = EXPORT_FORMATS[format]
    response = StreamingHttpResponse(chosen.write(access.project), f"{chosen.content_type}; charset=utf-8")
    name = access.project.slug + chosen.extension
    response["Content-Disposition"] = content_disposition_header(as_attachment=True, filename=name) or ""
    return response


@require_http_methods(["GET", "POST"])
def public_corpora(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not may_create_projects(user):
        raise PermissionDenied("Only leads add corpora.")
    if request.method == "GET":
        corpora = [
            (corpus, [(file, address_of(file)) for file in corpus.files]) for corpus in CORPORA.values()
        ]
        return render(request, "exchange/corpora.html", {"corpora": corpora})
    if request.POST.get("corpus") not in CORPORA:
        raise Http404
    try:
        project = corpus_enqueue(corpus=CORPORA[request.POST["corpus"]], uploads=uploads(request), user=user)
    except REFUSALS as refusal:
        return refused(request, refusal, request.path)
    return redirect("console:project", project.slug)
