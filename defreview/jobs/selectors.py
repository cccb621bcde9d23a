from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from defreview.accounts.models import Project
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job, Lane, Worker
from defreview.jobs.services import ACTIVE, lease

JOBS_SHOWN = 3
ENDED_SHOWN_FOR = timedelta(days=1)


def lanes_unserved() -> list[str]:
    served = set(Worker.objects.filter(seen_at__gt=timezone.now() - lease()).values_list("lane", flat=True))
    return [lane for lane in Lane.values if lane not in served]


def jobs_context(project: Project, kinds: Collection[JobKind] = ()) -> dict[str, Any]:
    """For jobs/panel.html: the jobs in hand, and the last that ended with something to say."""
    jobs = project.jobs.defer("traceback")
    if kinds:
        jobs = jobs.filter(kind__in=[kind.name for kind in kinds])
    active = list(jobs.filter(status__in=ACTIVE).order_by("-status", "-priority", "pk"))
    repeated = Job.objects.filter(project=project, key=OuterRef("key"), pk__gt=OuterRef("pk")).exclude(
        message=""
    )
    ended = jobs.filter(~Exists(repeated), finished_at__gt=timezone.now() - ENDED_SHOWN_FOR)
    ended = ended.exclude(Q(status=Job.Status.DONE, message="")).order_by("-finished_at")
    return {
        "active_jobs": active,
        "jobs": active + list(ended[: max(JOBS_SHOWN - len(active), 1)]),
        "lanes_unserved": lanes_unserved(),
    }
