from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotation.labels.forms import cleaned
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Project, Role
from defreview.charts import Curve, Mark, curve_chart
from defreview.exhibits import Exhibit, Linked, report_response
from defreview.jobs.selectors import jobs_context
from extraction.learning.kinds import PRELABEL
from extraction.learning.models import Task
from extraction.learning.selectors import live_or_default_name, live_version
from extraction.learning.thresholds import threshold_of, threshold_set
from extraction.reports.diagnosis.curve import Points, points_of, runs_with_curve
from extraction.reports.models import Run
from extraction.reports.second_look import FOLDS
from extraction.reports.selectors import curated_since
from extraction.reports.services import EVALUATE, evaluation_enqueue
from extraction.reports.summaries import LEVELS
from extraction.reports.views import READERS
from extraction.terms.examples import THRESHOLDS

OWN = "own"
CHOICES = {OWN: None} | {str(percent): percent for percent in THRESHOLDS}
FOLLOWED = (EVALUATE, PRELABEL)


class ThresholdForm(forms.Form):
    threshold = forms.ChoiceField(choices=[(key, key) for key in CHOICES])


def _name(percent: int | None) -> str:
    return "The model's own" if percent is None else f"{percent}%"


def _option(percent: int | None, points: Points) -> str:
    counts = points[percent].sentence if points else None
    if not counts or not counts.tp + counts.fp:
        return _name(percent) + (": suggests nothing" if counts else "")
    return f"{_name(percent)}: precision {counts.precision:.2f}, recall {counts.recall:.2f}"


def _exhibit(run: Run, points: Points, shown: int | None) -> Exhibit:
    curves = []
    for level in ("sentence", "term", "definition"):
        counts = (getattr(points[percent], level) for percent in THRESHOLDS)
        curves.append(Curve(LEVELS[level], [(c.recall, c.precision) for c in counts if c.tp + c.fp]))
    here = points[shown].sentence
    mark = Mark(_name(shown) if shown else OWN, here.recall, here.precision) if here.tp + here.fp else None
    title = "Precision and recall at each threshold"
    rows = [
        (
            Linked(_name(percent), f"?at={key}"),
            suggested := (scores := points[percent]).sentence.tp + scores.sentence.fp,
            scores.sentence.precision if suggested else None,
            scores.sentence.recall,
            *(each.f1 for each in (scores.sentence, scores.term, scores.definition)),
        )
        for key, percent in CHOICES.items()
    ]
    return Exhibit(
        "thresholds",
        title,
        ("Threshold", "Suggested", "Precision", "Recall", "F1", "Term F1", "Definition F1"),
        rows,
        f"Run {run.pk}, {run.title}: {run.size:,} curated sentences in {run.folding}, each predicted by a "
        "model that had not seen it. The first four columns count sentences, the last two tokens. Where "
        "definitions are rarer than among these sentences, precision is lower: a spot check measures it.",
        curve_chart(title, curves, across="Recall", up="Precision", mark=mark),
    )


@require_safe
@project_view(*READERS)
def threshold(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    if "HX-Request" in request.headers:
        return _polled(request, project)
    current, name = threshold_of(project), live_or_default_name(project, Task.TERMS)
    key = request.GET.get("at", str(current or OWN))
    if key not in CHOICES:
        raise Http404
    # Only the live model's own runs say what a threshold does to its suggestions.
    run = runs_with_curve(project).filter(model=name).first()
    points = points_of(run) if run else {}
    live = live_version(project, Task.TERMS)
    context = jobs_context(project, FOLLOWED) | {
        "run": run,
        "unseen": curated_since(run) if run else 0,
        "has_other_parser": run and live and run.parser != live.parser,
        "name": name,
        "live": live,
        "current": current,
        "shown": key,
        "options": [(key, _option(percent, points)) for key, percent in CHOICES.items()],
    }
    exhibits = [_exhibit(run, points, CHOICES[key])] if run else []
    return report_response(request, "diagnosis/threshold.html", context, title="Threshold", exhibits=exhibits)


def _polled(request: HttpRequest, project: Project) -> HttpResponse:
    """The jobs' panel alone, so that polling draws no curve. When they end, the page loads again."""
    context = jobs_context(project, FOLLOWED)
    if not context["active_jobs"]:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "diagnosis/threshold.html#live", context)


@require_POST
@project_view(*READERS)
def start(request: HttpRequest, access: Access) -> HttpResponse:
    name = live_or_default_name(access.project, Task.TERMS)
    evaluation_enqueue(project=access.project, name=name, folds=FOLDS, gold_version="", user=access.user)
    return redirect("diagnosis:threshold", access.project.slug)


@require_POST
@project_view(Role.LEAD)
def choose(request: HttpRequest, access: Access) -> HttpResponse:
    percent = CHOICES[cleaned(ThresholdForm, request.POST)["threshold"]]
    threshold_set(project=access.project, percent=percent)
    messages.success(request, f"The threshold is now {_name(percent).lower()}.")
    return redirect("diagnosis:threshold", access.project.slug)
