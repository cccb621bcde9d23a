"""A document's year, venue, categories and authors, in the same shape from every format."""

import re
from collections.abc import Iterable
from typing import Any

from annotation.formats.manuscript import year_in


def listed(names: str) -> list[str]:
    """The items of a list that is written in one field, with semicolons or bars, or else with commas."""
    return re.split(r"[;|]" if re.search(r"[;|]", names) else ",", names)


def metadata(
    *, date: str = "", venue: str = "", categories: Iterable[str] = (), authors: Iterable[str] = ()
) -> dict[str, Any]:
    """What is unknown has no key."""
    found = {
        "year": year_in(date),
        "venue": " ".join(venue.split()),
        "categories": _distinct(categories),
        "authors": _distinct(authors),
    }
    return {key: value for key, value in found.items() if value}


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))
