from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from defreview.accounts.access import Access, back, project_view
from defreview.accounts.models import Role
from defreview.jobs.selectors import lanes_unserved
from defreview.jobs.services import job_retry, jobs_cancel

JOBS_PER_PAGE = 50


@require_safe
@project_view(Role.LEAD)
def jobs(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(access.project.jobs.order_by("-pk"), JOBS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "jobs/jobs.html", {"page": page, "lanes_unserved": lanes_unserved()})


@require_POST
@project_view(Role.LEAD, when_archived=True)
def cancel(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    job = get_object_or_404(access.project.jobs, pk=pk)
    jobs_cancel(access.project.jobs.filter(pk=job.pk))
    return back(request, reverse("jobs:jobs", args=[access.project.slug]))


@require_POST
@project_view(Role.LEAD)
def retry(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    job_retry(get_object_or_404(access.project.jobs, pk=pk))
    return back(request, reverse("jobs:jobs", args=[access.project.slug]))
