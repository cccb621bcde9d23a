from django.urls import reverse

from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from extraction.reports.services import EVALUATE, model_evaluate
from extraction.reports.summaries import headline


@handles(EVALUATE)
def evaluate(job: Job, progress: Progress) -> Done:
    run = model_evaluate(project=job.project, user=job.started_by, progress=progress, **job.arguments)
    return Done(headline(run.scores), reverse("reports:run", args=[job.project.slug, run.pk]))
