"""Turns the label names of a file into ours."""

from collections.abc import Mapping

from annotation.formats.problems import InputError
from annotation.text.labels import Label

_TARGETS: dict[str, Label | None] = {"term": "term", "definition": "definition", "ignore": None}
# As corpora of definitions tag their tokens.
SHORT_NAMES = {"t": "term", "d": "definition", "def": "definition"}


def resolve_labels(
    first_lines: Mapping[str, int | None], label_map: Mapping[str, str], source: str
) -> dict[str, Label | None]:
    """Our label for each name in `first_lines`, or None for those to ignore. Letter case is free.

    `*` in the map stands for every name that is neither mapped nor ours.
    """
    known: dict[str, Label | None] = {"term": "term", "definition": "definition"}
    for old, new in label_map.items():
        if _folded(new) not in _TARGETS:
            raise InputError(source, None, f"cannot map {old!r} to {new!r}; use term, definition or ignore")
        known[_folded(old)] = _TARGETS[_folded(new)]
    unknown = [name for name in first_lines if _folded(name) not in known]
    if unknown and "*" not in known:
        raise InputError(
            source,
            first_lines[unknown[0]],
            f"unknown labels: {', '.join(map(repr, unknown))}; map each to term, definition or ignore, "
            "as OLD=NEW (* stands for all the others)",
        )
    return {name: known.get(_folded(name), known.get("*")) for name in first_lines}


def _folded(name: str) -> str:
    return name.strip().casefold()
