from defreview.console.services import DELETE_PROJECT, project_purge
from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress


@handles(DELETE_PROJECT)
def delete_project(job: Job, progress: Progress) -> Done:
    project_purge(project=job.project, progress=progress)
    return Done()
