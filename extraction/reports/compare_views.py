"""The page that compares two runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from annotation.corpora.models import Formula
from defreview.accounts.access import Access, project_view
from defreview.charts import Bar
from defreview.errors import Refusal
from defreview.exhibits import Exhibit, report_response
from defreview.wording import counted
from extraction.learning.models import Task
from extraction.reports.models import Run, SentenceOutcome
from extraction.reports.pairing import Difference, Item, Pairing, pairing_of
from extraction.reports.run_exhibits import score_chart, spans_in
from extraction.reports.selectors import asked_again, comparison, runs_listed, runs_of
from extraction.reports.views import ITEMS_PER_PAGE, READERS

RUNS_OFFERED = 200


def _chosen(request: HttpRequest, access: Access, offered: Sequence[Run]) -> tuple[Run | None, Run | None]:
    """By default the latest run, against the one of its kind before it."""

    def named(name: str) -> Run | None:
        pk = request.GET.get(name, "")
        run = (
            runs_of(access.project).filter(pk=pk).first()
            if pk.isascii() and pk.isdigit() and len(pk) < 19
            else None
        )
        if pk and run is None:
            raise Http404("There is no such run.")
        return run

    first, second = named("first"), named("second")
    second = second or next(
        (run for run in offered if not first or (run != first and run.task == first.task)), None
    )
    rivals = [run for run in offered if second and run != second and run.task == second.task]
    earlier = [run for run in rivals if second and run.pk < second.pk]
    return first or next(iter(earlier or rivals), None), second


def _statement(pairing: Pairing, main: Difference) -> str:
    low, high = main.interval
    relation = "is better than" if low > 0 else "is worse than" if high < 0 else "cannot be told from"
    return (
        f"Run {pairing.second.pk} {relation} run {pairing.first.pk}. {main.measure} "
        f"differs by {main.second - main.first:+.3f} (paired 95% interval {low:+.3f} to {high:+.3f})."
    )


def _differences(pairing: Pairing, differences: Sequence[Difference]) -> Exhibit:
    first, second = pairing.first, pairing.second
    item, owners = ("sentence", "sentences") if first.task == Task.TERMS else ("identifier", "formulae")
    note = (
        f"{_statement(pairing, differences[0])} Of {counted(len(pairing.items), item)}, "
        f"run {second.pk} wins {len(pairing.won):,} and loses {len(pairing.lost):,}. "
        "Both runs are resampled together, so what is hard for both cancels out."
    )
    if pairing.left_out:
        note += (
            f" Left out are the {owners} that only one run has, or whose labels differ: {pairing.left_out:,}."
        )
    main = differences[0]
    bars = [Bar(f"{first.pk}: {first.title}", main.first), Bar(f"{second.pk}: {second.title}", main.second)]
    return Exhibit(
        "differences",
        f"Run {second.pk} against run {first.pk}",
        ["F1", f"Run {first.pk}", f"Run {second.pk}", "Difference", "At least", "At most"],
        [
            [each.measure, each.first, each.second, each.second - each.first, *each.interval]
            for each in differences
        ],
        note,
        score_chart(f"{main.measure} of both runs", bars),
    )


@dataclass(frozen=True)
class Line:
    """An item as a file has it, and as the page shows it: the labels, then each run's answer."""

    cells: Sequence[str]
    shown: Sequence[str]
    address: str


def _sentence_lines(access: Access, items: Sequence[Item]) -> list[Line]:
    wanted = [side.answer for item in items for side in (item.first, item.second)]
    outcomes = SentenceOutcome.objects.select_related("sentence").in_bulk(wanted)
    lines = []
    for item in items:
        first, second = outcomes[item.first.answer], outcomes[item.second.answer]
        text, before = first.sentence.text, comparison(first)
        cells = [spans_in(text, labels) for labels in (first.expected, first.predicted, second.predicted)]
        address = reverse("labels:sentence", args=[access.project.slug, item.owner])
        lines.append(
            Line([text, *cells], [before.expected, before.predicted, comparison(second).predicted], address)
        )
    return lines


def _identifier_lines(access: Access, items: Sequence[Item]) -> list[Line]:
    formulae = Formula.objects.select_related("document").in_bulk({item.owner for item in items})
    lines = []
    for item in items:
        wordings = ["; ".join(each) for each in (item.expected, item.first.answer, item.second.answer)]
        query = {"identifier": item.identifier}
        address = reverse("gold:formula", args=[access.project.slug, item.owner], query=query)
        lines.append(
            Line([formulae[item.owner].document.title, item.identifier, *wordings], wordings, address)
        )
    return lines


def _compared(request: HttpRequest, access: Access, pairing: Pairing) -> tuple[dict[str, Any], list[Exhibit]]:
    first, second = pairing.first, pairing.second
    shown, sides = request.GET.get("show", "won"), {"won": pairing.won, "lost": pairing.lost}
    if shown not in sides:
        raise Http404
    is_terms, differences = first.task == Task.TERMS, pairing.differences()
    hidden = set(first.sentence_outcomes.filter(asked_again(access)).values_list("sentence", flat=True))
    listed = {name: [item for item in items if item.owner not in hidden] for name, items in sides.items()}
    page = Paginator(listed[shown], ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    lines_of = _sentence_lines if is_terms else _identifier_lines
    headings = ["Sentence", "Curated"] if is_terms else ["Document", "Identifier", "Gold"]
    exhibits = [_differences(pairing, differences)]
    if "download" in request.GET:
        exhibits += (
            Exhibit(
                name,
                f"{name.capitalize()} by run {second.pk}",
                [*headings, f"Run {first.pk}", f"Run {second.pk}"],
                [line.cells for line in lines_of(access, items)],
            )
            for name, items in listed.items()
        )
    context = {
        "statement": _statement(pairing, differences[0]),
        "counts": {name: len(items) for name, items in sides.items()},
        "shown": shown,
        "hidden": len(sides[shown]) - len(listed[shown]),
        "page": page,
        "lines": lines_of(access, list(page)),
    }
    return context, exhibits


@require_safe
@project_view(*READERS)
def compare(request: HttpRequest, access: Access) -> HttpResponse:
    offered = list(runs_listed(access.project)[:RUNS_OFFERED])
    first, second = _chosen(request, access, offered)
    offered += {run for run in (first, second) if run and run not in offered}
    context: dict[str, Any] = {"runs": sorted(offered, key=lambda run: run.task, reverse=True)}
    context |= {"first": first, "second": second}
    exhibits: list[Exhibit] = []
    if first and second:
        try:
            details, exhibits = _compared(request, access, pairing_of(first, second))
            context |= details
        except Refusal as refusal:
            context["refusal"] = str(refusal)
    return report_response(
        request, "reports/compare.html", context, title="Two runs compared", exhibits=exhibits
    )
