from collections.abc import Iterator
from io import BytesIO

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotation.exchange.batches import Given, batch_discard, batch_preview, batch_start, batch_upload
from annotation.exchange.catalogue import CORPORA
from annotation.exchange.forms import FORMAT_CHOICES, ImportForm, PlanForm
from annotation.exchange.models import Batch, ImportReport
from annotation.exchange.plans import Plan
from annotation.exchange.public import address_of, corpus_enqueue
from annotation.exchange.selectors import batches_of, models_trained_on, totals_of
from annotation.exchange.services import article_enqueue
from annotation.exchange.undoing import batch_undo, undo_obstacle
from annotation.formats.archives import MAX_FILE_BYTES, MAX_MEMBERS, check_size
from annotation.formats.uploads import Choices
from defreview.accounts.access import Access, project_view, refused, signed_in
from defreview.accounts.models import Role
from defreview.accounts.selectors import may_create_projects
from defreview.errors import REFUSALS, Refusal
from defreview.jobs.selectors import lanes_unserved

PASTED = "Pasted text"
BATCHES_PER_PAGE = 15
FILES_PER_PAGE = 50


def _given(request: HttpRequest) -> list[Given]:
    """A script sends the files' paths beside them, and only the names of those that are too large."""
    files, paths = request.FILES.getlist("files"), request.POST.getlist("paths")
    if len(paths) != len(files):
        paths = [file.name or "upload" for file in files]
    given = [Given(path, file, file.size or 0) for path, file in zip(paths, files, strict=True)]
    return given + [Given(path, BytesIO(), MAX_FILE_BYTES + 1) for path in request.POST.getlist("too_large")]


def _address(batch: Batch) -> str:
    return reverse("exchange:batch", args=[batch.project.slug, batch.pk])


def _uploaded(request: HttpRequest, batch: Batch, plan: Plan | None = None) -> HttpResponse:
    """A script sends many files in several requests, and says if more are to come."""
    if "more" not in request.POST:
        batch_preview(batch=batch, plan=plan)
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"page": _address(batch)})
    return redirect(_address(batch))


@require_http_methods(["GET", "POST"])
@project_view(Role.LEAD)
def import_text(request: HttpRequest, access: Access) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if not form.is_valid():
        return _import_page(request, access, form)
    project, user, given = access.project, access.user, form.cleaned_data
    if given["article"]:
        article_enqueue(project=project, article=given["article"], user=user)
    files = _given(request)
    needs_preview = bool(files) or "preview" in request.POST
    if given["text"].strip():
        data = given["text"].encode()
        files.append(Given(PASTED, BytesIO(data), len(data)))
    if files:
        batch = batch_upload(project=project, files=files, user=user)
        plan = Plan(by_file={PASTED: Choices(given["format"])}, titles={PASTED: given["title"]})
        if needs_preview:
            return _uploaded(request, batch, plan)
        batch_start(batch=batch, plan=plan, user=user)
    return redirect("console:project", project.slug)


def _import_page(request: HttpRequest, access: Access, form: ImportForm) -> HttpResponse:
    earlier = batches_of(access.project).defer("plan", "preview", "notes")
    page = Paginator(earlier, BATCHES_PER_PAGE).get_page(request.GET.get("page"))
    totals = totals_of(list(page))
    context = {
        "form": form,
        "page": page,
        "earlier": [(batch, totals[batch.pk]) for batch in page],
        "formats": [title for _, title in FORMAT_CHOICES],
        "has_wiki": bool(settings.WIKI_URL),
    }
    return render(request, "exchange/import.html", context | _limits())


