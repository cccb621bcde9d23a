from collections import Counter
from dataclasses import replace

from django.core.paginator import Paginator
from django.db.models import prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from annotation.corpora.folding import fold
from annotation.corpora.selectors import documents_in_use, documents_visible
from annotation.gold.concepts import concepts_current
from annotation.gold.views.addresses import MAX_QUERY, number_or_404
from defreview.accounts.access import Access, project_view
from extraction.reports.glossary.exporting import GLOSSARY_FORMATS, NOTATION_FORMATS
from extraction.reports.glossary.models import Entry, Pair
from extraction.reports.glossary.notation import (
    CONFIRMED,
    documents_with_notation,
    notation_counts,
    notation_of,
)
from extraction.reports.glossary.selectors import (
    SHOWS,
    Article,
    Listing,
    articles_of,
    decisions_of,
    entries_shown,
)
from extraction.reports.glossary.services import MAX_NAME, MAX_WORDING
from extraction.reports.glossary.views.shared import attachment, freshness, may_edit
from extraction.reports.glossary.visibility import pairs_in_use

PER_PAGE = 50
DECISIONS_BESIDE_A_TERM = 10


def _listing(request: HttpRequest, access: Access) -> Listing:
    document = None
    if pk := request.GET.get("document"):
        document = get_object_or_404(documents_visible(access.project), pk=number_or_404(pk))
    show = request.GET.get("show", "")
    return Listing(
        access.project,
        access,
        show=show if show in SHOWS else "",
        words=request.GET.get("q", "").strip()[:MAX_QUERY],
        document=document,
        is_alphabetical=request.GET.get("order") == "name",
    )


@require_safe
@vary_on_headers("HX-Request")
@project_view()
def terms(request: HttpRequest, access: Access) -> HttpResponse:
    listing = _listing(request, access)
    if wanted := request.GET.get("download"):
        if (format := GLOSSARY_FORMATS.get(wanted)) is None:
            raise Http404
        articles = replace(listing, is_alphabetical=True).articles()
        return attachment(access.project.slug, format, format.write(access.project, articles))
    is_part = "HX-Request" in request.headers
    context = {"edition": 0} if is_part else freshness(access)
    page = Paginator(list(listing.entry_ids()), PER_PAGE).get_page(request.GET.get("page"))
    shown = {
        "listing": listing,
        "page": page,
        "rows": [(article, listing.shown_of(article)) for article in listing.articles(list(page))],
        "shows": SHOWS,
        "formats": GLOSSARY_FORMATS,
    }
    return render(request, "glossary/terms.html" + ("#entries" if is_part else ""), {**context, **shown})


def article_or_404(access: Access, pk: int) -> Article:
    entry = get_object_or_404(Entry.objects.filter(project=access.project), pk=pk)
    found = articles_of(pairs_in_use(access.project, access).filter(entry=entry))
    if pk not in found:
        raise Http404("The glossary has no such entry. It may have been merged into another.")
    return found[pk]


def _is_sound(pair: Pair) -> bool:
    return pair.is_confirmed or not pair.doubt


@require_safe
@project_view()
def term(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    context = freshness(access)
    whole = article_or_404(access, pk)
    entry = whole.entry
    sound = Article(entry, [pair for pair in whole.pairs if _is_sound(pair)])
    aside = Article(entry, [pair for pair in whole.pairs if not _is_sound(pair)])
    page = Paginator([*sound.definitions, *aside.definitions], PER_PAGE).get_page(request.GET.get("page"))
    prefetch_related_objects([each.pair for each in page], "sentence")
    senses = [pair.sense for pair in sound.pairs if pair.sense is not None]
    context |= {
        "entry": entry,
        "article": sound,
        "page": page,
        "definitions": [each for each in page if _is_sound(each.pair)],
        "set_aside": [each for each in page if not _is_sound(each.pair)],
        "first_sense": next(iter(senses), None),
        "spellings": Counter(pair.spelling for pair in whole.pairs).most_common(),
        "concept": concepts_current([entry.wikidata]).get(entry.wikidata) if entry.wikidata else None,
        "decisions": decisions_of(access.project, entry)[:DECISIONS_BESIDE_A_TERM],
        "may_edit": may_edit(access),
        "longest": {"name": MAX_NAME, "wording": MAX_WORDING},
    }
    return render(request, "glossary/term.html", context)


@require_safe
@project_view()
def decisions(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(decisions_of(access.project), PER_PAGE).get_page(request.GET.get("page"))
    entries = entries_shown(access, (key for each in page for key in (each.key, each.target)))
    rows = [(each, entries.get(each.target) or entries.get(each.key)) for each in page]
    return render(
        request, "glossary/decisions.html", {"page": page, "rows": rows, "may_edit": may_edit(access)}
    )


@require_safe
@project_view()
def notations(request: HttpRequest, access: Access) -> HttpResponse:
    context = freshness(access)
    words = request.GET.get("q", "").strip()[:MAX_QUERY]
    titles = documents_with_notation(access.project, access).values_list("title", "pk")
    # In Python, because the two databases match and sort letter case differently.
    folded = sorted((fold(title), pk) for title, pk in titles)
    found = [pk for title, pk in folded if all(word in title for word in fold(words).split())]
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    documents = notation_counts(access, list(page))
    context |= {"page": page, "documents": documents, "words": words, "formats": NOTATION_FORMATS}
    return render(request, "glossary/notations.html", context)


@require_safe
@project_view()
def notation(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    document = get_object_or_404(documents_in_use(access.project).select_related("project"), pk=pk)
    wanted = request.GET.get("download")
    context = {} if wanted else freshness(access)
    symbols = notation_of(document, access)
    known = [symbol for symbol in symbols if symbol.meanings]
    confirmed = [symbol for symbol in known if symbol.meanings[0].status == CONFIRMED]
    shown = confirmed if request.GET.get("show") == "confirmed" else known
    if wanted:
        if (format := NOTATION_FORMATS.get(wanted)) is None:
            raise Http404
        stem = slugify(document.title)[:60] or access.project.slug
        return attachment(stem, format, format.write([(document, shown)]))
    context |= {
        "document": document,
        "symbols": shown,
        "counts": {"all": len(symbols), "known": len(known), "confirmed": len(confirmed)},
        "unknown": [symbol for symbol in symbols if not symbol.meanings],
        "is_confirmed_only": shown is confirmed,
        "may_open_gold": access.is_expert or access.is_lead,
        "formats": NOTATION_FORMATS,
    }
    return render(request, "glossary/notation.html", context)
