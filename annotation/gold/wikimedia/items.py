"""Wikidata's items, by id or by the beginning of a name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.gold.wikimedia.api import Api

LARGEST_ID = 2**31 - 1
HITS = 7
# Some items have no English name, only the one that holds for all languages.
LANGUAGES = ("en", "mul")
PASTED = re.compile(
    r"(?:(?:https?:)?//(?:www\.|m\.)?wikidata\.org/(?:wiki|entity)/|wd:)?Q([1-9][0-9]{0,9})/?(?:[#?]\S*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Item:
    qid: str
    label: str
    description: str
    aliases: tuple[str, ...]


def qid_in(text: str) -> str:
    """The item that a QID or one of its addresses names, or "". One bad id would fail a whole request."""
    match = PASTED.fullmatch(text.strip())
    return f"Q{match[1]}" if match and int(match[1]) <= LARGEST_ID else ""


def is_qid(text: str) -> bool:
    return bool(text) and qid_in(text) == text


def search_items(api: Api, words: str) -> list[Item]:
    """A hit has no alias but the one that matched."""
    body = api.get(
        action="wbsearchentities", search=words, language="en", uselang="en", type="item", limit=str(HITS)
    )
    with api.reading():
        return [
            Item(hit["id"], hit.get("label", ""), hit.get("description", ""), tuple(hit.get("aliases", ())))
            for hit in body["search"]
            if is_qid(hit["id"])
        ]


def _item(entity: Mapping[str, Any]) -> Item:
    def terms(kind: str) -> list[Any]:
        # PHP writes an empty object as a list.
        found = entity.get(kind) or {}
        return [found[language] for language in LANGUAGES if language in found]

    if not is_qid(entity["id"]):
        raise ValueError(entity["id"])
    return Item(
        qid=entity["id"],
        label=next((term["value"] for term in terms("labels")), ""),
        description=next((term["value"] for term in terms("descriptions")), ""),
        aliases=tuple(dict.fromkeys(term["value"] for listed in terms("aliases") for term in listed)),
    )


def fetch_items(api: Api, qids: Sequence[str]) -> dict[str, Item | None]:
    """Up to 50. A deleted item is None, and a merged one is the item that it was merged into."""
    body = api.get(
        action="wbgetentities",
        ids="|".join(qids),
        props="labels|descriptions|aliases",
        languages="|".join(LANGUAGES),
        languagefallback="1",
    )
    with api.reading():
        entities = body["entities"]
        return {qid: None if "missing" in entities[qid] else _item(entities[qid]) for qid in qids}
