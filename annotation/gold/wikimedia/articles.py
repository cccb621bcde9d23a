"""Pages of the configured wiki: their wikitext, and the Wikidata items that they are about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from django.conf import settings

from annotation.gold.wikimedia.api import Api, wiki
from defreview.errors import Refusal

MAX_TITLE_BYTES = 255
# "|" would ask for several pages at once.
NOT_IN_TITLES = re.compile(r"[|<>\[\]{}\x00-\x1f\x7f]")
ADDRESS = re.compile(r"([a-z][a-z0-9+.-]*:)?//|(?=[\w.-]+\.\w+/(wiki|w)/)", re.IGNORECASE)


@dataclass(frozen=True)
class Article:
    title: str
    wikitext: str
    revision: int


def page_title(target: str) -> str:
    """The page that a link's target names, or "" if it can name none."""
    title = " ".join(target.partition("#")[0].replace("_", " ").split())
    return "" if NOT_IN_TITLES.search(title) or len(title.encode()) > MAX_TITLE_BYTES else title


def _page_in_address(address: str) -> dict[str, str]:
    ours = urlsplit(settings.WIKI_URL).hostname
    try:
        parts = urlsplit(address if "//" in address else f"//{address}")
    except ValueError as error:
        raise Refusal(f"“{address}” is not a valid address.") from error
    if (parts.hostname or "").replace(".m.", ".") != ours:
        raise Refusal(f"This site fetches articles from {ours} only. Save other pages and upload them.")
    query = {name: values[0] for name, values in parse_qs(parts.query).items()}
    if query.get("oldid", "").isdecimal():
        return {"revids": query["oldid"]}
    if query.get("curid", "").isdecimal():
        return {"pageids": query["curid"]}
    return {"titles": page_title(query.get("title") or unquote(parts.path.partition("/wiki/")[2]))}


def _pages(body: dict[str, Any]) -> list[dict[str, Any]]:
    """Wikis older than `formatversion=2` key their pages by id."""
    pages = body["query"].get("pages", [])
    return list(pages.values() if isinstance(pages, dict) else pages)


def fetch_article(title_or_url: str) -> Article:
    """The page's wikitext, after the wiki's redirects. Raises Refusal with a message for the user."""
    if not settings.WIKI_URL:
        raise Refusal("Fetching articles is switched off on this site. Upload the wikitext instead.")
    wanted = title_or_url.strip()
    page_named = _page_in_address(wanted) if ADDRESS.match(wanted) else {"titles": page_title(wanted)}
    if not all(page_named.values()):
        raise Refusal(f"“{wanted[:100]}” is neither the title of an article nor its address.")
    api = wiki(background=True)
    body = api.get(
        action="query", prop="revisions", rvprop="content|ids", rvslots="main", redirects="1", **page_named
    )
    with api.reading():
        page = next(iter(_pages(body)), {})
        if "invalid" in page:
            raise Refusal(f"“{wanted}” is not a valid title. {page.get('invalidreason', '')}".strip())
        if not page.get("revisions"):
            raise Refusal(f"The wiki has no article “{wanted}”. Check the spelling and the letter case.")
        revision = page["revisions"][0]
        main = revision["slots"]["main"] if "slots" in revision else revision
        wikitext = main["content"] if "content" in main else main["*"]
        return Article(page["title"], wikitext, int(revision.get("revid") or page.get("lastrevid", 0)))


def items_of_pages(api: Api, titles: Sequence[str]) -> dict[str, str]:
    """The item of each of up to 50 titles; "" where there is none, or only one for something broader."""
    body = api.get(
        action="query",
        prop="pageprops",
        ppprop="wikibase_item|disambiguation",
        redirects="1",
        titles="|".join(titles),
    )
    with api.reading():
        normalised = {step["from"]: step["to"] for step in body["query"].get("normalized", [])}
        redirects = {
            step["from"]: "" if "tofragment" in step else step["to"]
            for step in body["query"].get("redirects", [])
        }
        properties = {page["title"]: page.get("pageprops", {}) for page in _pages(body)}
        items = {}
        for title in titles:
            target = normalised.get(title, title)
            # A redirect may lead to another, or round in a circle.
            for _ in redirects:
                target = redirects.get(target, target)
            found = properties.get(target, {})
            items[title] = "" if "disambiguation" in found else found.get("wikibase_item", "")
        return items
