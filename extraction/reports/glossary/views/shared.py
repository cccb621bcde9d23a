from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role
from defreview.jobs.models import Job, Lane
from defreview.jobs.selectors import lanes_unserved
from extraction.reports.glossary.building import BUILD_GLOSSARY
from extraction.reports.glossary.exporting import Format
from extraction.reports.glossary.models import Build
from extraction.reports.glossary.services import glossary_request

EDITORS = (Role.EXPERT, Role.LEAD)


def may_edit(access: Access) -> bool:
    return not access.roles.isdisjoint(EDITORS) and not access.project.archived_at


def _edition(access: Access) -> int | None:
    """None before the first build."""
    built = Build.objects.filter(project=access.project).exclude(built_at=None)
    return built.values_list("edition", flat=True).first()


def _status(job: Job | None) -> dict[str, Any]:
    return {"job": job, "has_no_worker": job is not None and job.is_active and Lane.QUICK in lanes_unserved()}


def freshness(access: Access) -> dict[str, Any]:
    """For glossary/status.html. Call it before the page's rows are read: it asks for a rebuild if needed."""
    return {"edition": _edition(access), **_status(glossary_request(project=access.project))}


@require_safe
@project_view()
def status(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """Follows one job and starts none, or a rebuild that fails would be tried for ever."""
    job = get_object_or_404(access.project.jobs.filter(kind=BUILD_GLOSSARY.name), pk=pk)
    edition = request.GET.get("edition", "")
    is_newer = job.status == Job.Status.DONE and edition != str(_edition(access))
    response = render(
        request, "glossary/status.html", {"edition": edition, "is_newer": is_newer, **_status(job)}
    )
    if is_newer:
        response["HX-Trigger"] = "glossary-built"
    return response


def attachment(stem: str, format: Format[Any], content: str) -> HttpResponse:
    # Without the mark, Excel takes a CSV file for Windows-1252.
    mark = "\ufeff" if format.content_type == "text/csv" else ""
    response = HttpResponse(mark + content, content_type=f"{format.content_type}; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, stem + format.ending))
    return response
