from datetime import datetime
from typing import Annotated, Self

from django.shortcuts import get_object_or_404
from django.urls import Resolver404, resolve
from ninja import Query
from pydantic import Field

from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.accounts.models import Role
from defreview.api_shapes import Id, Page, Paging, Shown, one_of, page_of
from defreview.jobs import models
from defreview.jobs.services import job_retry, jobs_cancel

router = Operations(tags=["Jobs"])
Status = Annotated[str, one_of(models.Job.Status.values)]


def _id_in(address: str) -> int | None:
    try:
        return resolve(address).kwargs.get("pk")
    except Resolver404:
        return None


class Job(Shown):
    """Background work. Ask for it again until it is neither `queued` nor `running`."""

    id: int
    title: str
    status: Status
    progress: float | None = Field(description="From 0 to 1, where it is known.")
    message: str = Field(description="What it is doing, what came of it, or why it failed.")
    result: int | None = Field(description="The id of the import or evaluation that it has finished.")
    created_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, job: models.Job) -> Self:
        progress = 1 if job.status == models.Job.Status.DONE else job.fraction
        return cls.model_validate(vars(job) | {"progress": progress, "result": _id_in(job.result_url)})


class JobFilters(Paging):
    status: Status | None = None


@router.in_project("GET", "/jobs", Role.LEAD)
def list_jobs(access: Access, filters: Query[JobFilters]) -> Page[Job]:
    """List the jobs, the newest first."""
    jobs = access.project.jobs.defer("traceback", "arguments")
    if filters.status:
        jobs = jobs.filter(status=filters.status)
    return page_of(jobs, filters, lambda rows: map(Job.of, rows), newest_first=True)


@router.in_project("GET", "/jobs/{job}", Role.EXPERT, Role.LEAD)
def get_job(access: Access, job: Id) -> Job:
    """Read a job."""
    return Job.of(get_object_or_404(access.project.jobs, pk=job))


@router.in_project("POST", "/jobs/{job}/cancel", Role.LEAD, when_archived=True)
def cancel_job(access: Access, job: Id) -> Job:
    """Cancel a job.

    One that has ended stays as it is, and so does a deletion.
    """
    jobs_cancel(access.project.jobs.filter(pk=job))
    return get_job(access, job)


@router.in_project("POST", "/jobs/{job}/retry", Role.LEAD)
def retry_job(access: Access, job: Id) -> Job:
    """Queue a failed or cancelled job again.

    Any other stays as it is.
    """
    job_retry(get_object_or_404(access.project.jobs, pk=job))
    return get_job(access, job)
