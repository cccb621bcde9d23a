from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.corpora.models import Document
from annotation.gold.selectors import gold_counts
from annotation.labels.selectors import label_counts
from defreview.accounts.access import Access, project_view, refused, signed_in
from defreview.accounts.models import Role
from defreview.accounts.selectors import may_create_projects, projects_of
from defreview.accounts.services import project_create, project_update
from defreview.console.forms import ProjectForm
from defreview.console.selectors import next_steps
from defreview.console.services import project_archive, project_delete
from defreview.errors import Refusal
from defreview.jobs.pages import render_live
from defreview.jobs.selectors import jobs_context
from extraction.learning.parsing import pin_of
from extraction.learning.standings import standings


@require_http_methods(["GET", "POST"])
def projects(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    may_create = may_create_projects(user)
    if request.method == "GET":
        ready = Count("documents", filter=Q(documents__state=Document.State.READY))
        found = sorted(projects_of(user).annotate(size=ready), key=lambda project: bool(project.archived_at))
        return render(request, "console/projects.html", {"projects": found, "may_create": may_create})
    if not may_create:
        raise PermissionDenied("Only leads make projects.")
    try:
        created = project_create(name=request.POST.get("name", ""), lead=user)
    except Refusal as refusal:
        return refused(request, refusal, "/")
    return redirect("exchange:import", created.slug)


@require_safe
@project_view()
def project(request: HttpRequest, access: Access) -> HttpResponse:
    labels, gold = label_counts(access.project), gold_counts(access.project)
    context = jobs_context(access.project)
    context |= {
        "labels": labels,
        "gold": gold,
        "steps": next_steps(access, labels, gold, is_busy=bool(context["active_jobs"])),
        "standings": standings(access.project),
        "pin": pin_of(access.project),
    }
    return render_live(request, "console/project.html", context)


@require_http_methods(["GET", "POST"])
@project_view(Role.LEAD)
def project_settings(request: HttpRequest, access: Access) -> HttpResponse:
    form = ProjectForm(request.POST if request.method == "POST" else None, initial=vars(access.project))
    if not form.is_valid():
        return render(request, "console/settings.html", {"form": form})
    project_update(project=access.project, **form.cleaned_data)
    messages.success(request, "Saved the settings.")
    return redirect("console:project", access.project.slug)


@require_POST
@project_view(Role.LEAD, when_archived=True)
def archive(request: HttpRequest, access: Access) -> HttpResponse:
    project_archive(project=access.project, archived="restore" not in request.POST)
    return redirect("console:project", access.project.slug)


@require_POST
@project_view(Role.LEAD, when_archived=True)
def delete(request: HttpRequest, access: Access) -> HttpResponse:
    if request.POST.get("slug", "").strip() != access.project.slug:
        raise Refusal(f"To delete the project, type {access.project.slug}.")
    project_delete(project=access.project)
    messages.success(request, f"Deleted “{access.project.name}”.")
    return redirect("/")
