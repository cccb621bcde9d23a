"""The title and metadata in a Markdown file's front matter, in YAML or TOML."""

import re
import tomllib
from typing import Any

import yaml

from annotation.formats.decoding import storable
from annotation.formats.manuscript import listed, year_in
from annotation.formats.problems import Note
from annotation.formats.sources import Source

MAX_FRONT_MATTER = 50_000

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n((?:#.*\n)*+[\w\"'-]+ ?[:=](?s:.*?))\n(?:\1|\.\.\.)[ \t]*(?=\n|\Z)"
)


def split_front_matter(text: str, source: Source) -> tuple[dict[str, Any], str]:
    """The fields by their names in small letters, and the text with blank lines in their place."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    fields = None
    if len(match[2]) > MAX_FRONT_MATTER:
        cause = f"is longer than the limit of {MAX_FRONT_MATTER:,} characters"
    else:
        cause = f"is not valid {'YAML' if match[1] == '---' else 'TOML'}"
        try:
            # This loader makes nothing but strings, lists and dictionaries.
            fields = yaml.load(match[2], yaml.BaseLoader) if match[1] == "---" else tomllib.loads(match[2])
        except (yaml.YAMLError, ValueError, RecursionError):
            fields = None
    if not isinstance(fields, dict):
        source.notify(Note(source.name, 1, f"skipped the front matter, which {cause}"))
        fields = {}
    return {key.lower(): value for key, value in fields.items()}, "\n" * match[0].count("\n") + text[
        match.end() :
    ]


def texts(fields: dict[str, Any], *keys: str) -> list[str]:
    """What the keys hold: a text, several, or entries with a name."""
    values = (fields.get(key, "") for key in keys)
    entries = (entry for value in values for entry in (value if isinstance(value, list) else [value]))
    named = (entry.get("name", "") if isinstance(entry, dict) else entry for entry in entries)
    return [storable(str(name)) for name in named if name and not isinstance(name, list | dict)]


def metadata_of(fields: dict[str, Any]) -> dict[str, Any]:
    authors = texts(fields, "author", "authors")
    return {
        "year": year_in(" ".join(texts(fields, "year", "date"))),
        "venue": next(iter(texts(fields, "venue", "journal", "booktitle", "conference")), ""),
        "categories": listed(texts(fields, "categories", "category", "keywords", "tags"), "[,;]"),
        "authors": listed(authors, r";|\band\b"),
    }
