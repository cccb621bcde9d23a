from annotation.labels.services.work import APPLY_OVERLAP, overlap_apply
from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress


@handles(APPLY_OVERLAP)
def apply_overlap(job: Job, progress: Progress) -> Done:
    overlap_apply(project=job.project, progress=progress)
    return Done()
