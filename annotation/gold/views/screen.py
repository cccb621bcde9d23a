"""The Gold screen: one formula at a time."""

from contextlib import suppress
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe

from annotation.corpora.models import Document, Formula
from annotation.formats.json_fields import Fields
from annotation.formats.problems import ignore
from annotation.gold.browsing import Selection, after, before
from annotation.gold.editing import AlreadySaved
from annotation.gold.history import changes_to, with_differences
from annotation.gold.ledger import ledger_of
from annotation.gold.sheet import decisions_json, sheet_json
from annotation.gold.views.addresses import READERS, formula_or_404, may_edit, selection_of
from annotation.gold.wire import edit_apply
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role

CHANGES_SHOWN = 12


def _editable(access: Access, formula: Formula) -> bool:
    return may_edit(access) and formula.document.state == Document.State.READY


def _history_html(request: HttpRequest, access: Access, formula: Formula, rows: list[dict[str, Any]]) -> str:
    changes = list(changes_to(formula, [row["identifier"] for row in rows])[: CHANGES_SHOWN + 1])
    flags = list(formula.flags.select_related("author").annotate(reply_count=Count("replies")).order_by("pk"))
    context = {
        "formula": formula,
        "changes": with_differences(access.project, changes[:CHANGES_SHOWN]),
        "has_more": len(changes) > CHANGES_SHOWN,
        "flags": [flag for flag in flags if not flag.resolved_at],
        "resolved": sum(bool(flag.resolved_at) for flag in flags),
        "editable": _editable(access, formula),
    }
    return render_to_string("gold/formula_history.html", context, request)


def _sheet(request: HttpRequest, access: Access, formula: Formula, selection: Selection) -> dict[str, Any]:
    def address(route: str, pk: int = formula.pk) -> str:
        return reverse(route, args=[access.project.slug, pk])

    sheet = sheet_json(formula)
    query = f"?{selection.query}" if selection.query else ""
    formulae = selection.formulae()
    return sheet | {
        "editable": _editable(access, formula),
        "history": _history_html(request, access, formula, sheet["rows"]),
        "position": f"{formulae.filter(before(formula)).count() + 1:,} of {formulae.count():,}"
        if formulae.filter(pk=formula.pk).exists()
        else "",
        "urls": {
            "formula": address("gold:formula"),
            "page": address("gold:formula") + query,
            "sheet": address("gold:sheet") + query,
            "document": address("labels:sentence", formula.sentence_id),
        },
    }


@require_safe
@ensure_csrf_cookie
@project_view(*READERS)
def formula(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    shown = formula_or_404(access, pk)
    selection = selection_of(request, access)
    context = {"formula": shown, "selection": selection, "sheet": _sheet(request, access, shown, selection)}
    return render(request, "gold/formula.html", context)


@require_safe
@project_view(*READERS)
def sheet(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """The formula's sheet or, with `go`, a neighbour's; null where there is none."""
    here = formula_or_404(access, pk)
    selection = selection_of(request, access)
    shown: Formula | None
    match request.GET.get("go"):
        case "next":
            shown = selection.formulae().filter(after(here)).first()
        case "previous":
            shown = selection.formulae().filter(before(here)).last()
        case "on":
            shown = selection.to_do().filter(after(here)).first()
        case _:
            shown = here
    return JsonResponse({"sheet": shown and _sheet(request, access, shown, selection)})


@require_POST
@project_view(Role.EXPERT)
def edit(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """A refused edit, such as a stale one, stays in the browser's outbox until its author settles it."""
    edited = formula_or_404(access, pk)
    fields = Fields.parse(request.body.decode(errors="replace"), "The edit", None, ignore)
    if fields.text("user") != str(access.user.key):
        return JsonResponse({"error": "Somebody else is signed in now."}, status=401)
    with suppress(AlreadySaved):
        edit_apply(formula=edited, fields=fields, author=access.contributor)
    answer = decisions_json(edited, ledger_of(edited.document_id))
    return JsonResponse(answer | {"history": _history_html(request, access, edited, answer["rows"])})
