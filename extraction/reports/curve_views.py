"""The page of learning curves."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from defreview.accounts.access import Access, project_view
from defreview.jobs.selectors import jobs_context
from extraction.learning.methods import METHODS
from extraction.reports.curve_exhibits import curve_exhibit
from extraction.reports.curve_runs import CURVE, curve_enqueue
from extraction.reports.forms import EvaluationForm, given_in
from extraction.reports.papers import conditions_of
from extraction.reports.views import READERS, live_report


@require_safe
@project_view(*READERS)
def curves(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    stored = list(project.learning_curves.order_by("-pk"))
    positions = {task: conditions_of(project, method, "").position for task, method in METHODS.items()}
    context = jobs_context(project, kinds=[CURVE]) | {
        "methods": METHODS.values(),
        "outdated": [curve.model for curve in stored if curve.position != positions[curve.task]],
    }
    exhibits = list(map(curve_exhibit, stored))
    return live_report(request, "reports/curves.html", context, title="Learning curves", exhibits=exhibits)


@require_POST
@project_view(*READERS)
def start(request: HttpRequest, access: Access) -> HttpResponse:
    name = given_in(EvaluationForm(request.POST))["model"]
    curve_enqueue(project=access.project, name=name, user=access.user)
    return redirect("reports:curves", access.project.slug)
