from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from extraction.reports.diagnosis.explanations import EXPLAIN, sentence_explain


@handles(EXPLAIN)
def explain(job: Job, progress: Progress) -> Done:
    if sentence := job.project.sentences.filter(pk=job.arguments["sentence"]).first():
        sentence_explain(project=job.project, sentence=sentence, progress=progress)
    return Done()
