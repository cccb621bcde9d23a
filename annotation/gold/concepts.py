"""Wikidata's items through our cache, which also answers when the service does not."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core.cache import cache
from django.db.models.functions import Length
from django.utils import timezone

from annotation.corpora.services import batches
from annotation.gold.models import Concept, State, WikiPage
from annotation.gold.selectors import concepts_cached, entries_in_use
from annotation.gold.wikimedia.api import TITLES_OR_IDS_PER_REQUEST, Api, Unavailable, wiki, wikidata
from annotation.gold.wikimedia.articles import items_of_pages, page_title
from annotation.gold.wikimedia.items import HITS, Item, fetch_items, is_qid, qid_in, search_items
from defreview.accounts.models import Project
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Lane
from defreview.jobs.progress import Progress

REFRESH_ITEMS = JobKind("refresh-items", "Check the gold's Wikidata items", lane=Lane.SLOW, priority=5)
FRESH_FOR = timedelta(days=30)
SEARCHES_KEPT_SECONDS = 3600
ENTRIES_SEARCHED = 200


@dataclass(frozen=True)
class Found:
    """`notice` says why the list may not be what Wikidata would give."""

    concepts: list[Concept]
    notice: str = ""


def _concept(item: Item) -> Concept:
    folded = "".join(f"\n{name}" for name in (item.label, *item.aliases)).casefold()
    return Concept(item.qid, item.label, item.description, list(item.aliases), folded)


def _concepts_store(items: Mapping[str, Item | None]) -> None:
    """A merged or deleted item keeps the names that it had."""
    rows = concepts_cached(items)
    for qid, item in items.items():
        if item:
            rows[item.qid] = _concept(item)
        if item is None or item.qid != qid:
            row = rows.setdefault(qid, Concept(qid))
            row.deleted, row.merged_into = item is None, item.qid if item else ""
    for row in rows.values():
        row.fetched_at = timezone.now()
    # In one order, so that two requests cannot lock each other out.
    Concept.objects.bulk_create(
        [rows[qid] for qid in sorted(rows)],
        update_conflicts=True,
        unique_fields=["qid"],
        update_fields=["label", "description", "aliases", "folded", "merged_into", "deleted", "fetched_at"],
    )


def _fetch_stale(api: Api, qids: Iterable[str]) -> None:
    wanted = set(filter(is_qid, qids))
    since = timezone.now() - FRESH_FOR
    fresh = {qid for qid, row in concepts_cached(wanted).items() if row.fetched_at and row.fetched_at > since}
    for batch in batches(sorted(wanted - fresh), TITLES_OR_IDS_PER_REQUEST):
        _concepts_store(fetch_items(api, batch))


def concepts_current(qids: Iterable[str]) -> dict[str, Concept]:
    """From the cache, each id with the item that stands for it today. Deleted items are left out."""
    cached = concepts_cached(qids)
    targets = concepts_cached(concept.merged_into for concept in cached.values())
    current = {qid: targets.get(concept.merged_into, concept) for qid, concept in cached.items()}
    return {qid: concept for qid, concept in current.items() if not concept.deleted}


def _pasted(qid: str) -> Found:
    try:
        _fetch_stale(wikidata(), [qid])
    except Unavailable as error:
        concept = concepts_current([qid]).get(qid, Concept(qid))
        return Found([concept], f"{error} You can link {qid} all the same.")
    if (found := concepts_current([qid]).get(qid)) is None:
        return Found([], f"Wikidata has no item {qid}.")
    return Found([found], "" if found.qid == qid else f"{qid} was merged into {found.qid}.")


def _search_wikidata(words: str) -> list[Concept]:
    key = "wikidata:" + hashlib.sha256(f"{settings.WIKIDATA_URL} {words}".encode()).hexdigest()
    if (hits := cache.get(key)) is None:
        hits = search_items(wikidata(), words)
        cache.set(key, hits, SEARCHES_KEPT_SECONDS)
    Concept.objects.bulk_create(sorted(map(_concept, hits), key=lambda row: row.qid), ignore_conflicts=True)
    # Only the other aliases depend on this.
    with suppress(Unavailable):
        _fetch_stale(wikidata(), (hit.qid for hit in hits))
    current = concepts_current(hit.qid for hit in hits)
    return list(dict.fromkeys(current[hit.qid] for hit in hits if hit.qid in current))


def _search_offline(project: Project, words: str) -> list[Concept]:
    """Cached items whose name begins so, then those that hold the words, then the gold's other items."""
    usable = Concept.objects.filter(deleted=False, merged_into="").order_by(Length("label"), "qid")
    found = {
        concept.qid: concept
        for pattern in (f"\n{words}", words)
        for concept in usable.filter(folded__contains=pattern)[:HITS]
    }
    entries = entries_in_use(project).filter(folded__contains=words).order_by("pk")[:ENTRIES_SEARCHED]
    used = [
        Concept(each["wikidata"], each["label"])
        for entry in entries
        for each in entry.definientia
        if each["wikidata"] and words in each["label"].casefold()
    ]
    cached = concepts_cached(concept.qid for concept in used)
    for concept in sorted(used, key=lambda concept: len(concept.label)):
        if concept.qid not in cached:
            found.setdefault(concept.qid, concept)
    return list(found.values())[:HITS]


def concepts_search(project: Project, query: str) -> Found:
    """For words, a QID or an item's address. Never fails: without Wikidata it covers what is known here."""
    if qid := qid_in(query):
        return _pasted(qid)
    if not (words := " ".join(query.split()).casefold()):
        return Found([])
    try:
        return Found(_search_wikidata(words))
    except Unavailable as error:
        return Found(_search_offline(project, words), f"{error} The search covers only the cached items.")


def concepts_of_links(targets: Sequence[str]) -> dict[str, Concept]:
    """The items of up to 50 wiki links, as far as they can be had now."""
    titles = {target: title for target in targets if (title := page_title(target))}
    pages = WikiPage.objects.filter(title__in=titles.values())
    fresh = pages.filter(fetched_at__gt=timezone.now() - FRESH_FOR).values_list("title", flat=True)
    with suppress(Unavailable):
        if stale := sorted(set(titles.values()) - set(fresh)):
            items = items_of_pages(wiki(), stale)
            WikiPage.objects.bulk_create(
                [WikiPage(title, qid if is_qid(qid) else "", timezone.now()) for title, qid in items.items()],
                update_conflicts=True,
                unique_fields=["title"],
                update_fields=["qid", "fetched_at"],
            )
    qids = dict(pages.values_list("title", "qid"))
    with suppress(Unavailable):
        _fetch_stale(wikidata(), qids.values())
    current = concepts_current(qids.values())
    return {target: current[qids[title]] for target, title in titles.items() if qids.get(title) in current}


def qids_in_gold(project: Project) -> list[str]:
    lists = entries_in_use(project).filter(state=State.DEFINED).values_list("definientia", flat=True)
    return sorted(filter(is_qid, {each["wikidata"] for definientia in lists for each in definientia}))


def concepts_refresh(*, project: Project, progress: Progress) -> int:
    """Fetch every item of the project's gold again, and return how many there are."""
    qids = qids_in_gold(project)
    for number, batch in enumerate(batches(qids, TITLES_OR_IDS_PER_REQUEST)):
        done = number * TITLES_OR_IDS_PER_REQUEST
        progress.update(done / len(qids), f"{done:,} of {len(qids):,} items")
        _concepts_store(fetch_items(wikidata(background=True), batch))
    return len(qids)
