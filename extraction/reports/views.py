from typing import Any

from django import forms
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
from defreview.errors import Refusal
from defreview.jobs.pages import render_live
from defreview.jobs.selectors import jobs_context
from extraction.learning.methods import IDENTIFIERS, TERMS
from extraction.learning.models import Task
from extraction.reports.forms import EvaluationForm, GoldForm, UploadForm
from extraction.reports.identifier_runs import gold_pinned, run_rescore, run_upload
from extraction.reports.models import IdentifierOutcome, Run
from extraction.reports.selectors import (
    accepted_since,
    asked_again,
    comparison,
    published_beside,
    random_sample,
    runs_of,
)
from extraction.reports.services import DEFAULT_FOLDS, EVALUATE, MAX_FOLDS, evaluation_enqueue
from extraction.reports.summaries import LEVELS, headline

READERS = (Role.EXPERT, Role.LEAD)
RUNS_PER_PAGE = 30
ITEMS_PER_PAGE = 40
TERM_KINDS = {"tp": "found", "fp": "wrongly suggested", "fn": "missed"}


def _given(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise Refusal(" ".join(f"{name.capitalize()}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


@require_safe
@project_view(*READERS)
def evaluation(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    page = Paginator(runs_of(project), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    context = jobs_context(project, kinds=[EVALUATE])
    for task in Task.values:
        runs = [run for run in page if run.task == task]
        context[task] = {"runs": runs, "published": published_beside(runs)}
    context |= {
        "page": page,
        "term_models": TERMS.names,
        "identifier_models": IDENTIFIERS.names,
        "versions": versions_of(project),
        "folds": DEFAULT_FOLDS,
        "max_folds": MAX_FOLDS,
    }
    return render_live(request, "reports/evaluation.html", context)


@require_POST
@project_view(*READERS)
def start(request: HttpRequest, access: Access) -> HttpResponse:
    given = _given(EvaluationForm(request.POST))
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
    given = _given(UploadForm(request.POST, request.FILES))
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
    is_terms = found.task == Task.TERMS
    details = _term_details(request, access, found) if is_terms else _identifier_details(request, found)
    context = {"run": found, "headline": headline(found.scores), "published": published_beside([found])}
    return render(request, f"reports/{found.task}_run.html", context | details)


def _term_details(request: HttpRequest, access: Access, run: Run) -> dict[str, Any]:
    counts, shown = run.scores["counts"], request.GET.get("show", "sentence-fp")
    if shown not in counts:
        raise Http404
    outcomes = run.sentence_outcomes.filter(counts__has_key=shown).select_related("sentence").order_by("pk")
    page = Paginator(outcomes.exclude(asked_again(access)), ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    level, kind = shown.split("-")
    return {
        "levels": [
            (title, run.scores[name], [(f"{name}-{kind}", counts[f"{name}-{kind}"]) for kind in TERM_KINDS])
            for name, title in LEVELS.items()
        ],
        "shown": shown,
        "shown_title": f"{LEVELS[level]} {TERM_KINDS[kind]}",
        "page": page,
        "items": [comparison(outcome, shown) for outcome in page],
        "hidden": outcomes.count() - page.paginator.count,
        "sample": random_sample(run),
    }


def _identifier_details(request: HttpRequest, run: Run) -> dict[str, Any]:
    shown = request.GET.get("show", "fp")
    kind = shown.removeprefix("lenient-")
    if kind not in IdentifierOutcome.Kind.values:
        raise Http404
    outcomes = run.identifier_outcomes.filter(kind=kind, lenient=kind != shown).select_related(
        "formula__document"
    )
    page = Paginator(outcomes.order_by("pk"), ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    return {
        "policies": [
            (title, scores, [(prefix + name, scores[name]) for name in ("tp", "fp", "ignored", "fn")])
            for title, prefix, scores in (
                ("Strict", "", run.scores),
                ("Lenient", "lenient-", run.scores["lenient"]),
            )
        ],
        "shown": shown,
        "shown_title": IdentifierOutcome.Kind(kind).label
        + (", by the lenient policy" if kind != shown else ""),
        "page": page,
        "accepted": accepted_since(run, list(page)),
        "versions": versions_of(run.project),
        "is_outdated": gold_sequence(run.project) > run.position,
    }


@require_POST
@project_view(*READERS)
def rescore(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    found = get_object_or_404(runs_of(access.project), pk=pk, task=Task.IDENTIFIERS)
    scored = run_rescore(run=found, version_name=_given(GoldForm(request.POST))["gold"], user=access.user)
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
