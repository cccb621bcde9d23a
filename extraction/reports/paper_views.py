"""The page that reproduces the papers' tables."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotation.gold.selectors import documents_with_gold, versions_of
from annotation.labels.selectors import curations_in_use
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Project
from defreview.jobs.selectors import jobs_context
from extraction.learning.methods import TERMS
from extraction.reports.forms import PaperForm, given_in
from extraction.reports.paper_exhibits import Filled
from extraction.reports.papers import JIN, PAPERS, SCHUBOTZ, conditions_of, paper_for, runs_for
from extraction.reports.reproducing import REPRODUCE, reproduction_enqueue
from extraction.reports.services import MAX_FOLDS
from extraction.reports.views import READERS, live_report


def _likeliest(project: Project) -> str:
    has_only_gold = not curations_in_use(project).exists() and documents_with_gold(project).exists()
    return (SCHUBOTZ if has_only_gold else JIN).key


@require_safe
@project_view(*READERS)
def papers(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    given = given_in(PaperForm({"paper": _likeliest(project), **request.GET.dict()}))
    paper = paper_for(project, given["paper"])
    conditions = conditions_of(project, paper.method, given["gold"])
    filled = Filled(project, paper, runs_for(project, paper, given["folds"], conditions), conditions)
    context = jobs_context(project, kinds=[REPRODUCE]) | {
        "papers": PAPERS.values(),
        "filled": filled,
        "folds": given["folds"],
        "max_folds": MAX_FOLDS,
        "gold": given["gold"],
        "is_for_terms": paper.method is TERMS,
        "versions": versions_of(project),
    }
    return live_report(request, "reports/papers.html", context, title=paper.title, exhibits=filled.exhibits())


@require_POST
@project_view(*READERS)
def start(request: HttpRequest, access: Access) -> HttpResponse:
    given = given_in(PaperForm(request.POST))
    reproduction_enqueue(
        project=access.project,
        paper=PAPERS[given["paper"]],
        folds=given["folds"],
        gold_version=given["gold"],
        user=access.user,
    )
    return redirect(reverse("reports:papers", args=[access.project.slug], query=given))
