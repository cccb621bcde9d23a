from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotation.exchange.files import check_size
from annotation.gold.selectors import gold_sequence, versions_of
from annotation.gold.services import synonym_accept
from defreview.accounts.access import Access, back, project_view
from defreview.accounts.models import Role
from defreview.exhibits import Exhibit, report_response
from defreview.jobs.selectors import jobs_context
from extraction.learning.methods import TERMS
from extraction.learning.models import Task
from extraction.reports.forms import EvaluationForm, GoldForm, UploadForm, given_in
from extraction.reports.identifier_runs import gold_pinned, run_rescore, run_upload
from extraction.reports.models import IdentifierOutcome, Run
from extraction.reports.run_exhibits import (
    count_rows,
    identifier_items,
    provenance,
    runs_exhibits,
    sample_exhibit,
    scores_exhibit,
    sentence_items,
)
from extraction.reports.selectors import (
    accepted_since,
    asked_again,
    comparison,
    published_beside,
    random_sample,
    runs_listed,
    runs_of,
)
from extraction.reports.services import DEFAULT_FOLDS, EVALUATE, LINKING_MODELS, MAX_FOLDS, evaluation_enqueue
from extraction.reports.summaries import LEVELS, among_first_five, headline

READERS = (Role.EXPERT, Role.LEAD)
RUNS_PER_PAGE = 30
ITEMS_PER_PAGE = 40
TERM_KINDS = {"tp": "found", "fp": "wrongly suggested", "fn": "missed"}
# A run page's context, and the exhibits that follow its scores.
Details = tuple[dict[str, Any], list[Exhibit]]


def live_report(
    request: HttpRequest,
    template: str,
    context: Mapping[str, Any],
    *,
    title: str,
    exhibits: Sequence[Exhibit],
) -> HttpResponse:
    """A report that follows its jobs, as `render_live` does."""
    name = f"{template}#live" if "HX-Request" in request.headers else template
    return report_response(request, name, context, title=title, exhibits=exhibits)


@require_safe
@project_view(*READERS)
def evaluation(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    page = Paginator(runs_listed(project), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    context = jobs_context(project, kinds=[EVALUATE])
    context |= {
        "page": page,
        "term_models": TERMS.names,
        "identifier_models": LINKING_MODELS,
        "versions": versions_of(project),
        "folds": DEFAULT_FOLDS,
        "max_folds": MAX_FOLDS,
    }
    exhibits = list(runs_exhibits(project, list(page)))
    return live_report(request, "reports/evaluation.html", context, title="Evaluation", exhibits=exhibits)


@require_POST
@project_view(*READERS)
def start(request: HttpRequest, access: Access) -> HttpResponse:
    given = given_in(EvaluationForm(request.POST))
    evaluation_enqueue(
        project=access.project,
        name=given["model"],
        folds=given["folds"],
        gold_version=given["gold"],
        user=access.user,
    )
    return redirect("reports:evaluation", access.project.slug)


@require_POST
@project_view(*READERS)
def upload(request: HttpRequest, access: Access) -> HttpResponse:
    given = given_in(UploadForm(request.POST, request.FILES))
    file = given["file"]
    check_size(file.name, file.size)
    gold = gold_pinned(access.project, given["gold"])
    stored = run_upload(
        gold=gold, name=file.name, data=file.read(), by_title=given["by_title"], user=access.user
    )
    return redirect("reports:run", access.project.slug, stored.pk)


@require_safe
@project_view(*READERS)
def run(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    found = get_object_or_404(runs_of(access.project), pk=pk)
    rows = count_rows(found)
    shown = request.GET.get("show", "sentence-fp" if found.task == Task.TERMS else "fp")
    if shown not in (name for row in rows for name in row.counts):
        raise Http404
    details = _term_details if found.task == Task.TERMS else _identifier_details
    context, exhibits = details(request, access, found, shown)
    context |= {"run": found, "rows": rows, "shown": shown, "headline": headline(found.scores)}
    return report_response(
        request,
        f"reports/{found.task}_run.html",
        context | {"published": published_beside([found]), "provenance": provenance(found)},
        title=f"Run {found.pk}: {found.title}",
        exhibits=[scores_exhibit(found, rows), *exhibits],
    )


def _term_details(request: HttpRequest, access: Access, run: Run, shown: str) -> Details:
    outcomes = run.sentence_outcomes.filter(counts__has_key=shown).select_related("sentence").order_by("pk")
    listed = outcomes.exclude(asked_again(access))
    page = Paginator(listed, ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    level, kind = shown.split("-")
    title, sample = f"{LEVELS[level]} {TERM_KINDS[kind]}", random_sample(run)
    context = {
        "page": page,
        "items": [comparison(outcome, shown) for outcome in page],
        "hidden": outcomes.count() - page.paginator.count,
        "sample": sample,
    }
    items = sentence_items(title, listed if "download" in request.GET else page)
    return context, [sample_exhibit(run, sample), items] if sample else [items]


def _identifier_details(request: HttpRequest, access: Access, run: Run, shown: str) -> Details:
    kind = shown.removeprefix("lenient-")
    outcomes = run.identifier_outcomes.filter(kind=kind, lenient=kind != shown)
    listed = outcomes.select_related("formula__document").order_by("pk")
    page = Paginator(listed, ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    title = IdentifierOutcome.Kind(kind).label + (", by the lenient policy" if kind != shown else "")
    context = {
        "page": page,
        "first_five": among_first_five(run.scores),
        "accepted": accepted_since(run, list(page)),
        "versions": versions_of(access.project),
        "is_outdated": gold_sequence(access.project) > run.position,
    }
    return context, [identifier_items(title, listed if "download" in request.GET else page)]


@require_POST
@project_view(*READERS)
def rescore(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    found = get_object_or_404(runs_of(access.project), pk=pk, task=Task.IDENTIFIERS)
    scored = run_rescore(run=found, version_name=given_in(GoldForm(request.POST))["gold"], user=access.user)
    return redirect("reports:run", access.project.slug, scored.pk)


@require_POST
@project_view(Role.EXPERT)
def synonym(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    wrong = IdentifierOutcome.objects.filter(run__project=access.project, kind=IdentifierOutcome.Kind.FP)
    outcome = get_object_or_404(wrong, pk=pk)
    version = synonym_accept(
        project=access.project,
        formula=outcome.formula,
        identifier=outcome.identifier,
        definiens=outcome.definiens,
        author=access.contributor,
        run=str(outcome.run),
    )
    if "HX-Request" in request.headers:
        context = {
            "run": outcome.run,
            "accepted_in": version,
            "is_outdated": True,
            "versions": versions_of(access.project),
        }
        return render(request, "reports/synonym_accepted.html", context)
    messages.success(request, f"“{outcome.definiens}” is accepted in the gold version “{version.name}”.")
    return back(request, reverse("reports:run", args=[access.project.slug, outcome.run_id]))
