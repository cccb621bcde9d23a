from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.corpora.models import Sentence
from annotation.labels.agreement import ASPECTS, agreement_of, differs
from annotation.labels.blindness import still_asked
from annotation.labels.forms import MAX_ID
from annotation.labels.overlaps import Overlap, overlaps_of
from annotation.labels.selectors import curations_current
from annotation.text.labels import Labels
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Contributor, Role
from defreview.downloads import Cell, csv_download

SENTENCES_PER_PAGE = 25
HEADER = ("first", "second", "label", "sentences", "differing", "kappa", "alpha", "f1")


class DisagreementsForm(forms.Form):
    on = forms.ChoiceField(required=False, choices=[(name, name) for name in ASPECTS])
    first = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    second = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)


@dataclass(frozen=True)
class Version:
    """One of a sentence's different answers, with those who gave it."""

    people: list[Contributor]
    html: SafeString
    links: list[tuple[str, str]]
    is_empty: bool
    is_curated: bool


@require_safe
@project_view(Role.LEAD)
def agreement(request: HttpRequest, access: Access) -> HttpResponse:
    found = agreement_of(access.project)
    return render(request, "labels/agreement.html", {"agreement": found, "whole": found.scores["all"]})


@require_safe
@project_view(Role.LEAD)
def table(request: HttpRequest, access: Access) -> HttpResponse:
    """The rows without names are everybody's."""
    found = agreement_of(access.project)
    rows: list[list[Cell]] = []
    for group in (found, *found.pairs):
        names = ["", ""] if group is found else [person.name for person in group.people]
        for name, scores in group.scores.items():
            figures = (each.reason or each.value for each in (scores.kappa, scores.alpha, scores.f1))
            rows.append([*names, name, group.sentences, scores.differing, *figures])
    return csv_download(f"{access.project.slug}-agreement", HEADER, rows)


def _versions(
    overlap: Overlap, sentence: Sentence, people: Mapping[int, Contributor], curated: Labels | None
) -> Iterator[Version]:
    for labels in dict.fromkeys(overlap.answers.values()):
        words = [span.text_in(sentence.text) for span in labels.spans]
        links = [(words[link.term], words[link.definition]) for link in labels.links]
        yield Version(
            [people[person] for person, answer in overlap.answers.items() if answer == labels],
            sentence_html(sentence.pure(), label_highlights(labels)),
            links + [(words[far.span], "in another sentence") for far in labels.far_links],
            is_empty=not labels.spans,
            is_curated=labels == curated,
        )


@require_safe
@project_view(Role.LEAD)
def disagreements(request: HttpRequest, access: Access) -> HttpResponse:
    form = DisagreementsForm(request.GET)
    if not form.is_valid():
        raise Http404
    aspect = ASPECTS.get(form.cleaned_data["on"])
    among = [person for name in ("first", "second") if (person := form.cleaned_data[name])]
    differing = [each for each in overlaps_of(access.project) if differs(each, aspect, among)]
    differing.sort(key=lambda each: each.sentences[0])
    answered = still_asked(access).filter(project=access.project, sentence__annotations__isnull=False)
    hidden = set(answered.values_list("pk", flat=True))
    visible = [each for each in differing if hidden.isdisjoint(each.sentences)]

    page = Paginator(visible, SENTENCES_PER_PAGE).get_page(request.GET.get("page"))
    sentences = Sentence.objects.select_related("document").in_bulk([each.sentences[0] for each in page])
    people = Contributor.objects.in_bulk({person for each in page for person in each.answers})
    curations = (
        curations_current().filter(sentence__in=sentences).values_list("sentence", "annotation__labels")
    )
    curated = {pk: Labels.from_json(labels) for pk, labels in curations}
    rows = [
        (row, list(_versions(each, row, people, curated.get(row.pk))), row.pk in curated)
        for each in page
        if (row := sentences.get(each.sentences[0]))
    ]
    context = {
        "page": page,
        "rows": rows,
        "aspect": aspect,
        "among": [people[person] for person in among if person in people],
        "hidden": len(differing) - len(visible),
    }
    return render(request, "labels/disagreements.html", context)
