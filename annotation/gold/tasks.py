from django.urls import reverse

from annotation.gold.concepts import REFRESH_ITEMS, concepts_refresh
from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress


@handles(REFRESH_ITEMS)
def refresh_items(job: Job, progress: Progress) -> Done:
    assert job.project
    count = concepts_refresh(project=job.project, progress=progress)
    return Done(f"Items checked: {count:,}.", reverse("gold:health", args=[job.project.slug]))
