from annotation.labels.models import Suggestion
from defreview.accounts.models import Role
from defreview.jobs.progress import Progress
from extraction.learning.models import Task
from extraction.learning.selectors import live_or_default_name
from extraction.reports.diagnosis.explanations import sentence_explain

A, E, L = Role.values
ROUTES = {
    (A, E, L): "sentences/N/why/ sentences/N/why/start/",
    (E, L): "threshold/ threshold/start/ evaluation/N/errors/",
    (L,): """
        threshold/set/ evaluation/N/errors/review/
        spot-checks/ spot-checks/start/ spot-checks/N/ spot-checks/N/judge/""",
}


def fill(project, lead):
    """A curve, an explanation, a spot check in hand and a finished one."""
    # The quicker CRF's run stands in for one of the live model.
    project.runs.filter(model="crf-single").update(model=live_or_default_name(project, Task.TERMS))
    sentence = project.sentences.get(flags__isnull=False, flags__reply_to=None, text__startswith="A ring")
    sentence_explain(project=project, sentence=sentence, progress=Progress())
    labels = Suggestion.objects.filter(sentence__project=project).first().labels
    for seed, judged in enumerate(({}, {"verdict": "right", "judged_at": project.created_at})):
        check = project.spot_checks.create(stamp=1, model="rules", seed=seed, population=1)
        check.spots.create(sentence=sentence, labels=labels, **judged)
    return {"spot-checks/": list(project.spot_checks.values_list("pk", flat=True))}
