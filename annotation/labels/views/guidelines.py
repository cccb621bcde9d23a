from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotation.labels.forms import MAX_COUNTER
from annotation.labels.guidelines import ShownGuidelines, guidelines_of, guidelines_saved
from annotation.labels.guidelines_changes import changes_html
from annotation.labels.guidelines_markdown import rendered
from annotation.labels.models import Annotation
from annotation.labels.services.guidelines import GuidelinesChanged, guidelines_save
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role

MAX_LENGTH = 50_000
VERSIONS_PER_PAGE = 50


class MarkdownField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        # With a `maxlength`, the browser would cut a pasted text short and say nothing.
        return {"rows": 28}


class GuidelinesForm(forms.Form):
    markdown = MarkdownField(label="Markdown", max_length=MAX_LENGTH, widget=forms.Textarea)
    base = forms.IntegerField(min_value=0, max_value=MAX_COUNTER, widget=forms.HiddenInput)


def _version_or_404(access: Access, version: int) -> ShownGuidelines:
    shown = guidelines_of(access.project, min(version, MAX_COUNTER))
    if shown.version != version:
        raise Http404
    return shown


@require_safe
@project_view()
def guidelines(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "labels/guidelines.html", {"shown": guidelines_of(access.project)})


@require_safe
@project_view()
def history(request: HttpRequest, access: Access) -> HttpResponse:
    saved = guidelines_saved(access.project).defer("markdown")
    page = Paginator(saved, VERSIONS_PER_PAGE).get_page(request.GET.get("page"))
    saves = Annotation.objects.filter(sentence__project=access.project, source=Annotation.Source.EDITOR)
    counts = dict(saves.values_list("guidelines_version").annotate(Count("sentence", distinct=True)))
    context = {
        "page": page,
        "rows": [(row, counts.get(row.version, 0)) for row in page],
        "under_default": counts.get(0, 0),
    }
    return render(request, "labels/guidelines_history.html", context)


@require_safe
@project_view()
def version(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    shown, today = _version_or_404(access, number), guidelines_of(access.project)
    context = {"shown": shown, "today": today}
    changes = {}
    if number:
        changes["What this version changed"] = guidelines_of(access.project, number - 1), shown
    if number != today.version:
        changes["What has changed since"] = shown, today
    differences = {title: changes_html(old.markdown, new.markdown) for title, (old, new) in changes.items()}
    return render(request, "labels/guidelines.html", context | {"differences": differences})


@require_http_methods(["GET", "POST"])
@project_view(Role.LEAD)
def edit(request: HttpRequest, access: Access, number: int | None = None) -> HttpResponse:
    """With a number, the edit starts from that version's text."""
    today = guidelines_of(access.project)
    start = today if number is None else _version_or_404(access, number)
    if request.method == "POST":
        return _submitted(request, access)
    form = GuidelinesForm(initial={"markdown": start.markdown, "base": today.version})
    return render(request, "labels/guidelines_edit.html", {"form": form, "preview": start.html})


def _submitted(request: HttpRequest, access: Access) -> HttpResponse:
    """A text that cannot be saved comes back in its form."""
    template = "labels/guidelines_edit.html"
    form = GuidelinesForm(request.POST)
    is_valid = form.is_valid()
    markdown = form.cleaned_data.get("markdown", "")
    if "HX-Request" in request.headers:
        return render(request, f"{template}#preview", {"form": form, "preview": rendered(markdown)})
    if not is_valid:
        return render(request, template, {"form": form, "preview": rendered(markdown)}, status=422)
    try:
        saved = guidelines_save(project=access.project, author=access.contributor, **form.cleaned_data)
    except GuidelinesChanged as conflict:
        base, today = guidelines_of(access.project, form.cleaned_data["base"]), guidelines_of(access.project)
        context = {
            "form": GuidelinesForm({"markdown": markdown, "base": today.version}),
            "preview": rendered(markdown),
            "conflict": conflict,
            "theirs": changes_html(base.markdown, today.markdown),
        }
        return render(request, template, context, status=409)
    messages.success(request, f"The guidelines are at version {saved}." if saved else "Nothing was changed.")
    return redirect("labels:guidelines", access.project.slug)
