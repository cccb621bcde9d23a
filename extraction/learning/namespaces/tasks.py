from django.urls import reverse

from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from extraction.learning.namespaces.discovering import namespaces_discover
from extraction.learning.namespaces.services import DISCOVER
from extraction.learning.namespaces.summaries import summary_of


@handles(DISCOVER)
def discover(job: Job, progress: Progress) -> Done:
    survey = namespaces_discover(project=job.project, progress=progress, **job.arguments)
    return Done(summary_of(survey).headline, reverse("namespaces:namespaces", args=[job.project.slug]))
