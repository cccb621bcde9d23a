from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from extraction.reports.glossary.building import BUILD_GLOSSARY, glossary_refresh


@handles(BUILD_GLOSSARY)
def build_glossary(job: Job, progress: Progress) -> Done:
    glossary_refresh(project=job.project, progress=progress)
    return Done()
