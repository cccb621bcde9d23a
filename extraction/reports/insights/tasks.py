from django.urls import reverse

from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from extraction.reports.insights.services import COUNT_INSIGHTS, insights_count


@handles(COUNT_INSIGHTS)
def count_insights(job: Job, progress: Progress) -> Done:
    insights_count(project=job.project, progress=progress)
    return Done("The insights are counted.", reverse("insights:insights", args=[job.project.slug]))
