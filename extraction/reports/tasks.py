from urllib.parse import urlencode

from django.urls import reverse

from defreview.jobs.kinds import Done, Unfinished, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from extraction.reports.curve_exhibits import conclusion
from extraction.reports.curve_runs import CURVE, curve_measure
from extraction.reports.papers import paper_for
from extraction.reports.reproducing import REPRODUCE, paper_reproduce
from extraction.reports.services import EVALUATE, model_evaluate
from extraction.reports.summaries import headline

# What a job can store. The name of a gold version may not fit.
LONGEST_URL = 300


@handles(EVALUATE)
def evaluate(job: Job, progress: Progress) -> Done:
    run = model_evaluate(project=job.project, user=job.started_by, progress=progress, **job.arguments)
    return Done(headline(run.scores), reverse("reports:run", args=[job.project.slug, run.pk]))


@handles(REPRODUCE)
def reproduce(job: Job, progress: Progress) -> Done | Unfinished:
    paper = paper_for(job.project, job.arguments["paper"])
    folds, gold = job.arguments["folds"], job.arguments["gold_version"]
    made = paper_reproduce(
        project=job.project,
        paper=paper,
        folds=folds,
        gold_version=gold,
        since=job.created_at,
        user=job.started_by,
        progress=progress,
    )
    if not made.is_finished:
        return Unfinished()
    message = (
        " ".join(["Some rows could not be made.", *made.refusals]) if made.refusals else "Every row is there."
    )
    page = reverse("reports:papers", args=[job.project.slug], query={"paper": paper.key, "folds": folds})
    pinned = f"{page}&{urlencode({'gold': gold})}"
    return Done(message, pinned if len(pinned) <= LONGEST_URL else page)


@handles(CURVE)
def draw_curve(job: Job, progress: Progress) -> Done:
    curve = curve_measure(project=job.project, progress=progress, **job.arguments)
    return Done(f"{conclusion(curve)}.", reverse("reports:curves", args=[job.project.slug]))
