from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from annotation.gold.exports import gold_csv, gold_json
from annotation.gold.history import differences_between
from annotation.gold.models import GoldVersion
from annotation.gold.selectors import gold_sequence, versions_of
from annotation.gold.services import version_create
from annotation.gold.views.addresses import READERS, number_or_404
from defreview.accounts.access import Access, project_view

PER_PAGE = 100
FILES = {"json": (gold_json, "application/json"), "csv": (gold_csv, "text/csv")}


def _version(access: Access, pk: str | None) -> GoldVersion | None:
    """None stands for the gold as it is now."""
    return get_object_or_404(versions_of(access.project), pk=number_or_404(pk)) if pk else None


@require_safe
@project_view(*READERS)
def versions(request: HttpRequest, access: Access) -> HttpResponse:
    listed = list(versions_of(access.project).select_related("author"))
    context = {
        "versions": list(zip(listed, [None, *listed], strict=False))[::-1],
        "latest": listed[-1] if listed else None,
        "unnamed": gold_sequence(access.project) - (listed[-1].sequence if listed else 0),
    }
    return render(request, "gold/versions.html", context)


@require_POST
@project_view(*READERS)
def name_version(request: HttpRequest, access: Access) -> HttpResponse:
    version = version_create(
        project=access.project, name=request.POST.get("name", ""), author=access.contributor
    )
    messages.success(request, f"The gold as it stands is now the version “{version.name}”.")
    return redirect("gold:versions", access.project.slug)


@require_safe
@project_view(*READERS)
def compare(request: HttpRequest, access: Access) -> HttpResponse:
    old, new = (_version(access, request.GET.get(side)) for side in ("old", "new"))
    points = (version.sequence if version else gold_sequence(access.project) for version in (old, new))
    context = {
        "sides": [("old", "From", old), ("new", "To", new)],
        "versions": list(versions_of(access.project)),
        "page": Paginator(differences_between(access.project, *points), PER_PAGE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "gold/compare.html", context)


@require_safe
@project_view(*READERS)
def export(request: HttpRequest, access: Access, suffix: str) -> HttpResponse:
    if suffix not in FILES:
        raise Http404
    write, content_type = FILES[suffix]
    version = _version(access, request.GET.get("version"))
    name = "-".join(filter(None, (access.project.slug, "gold", slugify(version.name) if version else "")))
    response = HttpResponse(write(access.project, version), content_type=f"{content_type}; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, f"{name}.{suffix}"))
    return response
