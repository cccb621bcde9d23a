from typing import Any, cast

from django import forms
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import Truncator
from django.views.decorators.http import require_safe

from annotation.corpora.selectors import documents_visible
from annotation.labels.search import Search, sentences_found
from annotation.labels.search_form import SearchForm
from annotation.labels.search_hits import hits_of
from annotation.labels.selectors import answers_current
from annotation.labels.views.review import MAX_REVIEWED, review_page
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Contributor, Role

HITS_PER_PAGE = 50
DOCUMENTS_LISTED = 300


def _offer_choices(form: SearchForm, access: Access) -> None:
    people = [access.contributor]
    if access.is_lead:
        answers = answers_current().filter(contributor=OuterRef("pk"), sentence__project=access.project)
        people = list(Contributor.objects.filter(Exists(answers) | Q(pk=access.contributor.pk)))
    documents = documents_visible(access.project).values_list("pk", "title")
    titles = dict(documents[:DOCUMENTS_LISTED]) | dict(
        documents.filter(pk=form.cleaned_data.get("document") or 0)
    )
    choices = {
        "person": ("Anybody", {person.pk: person.name for person in people}),
        "document": ("Any", {pk: Truncator(title).chars(60) for pk, title in titles.items()}),
    }
    for field, (otherwise, names) in choices.items():
        listed = sorted(names.items(), key=lambda choice: choice[1].casefold())
        cast(forms.Select, form.fields[field].widget).choices = [("", otherwise), *listed]


def _found(access: Access, form: SearchForm, limit: int) -> list[int]:
    return sentences_found(access, form.search(), limit=limit, after=form.cleaned_data["after"] or 0)


@require_safe
@project_view()
def search(request: HttpRequest, access: Access) -> HttpResponse:
    """Hits come as many at a time as one review takes, so that nothing has to count them all."""
    form = SearchForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid() and form.search() != Search():
        found = _found(access, form, MAX_REVIEWED + 1)
        page = Paginator(found[:MAX_REVIEWED], HITS_PER_PAGE).get_page(request.GET.get("page"))
        context |= {
            "page": page,
            "hits": hits_of(access, form.search(), list(page)),
            "more_after": found[MAX_REVIEWED - 1] if len(found) > MAX_REVIEWED else None,
        }
    _offer_choices(form, access)
    return render(request, "labels/search.html", context, status=422 if form.errors else 200)


@require_safe
@project_view(Role.ANNOTATOR, Role.LEAD)
def review(request: HttpRequest, access: Access) -> HttpResponse:
    form = SearchForm(request.GET)
    back = f"{reverse('labels:search', args=[access.project.slug])}?{request.GET.urlencode()}"
    if not form.is_valid():
        return redirect(back)
    words = form.cleaned_data["q"]
    title = f"Review the hits: {words}" if words else "Review the hits"
    return review_page(
        request, access, sentences=_found(access, form, MAX_REVIEWED + 1), title=title, back=back
    )
