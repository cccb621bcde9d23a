from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from extraction.ondemand.models import Extraction
from extraction.ondemand.services import EXTRACT, extraction_run


@handles(EXTRACT)
def extract(job: Job, progress: Progress) -> Done:
    if extraction := Extraction.objects.filter(job=job, result__isnull=True).first():
        extraction_run(extraction=extraction, progress=progress)
    return Done()
