"""The Work screen: how many answers a lead asks for, and of whom."""

from collections import defaultdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from annotation.corpora.selectors import documents_in_use
from annotation.labels import services
from annotation.labels.forms import AssignForm, WorkForm, cleaned
from annotation.labels.selectors import (
    annotators_of,
    assignments_live,
    curation_waiting_count,
    label_counts,
    open_by_document,
)
from annotation.labels.services.work import APPLY_OVERLAP
from defreview.accounts.access import Access, back, project_view
from defreview.accounts.models import Project, Role
from defreview.errors import Refusal
from defreview.jobs.services import ACTIVE
from defreview.wording import counted

DOCUMENTS_PER_PAGE = 50
NOBODY = "nobody"


def _holders(project: Project) -> dict[int, list[int]]:
    """The contributors of each document that has any."""
    holders = defaultdict(list)
    for document, person in (
        assignments_live().filter(document__project=project).values_list("document", "contributor")
    ):
        holders[document].append(person)
    return dict(holders)


def _matching(request: HttpRequest, project: Project, holders: dict[int, list[int]]) -> list[tuple[int, str]]:
    """Ids and titles. Letter case is folded here, because the two databases fold it differently."""
    words, holder = request.GET.get("q", "").casefold().split(), request.GET.get("for", "")
    return [
        (pk, title)
        for pk, title in documents_in_use(project).values_list("pk", "title")
        if all(word in title.casefold() for word in words)
        and (not holder or holder in map(str, holders.get(pk, [NOBODY])))
    ]


@require_http_methods(["GET", "HEAD", "POST"])
@project_view(Role.LEAD)
def work(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    form = WorkForm(request.POST if request.method == "POST" else None, initial=vars(project))
    if form.is_valid():
        job = services.work_set(project=project, user=access.user, **form.cleaned_data)
        messages.success(request, "Saved. The sentences follow in the background." if job else "Saved.")
        return redirect("labels:work", project.slug)

    people, holders = annotators_of(project), _holders(project)
    names = {person.pk: person.name for person in people}
    page = Paginator(_matching(request, project, holders), DOCUMENTS_PER_PAGE).get_page(
        request.GET.get("page")
    )
    left = open_by_document(project)
    given = {
        person.pk: [pk for pk in holders if person.pk in holders[pk] and pk in left] for person in people
    }
    context = {
        "form": form,
        "counts": label_counts(project),
        "waiting": curation_waiting_count(project),
        "is_applying": project.jobs.filter(kind=APPLY_OVERLAP.name, status__in=ACTIVE).exists(),
        "people": [
            (person, len(given[person.pk]), sum(map(left.__getitem__, given[person.pk]))) for person in people
        ],
        "page": page,
        "rows": [
            (pk, title, left.get(pk, 0), sorted(names[person] for person in holders.get(pk, ())))
            for pk, title in page
        ],
    }
    return render(request, "labels/work.html", context, status=422 if form.errors else 200)


@require_POST
@project_view(Role.LEAD)
def assign(request: HttpRequest, access: Access) -> HttpResponse:
    """The address repeats the list's filter, for a choice of all that match it."""
    project = access.project
    lists = {name: request.POST.getlist(name) for name in ("documents", "people")}
    fields = cleaned(AssignForm, request.POST.dict() | lists)
    matching = [pk for pk, _ in _matching(request, project, _holders(project))]
    documents = matching if fields["everything"] else sorted({*matching} & {*fields["documents"]})
    people = [person for person in annotators_of(project) if person.pk in fields["people"]]
    if not documents:
        raise Refusal("Tick the documents first.")
    if fields["action"] == "open":
        people = []
    elif not people:
        raise Refusal("Tick the annotators who should get the documents.")
    if fields["action"] == "deal":
        services.documents_deal(project=project, documents=documents, people=people)
    else:
        services.documents_assign(project=project, people=dict.fromkeys(documents, people))
    whom = ", ".join(person.name for person in people) or "everybody"
    messages.success(request, f"Gave {counted(len(documents), 'document')} to {whom}.")
    return back(request, reverse("labels:work", args=[project.slug]))