def _limits() -> dict[str, int]:
    return {"max_bytes": MAX_FILE_BYTES, "max_megabytes": MAX_FILE_BYTES // 2**20, "max_files": MAX_MEMBERS}


@require_http_methods(["GET", "POST"])
@project_view(Role.LEAD)
def batch_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """The preview until the batch is imported, and then the report."""
    batch = get_object_or_404(batches_of(access.project), pk=pk)
    if request.method == "POST":
        return _choose(request, access, batch)
    if "HX-Request" in request.headers:
        if not (batch.job and batch.job.is_active):
            return HttpResponseClientRefresh()
        return render(request, "exchange/progress.html", {"batch": batch, "lanes_unserved": lanes_unserved()})
    if batch.state == Batch.State.WAITING:
        form = batch.preview and PlanForm(batch.preview, Plan.from_json(batch.plan))
        return _preview_page(request, batch, form)
    return _report_page(request, batch)


def _choose(request: HttpRequest, access: Access, batch: Batch) -> HttpResponse:
    action, plan = request.POST.get("action"), None
    if action == "discard":
        batch_discard(batch=batch)
        messages.success(request, "Discarded the files.")
        return redirect("exchange:import", access.project.slug)
    if "revision" in request.POST:
        # The form's fields are numbered as the preview's files and labels were.
        if request.POST["revision"] != str(batch.revision) or not batch.preview:
            raise Refusal("These files or their choices were changed on another page. Look at them again.")
        form = PlanForm(batch.preview, Plan.from_json(batch.plan), request.POST, is_final=action == "import")
        if not form.is_valid():
            return _preview_page(request, batch, form)
        plan = form.plan()
    if action == "import":
        batch_start(batch=batch, plan=plan, user=access.user)
    elif action == "preview":
        batch_preview(batch=batch, plan=plan)
    else:
        batch_upload(project=access.project, files=_given(request), user=access.user, batch=batch)
        return _uploaded(request, batch)
    return redirect(_address(batch))


def _preview_page(request: HttpRequest, batch: Batch, form: PlanForm | None) -> HttpResponse:
    context = {"batch": batch, "form": form, "lanes_unserved": lanes_unserved()}
    return render(request, "exchange/preview.html", context | _limits())


def _report_page(request: HttpRequest, batch: Batch) -> HttpResponse:
    reports = batch.reports.order_by(Case(When(error="", then=1), default=0), "pk")
    context = {
        "batch": batch,
        "totals": totals_of([batch])[batch.pk],
        "page": Paginator(reports, FILES_PER_PAGE).get_page(request.GET.get("page")),
        "obstacle": undo_obstacle(batch),
        "models": models_trained_on(batch),
        "lanes_unserved": lanes_unserved(),
    }
    return render(request, "exchange/report.html", context)


@require_safe
@project_view(Role.LEAD)
def report_text(request: HttpRequest, access: Access, pk: int) -> StreamingHttpResponse:
    batch = get_object_or_404(access.project.batches, pk=pk)

    def lines() -> Iterator[str]:
        yield from batch.notes
        for report in ImportReport.objects.filter(batch=batch).order_by("pk").iterator(FILES_PER_PAGE):
            yield report.error or f"{report.name}: {report}"
            yield from report.notes

    headers = {"Content-Disposition": f'attachment; filename="import-{batch.pk}.txt"'}
    return StreamingHttpResponse(
        (f"{line}\n" for line in lines()), "text/plain; charset=utf-8", headers=headers
    )


@require_POST
@project_view(Role.LEAD)
def undo(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    batch = get_object_or_404(batches_of(access.project), pk=pk)
    batch_undo(batch=batch)
    return redirect(_address(batch))


def _corpus_files(request: HttpRequest) -> list[tuple[str, bytes]]:
    files = request.FILES.getlist("files")
    for file in files:
        check_size(file.name or "", file.size or 0)
    return [(file.name or "upload", file.read()) for file in files]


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
        project = corpus_enqueue(
            corpus=CORPORA[request.POST["corpus"]], uploads=_corpus_files(request), user=user
        )
    except REFUSALS as refusal:
        return refused(request, refusal, request.path)
    return redirect("console:project", project.slug)
