from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_safe

from annotation.labels.views.review import review_page
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role
from defreview.charts import Bar, ranking_chart
from defreview.exhibits import Exhibit, Linked, report_response
from extraction.learning.models import Task
from extraction.reports.diagnosis.errors import UNLINKED_CORPUS, Faulty, faulty_sentences, misread_identifiers
from extraction.reports.models import Run
from extraction.reports.selectors import asked_again, comparison, runs_of
from extraction.reports.views import ITEMS_PER_PAGE, READERS

NAMES = {
    "missed": "Missed",
    "spurious": "Spurious",
    "boundary": "Boundary",
    "pairing": "Wrong pairing",
    "unstated": "Not stated",
}
OF_TERMS = {
    "missed": "A curated span that no suggested span of its label touches.",
    "spurious": "A suggested span that touches no curated span of its label.",
    "boundary": "A curated span that was found, but with other words in it or left out.",
    "pairing": "A definition that was found, and linked to the term of another.",
}
OF_IDENTIFIERS = {
    "missed": "The document has the gold's words, and no answer came near them.",
    "spurious": "An answer that is unlike the gold's, or for an identifier that has no meaning there.",
    "boundary": "An answer that is the gold's with words more or fewer, or in another number.",
    "pairing": "An answer that is the meaning of another identifier of the document.",
    "unstated": "The expert marked the meaning as inferred, or its words stand nowhere in the document.",
}

Report = tuple[dict[str, Any], list[Exhibit]]


def _kind_asked(request: HttpRequest, kinds: Mapping[str, str]) -> str:
    kind = request.GET.get("kind", "missed")
    if kind not in kinds:
        raise Http404
    return kind


def _summary(headings: Sequence[str], counts: Mapping[str, Sequence[int]], note: str) -> Exhibit:
    """The last count of each kind is drawn."""
    title = "Errors by kind"
    rows: list[list[Linked | int]] = [
        [Linked(NAMES[kind], f"?kind={kind}#items"), *row] for kind, row in counts.items()
    ]
    chart = ranking_chart(
        f"{headings[-1]} by kind of error", [Bar(NAMES[kind], row[-1]) for kind, row in counts.items()]
    )
    return Exhibit("kinds", title, ("Kind", *headings), rows, note, chart)


def _with_kind(faulty: Sequence[Faulty], kind: str) -> list[Faulty]:
    return [each for each in faulty if any(error.kind == kind for error in each.errors)]


def _visible(faulty: Sequence[Faulty], run: Run, access: Access) -> list[Faulty]:
    hidden = set(run.sentence_outcomes.filter(asked_again(access)).values_list("sentence", flat=True))
    return [each for each in faulty if each.sentence not in hidden]


def _term_report(request: HttpRequest, access: Access, run: Run, kind: str) -> Report:
    faulty = faulty_sentences(run)
    every = Counter[tuple[str, str]]((error.kind, error.label) for each in faulty for error in each.errors)
    has_links = run.corpus != UNLINKED_CORPUS
    counts = {
        own: (every[own, "term"], every[own, "definition"], len(_with_kind(faulty, own)))
        for own in OF_TERMS
        if has_links or own != "pairing"
    }
    note = "The bars count sentences, and one can have errors of several kinds."
    note += "" if has_links else " W00 has no links, so pairings are not scored."

    matching = _with_kind(faulty, kind)
    listed = _visible(matching, run, access)
    page = Paginator(listed, ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    outcomes = run.sentence_outcomes.filter(sentence__in=[each.sentence for each in page])
    shown = {outcome.sentence_id: comparison(outcome) for outcome in outcomes.select_related("sentence")}
    rows = [
        (error.label, error.expected, error.found, each.text)
        for each in listed
        for error in each.errors
        if error.kind == kind
    ]
    context = {
        "page": page,
        "items": [shown[each.sentence] for each in page if each.sentence in shown],
        "hidden": len(matching) - len(listed),
    }
    return context, [
        _summary(("Terms", "Definitions", "Sentences"), counts, note),
        Exhibit(kind, NAMES[kind], ("Label", "Curated", "Model", "Sentence"), rows, OF_TERMS[kind]),
    ]


def _identifier_report(request: HttpRequest, run: Run, kind: str) -> Report:
    misread = list(misread_identifiers(run))
    wrong = Counter[str](own for each in misread for _, own in each.wrong)
    misses = Counter[str | None](each.miss for each in misread)
    counts = {
        own: (wrong[own], misses[own], sum(each.has(own) for each in misread)) for own in OF_IDENTIFIERS
    }
    note = (
        "By the strict policy. The bars count identifiers. The first columns add up to the run's fp and fn."
    )
    listed = [
        (each, "; ".join(answer for answer, own in each.wrong if kind in (own, each.miss)))
        for each in misread
        if each.has(kind)
    ]
    rows = [(each.identifier, "; ".join(each.expected), answers, each.document) for each, answers in listed]
    return {"page": Paginator(listed, ITEMS_PER_PAGE).get_page(request.GET.get("page"))}, [
        _summary(("Wrong answers", "Not found", "Identifiers"), counts, note),
        Exhibit(kind, NAMES[kind], ("Identifier", "Gold", "Model", "Document"), rows, OF_IDENTIFIERS[kind]),
    ]


@require_safe
@project_view(*READERS)
def errors(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run = get_object_or_404(runs_of(access.project), pk=pk)
    is_terms = run.task == Task.TERMS
    kind = _kind_asked(request, OF_TERMS if is_terms else OF_IDENTIFIERS)
    context, exhibits = (
        _term_report(request, access, run, kind) if is_terms else _identifier_report(request, run, kind)
    )
    context |= {"run": run, "kind": kind, "listed": exhibits[1]}
    title = f"Errors of run {run.pk}: {run.title}"
    return report_response(
        request, f"diagnosis/{run.task}_errors.html", context, title=title, exhibits=exhibits
    )


@require_safe
@project_view(Role.LEAD)
def review(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run = get_object_or_404(runs_of(access.project), pk=pk, task=Task.TERMS)
    kind = _kind_asked(request, OF_TERMS)
    sentences = [each.sentence for each in _visible(_with_kind(faulty_sentences(run), kind), run, access)]
    back = f"{reverse('diagnosis:errors', args=[access.project.slug, run.pk])}?kind={kind}"
    return review_page(
        request, access, sentences=sentences, title=f"{NAMES[kind]} in run {run.pk}", back=back
    )
