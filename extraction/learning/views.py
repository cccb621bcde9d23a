from functools import partial

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from defreview.accounts.access import Access, back, project_view
from defreview.accounts.models import Role
from defreview.errors import Refusal
from defreview.jobs.pages import render_live
from defreview.jobs.selectors import jobs_context
from extraction.learning.kinds import START_WARM, SWITCH_PARSER, TRAIN, TRAIN_SLOWLY
from extraction.learning.methods import METHODS, Method
from extraction.learning.parsing import pin_of
from extraction.learning.selectors import versions_of, warm_source
from extraction.learning.services import parser_switch_enqueue, training_ask, version_choose
from extraction.learning.standings import standings
from extraction.learning.warming import sources_for, warm_start_enqueue, warm_start_set


def _method(task: str) -> Method:
    if task not in METHODS:
        raise Http404
    return METHODS[task]


@require_safe
@project_view(Role.LEAD)
def models(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    context: dict[str, object] = {"standings": standings(project), "pin": pin_of(project)}
    context |= jobs_context(project, kinds=(TRAIN, TRAIN_SLOWLY, START_WARM, SWITCH_PARSER))
    # The template asks only for the whole page, not for each poll.
    context |= {
        "source": partial(warm_source, project),
        "sources": partial(sources_for, project, access.user),
    }
    return render_live(request, "learning/models.html", context)


@require_POST
@project_view(Role.LEAD)
def train(request: HttpRequest, access: Access, task: str) -> HttpResponse:
    name = request.POST.get("model", "")
    training_ask(project=access.project, task=_method(task).task, name=name, user=access.user)
    return back(request, reverse("learning:models", args=[access.project.slug]))


@require_POST
@project_view(Role.LEAD)
def activate(request: HttpRequest, access: Access, task: str, number: int) -> HttpResponse:
    """Version 0 is the baseline."""
    method = _method(task)
    version = get_object_or_404(versions_of(access.project, task), number=number) if number else None
    version_choose(project=access.project, task=task, version=version)
    messages.success(request, f"{version or method.baseline} is live. Suggestions are being refreshed.")
    return redirect("learning:models", access.project.slug)


@require_POST
@project_view(Role.LEAD)
def parser(request: HttpRequest, access: Access) -> HttpResponse:
    parser_switch_enqueue(project=access.project, name=request.POST.get("parser", ""), user=access.user)
    return redirect("learning:models", access.project.slug)


@require_POST
@project_view(Role.LEAD)
def start_warm(request: HttpRequest, access: Access) -> HttpResponse:
    """With no source, the project stops borrowing."""
    project, slug = access.project, request.POST.get("source", "")
    sources = {source.slug: source for source in sources_for(project, access.user)}
    if not slug:
        warm_start_set(project=project, source=None)
        messages.success(request, "From the next retrain on, only this project's labels count.")
    elif slug in sources:
        warm_start_enqueue(project=project, source=sources[slug], user=access.user)
    else:
        raise Refusal("Choose a project that you lead, and that has curated labels.")
    return redirect("learning:models", project.slug)
