"""The pages of curated labels that a run's out-of-fold predictions confidently contradict."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotation.labels.views.review import review_page
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role
from defreview.jobs.pages import render_live
from defreview.jobs.selectors import jobs_context
from extraction.learning.methods import TERMS
from extraction.reports.selectors import (
    SUREST_FIRST,
    comparison,
    contradicted,
    curated_since,
    run_to_doubt_by,
)
from extraction.reports.services import EVALUATE, evaluation_enqueue
from extraction.reports.views import ITEMS_PER_PAGE, READERS

# Half the time of an evaluation's ten, and nobody quotes this run.
FOLDS = 5


@require_safe
@project_view(*READERS)
def second_look(request: HttpRequest, access: Access) -> HttpResponse:
    context = jobs_context(access.project, kinds=[EVALUATE])
    if run := run_to_doubt_by(access.project):
        page = Paginator(contradicted(run), ITEMS_PER_PAGE).get_page(request.GET.get("page"))
        shown = run.sentence_outcomes.filter(sentence__in=page.object_list).select_related("sentence")
        context |= {
            "run": run,
            "page": page,
            "items": [comparison(outcome) for outcome in shown.order_by(*SUREST_FIRST)],
            "unchecked": curated_since(run),
        }
    return render_live(request, "reports/second_look.html", context)


@require_POST
@project_view(*READERS)
def start(request: HttpRequest, access: Access) -> HttpResponse:
    evaluation_enqueue(
        project=access.project, name=TERMS.default, folds=FOLDS, gold_version="", user=access.user
    )
    return redirect("reports:second_look", access.project.slug)


@require_safe
@project_view(Role.LEAD)
def review(request: HttpRequest, access: Access) -> HttpResponse:
    run = run_to_doubt_by(access.project)
    back = reverse("reports:second_look", args=[access.project.slug])
    return review_page(
        request, access, sentences=contradicted(run) if run else [], title="Second look", back=back
    )
