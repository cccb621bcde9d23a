from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotation.gold.concepts import concepts_search
from annotation.gold.views.addresses import MAX_QUERY, number_or_404
from defreview.accounts.access import Access, project_view
from defreview.errors import Refusal
from extraction.reports.glossary import services
from extraction.reports.glossary.models import Decision, Pair
from extraction.reports.glossary.selectors import Article, Listing, entries_shown
from extraction.reports.glossary.views.reading import article_or_404
from extraction.reports.glossary.views.shared import EDITORS

Action = Decision.Action
MOST_OFFERED = 8


def _pair(request: HttpRequest, article: Article) -> Pair:
    pk = number_or_404(request.POST.get("pair", ""))
    if pair := next((pair for pair in article.pairs if pair.pk == pk), None):
        return pair
    raise Refusal("That definition has changed meanwhile. Choose again.")


def _decided(request: HttpRequest, access: Access, article: Article) -> Decision:
    form, entry, author = request.POST, article.entry, access.contributor
    match form.get("action"):
        case Action.MERGE:
            into = article_or_404(access, number_or_404(form.get("into", ""))).entry
            return services.entries_merge(entry=entry, into=into, author=author)
        case Action.SPLIT if "spelling" in form:
            return services.spelling_split(entry=entry, spelling=form.get("spelling", ""), author=author)
        case Action.SPLIT:
            return services.definition_move(
                pair=_pair(request, article), name=form.get("name", ""), author=author
            )
        case Action.NAME:
            return services.entry_rename(entry=entry, name=form.get("name", ""), author=author)
        case Action.PREFER:
            return services.definition_prefer(
                pair=_pair(request, article), wording=form.get("wording"), author=author
            )
        case Action.LINK:
            return services.entry_link(entry=entry, item=form.get("item", ""), author=author)
        case Action.HIDE:
            return services.entry_hide(entry=entry, author=author)
    raise Refusal("Choose what to do with the entry.")


def _to_its_entry(access: Access, decision: Decision) -> HttpResponse:
    entries = entries_shown(access, (decision.key, decision.target))
    if entry := entries.get(decision.key) or entries.get(decision.target):
        return redirect("glossary:term", access.project.slug, entry.pk)
    return redirect("glossary:decisions", access.project.slug)


@require_POST
@project_view(*EDITORS)
def decide(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    decision = _decided(request, access, article_or_404(access, pk))
    messages.success(request, f"{decision}.")
    return _to_its_entry(access, decision)


@require_POST
@project_view(*EDITORS)
def undo(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    decision = get_object_or_404(Decision.objects.filter(project=access.project), pk=pk)
    services.decision_undo(decision=decision, author=access.contributor)
    messages.success(request, f"Undone: {decision}.")
    if "stay" in request.POST:
        return redirect("glossary:decisions", access.project.slug)
    return _to_its_entry(access, decision)


@require_safe
@project_view(*EDITORS)
def others(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """Entries to merge it into. Until words are given, those that have the last word of its name."""
    entry = article_or_404(access, pk).entry
    words = request.GET.get("q", "").strip()[:MAX_QUERY] or entry.name.split()[-1]
    listing = Listing(access.project, access, words=words)
    found = listing.articles(list(listing.entry_ids()[: MOST_OFFERED + 1]))
    named = [each for each in found if each.entry != entry and listing.names(each.entry)]
    return render(request, "glossary/term.html#others", {"entry": entry, "others": named[:MOST_OFFERED]})


@require_safe
@project_view(*EDITORS)
def items(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    entry = article_or_404(access, pk).entry
    found = concepts_search(access.project, request.GET.get("q", entry.name)[:MAX_QUERY])
    return render(request, "glossary/term.html#items", {"entry": entry, "found": found})
