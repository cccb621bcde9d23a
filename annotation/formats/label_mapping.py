"""Turns the label names of a file into ours."""

from collections.abc import Mapping

from annotation.formats.problems import InputError
from annotation.formats.sources import Source
from annotation.text.labels import Label

_TARGETS: dict[str, Label | None] = {"term": "term", "definition": "definition", "ignore": None}
# The short ones are how corpora of definitions tag their tokens.
_KNOWN: dict[str, Label] = {
    "term": "term",
    "definition": "definition",
    "t": "term",
    "d": "definition",
    "def": "definition",
}


def known_label(name: str) -> Label | None:
    """What a name means if no map speaks of it."""
    return _KNOWN.get(_folded(name))


def resolve_labels(first_lines: Mapping[str, int | None], source: Source) -> dict[str, Label | None]:
    """Our label for each name in `first_lines`, or None for those to ignore. Letter case is free.

    `*` in the map stands for every name that is neither mapped nor ours.
    """
    known: dict[str, Label | None] = dict(_KNOWN)
    for old, new in source.label_map.items():
        if _folded(new) not in _TARGETS:
            raise InputError(
                source.name, None, f"cannot map {old!r} to {new!r}; use term, definition or ignore"
            )
        known[_folded(old)] = _TARGETS[_folded(new)]
    unknown = [name for name in first_lines if _folded(name) not in known]
    if unknown and "*" not in known:
        raise InputError(
            source.name,
            first_lines[unknown[0]],
            f"unknown labels: {', '.join(map(repr, unknown))}; map each to term, definition or ignore, "
            "as OLD=NEW (* stands for all the others)",
        )
    table = {name: known.get(_folded(name), known.get("*")) for name in first_lines}
    source.findings.ignored = [name for name, label in table.items() if label is None]
    return table


def _folded(name: str) -> str:
    return name.strip().casefold()
