"""The list of formulae, and the log."""

from dataclasses import dataclass

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotation.corpora.models import Flag, Formula
from annotation.gold.browsing import SHOWS
from annotation.gold.definientia import wording
from annotation.gold.editing import changes_revert
from annotation.gold.history import changes_of, changes_to, with_differences
from annotation.gold.ledger import Ledger, ledger_of, ledgers
from annotation.gold.log import Step
from annotation.gold.models import State
from annotation.gold.selectors import gold_counts
from annotation.gold.views.addresses import READERS, formula_or_404, may_edit, number_or_404, selection_of
from defreview.accounts.access import Access, back, project_view
from defreview.accounts.models import Role

PER_PAGE = 50


@dataclass(frozen=True)
class Summary:
    formula: Formula
    complete: bool
    flagged: bool
    undecided: int
    meanings: list[tuple[str, str]]


def _summary(formula: Formula, ledger: Ledger, flagged: bool) -> Summary:
    decisions = (ledger.effective(formula.pk, identifier) for identifier in ledger.identifiers(formula))
    meanings = [
        (each.identifier, wording(each.definientia[0]) or each.definientia[0]["wikidata"])
        for each in decisions
        if each and each.state == State.DEFINED and each.definientia
    ]
    return Summary(formula, ledger.is_complete(formula.pk), flagged, len(ledger.undecided(formula)), meanings)


@require_safe
@project_view(*READERS)
def formulae(request: HttpRequest, access: Access) -> HttpResponse:
    selection = selection_of(request, access)
    page = Paginator(selection.formulae(), PER_PAGE).get_page(request.GET.get("page"))
    shown = list(page)
    gold = ledgers({formula.document_id for formula in shown})
    flagged = set(Flag.objects.filter(formula__in=shown, resolved_at=None).values_list("formula", flat=True))
    last = changes_of(access.project).filter(author__user=access.user).exclude(formula=None).first()
    context = {
        "selection": selection,
        "shows": SHOWS,
        "page": page,
        "summaries": [_summary(each, gold[each.document_id], each.pk in flagged) for each in shown],
        "counts": gold_counts(access.project),
        "has_begun": last is not None,
        "next": selection.resumed(last.formula if last else None),
    }
    return render(request, "gold/formulae.html", context)


@require_safe
@project_view(*READERS)
def history(request: HttpRequest, access: Access) -> HttpResponse:
    formula, changes = None, changes_of(access.project)
    if pk := request.GET.get("formula"):
        formula = formula_or_404(access, number_or_404(pk))
        changes = changes_to(formula, ledger_of(formula.document_id).identifiers(formula))
    page = Paginator(changes, PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "formula": formula,
        "page": page,
        "changes": with_differences(access.project, list(page)),
        "editable": may_edit(access),
    }
    return render(request, "gold/history.html", context)


@require_POST
@project_view(Role.EXPERT)
def revert(request: HttpRequest, access: Access) -> HttpResponse:
    sequence = number_or_404(request.POST.get("revert", ""))
    change = get_object_or_404(changes_of(access.project), sequence=sequence)
    changes_revert(changes=[change], step=Step(access.contributor))
    messages.success(request, f"Change {sequence} is reverted.")
    return back(request, reverse("gold:history", args=[access.project.slug]))
