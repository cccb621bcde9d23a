"""Reading published namespaces (nd.json), and the Mathematics Subject Classification as CSV."""

import re
from collections import defaultdict
from dataclasses import replace
from io import BytesIO

from annotation.formats.json_fields import Fields
from annotation.formats.json_rows import json_rows
from annotation.formats.problems import InputError
from annotation.formats.sources import Source
from annotation.formats.table_cells import csv_rows
from extraction.identifiers.namespace_names import Subject
from extraction.identifiers.namespaces import Namespace, Usage

LONGEST_TEXT = 1000

_CODE = re.compile(r"(\d\d)(?:-XX|([A-Z])(XX|\d\d))")
_WIKI_LINK = re.compile(r"\[\[([^][|]+)(?:\|[^][]*)?\]\]")
# What the published file calls a cluster that matched no class.
_UNNAMED = ("", "OTHER")


def read_published(data: bytes, source: str) -> list[tuple[Namespace, tuple[str, ...]]]:
    """Each namespace with the titles of its documents. Meanings come from `namespace_relations` alone."""
    titles: dict[Namespace, dict[str, None]] = defaultdict(dict)
    for entry in json_rows(Source(source, lambda: BytesIO(data))):
        if "namespace_relations" not in entry:
            raise entry.error('"namespace_relations" is missing; expected entries as in nd.json')
        title = _text(entry, "document_title")
        purity = entry.number("purity") if "purity" in entry else None
        if purity is not None and not 0 <= purity <= 1:
            raise entry.error(f'"purity" must be from 0 to 1, not {purity:g}')
        name = " ".join(entry.text("category_name", "", longest=LONGEST_TEXT).split()).replace(" -- ", ": ")
        usages = tuple(map(_usage, entry.children("namespace_relations")))
        namespace = Namespace("" if name in _UNNAMED else name, usages, purity)
        titles[namespace] |= dict.fromkeys([title, *map(str.strip, entry.texts("other_documents"))])
    if not titles:
        raise InputError(source, None, "it holds no namespaces")
    return [
        (replace(namespace, name=namespace.name or f"Around {next(iter(listed))}"), tuple(listed))
        for namespace, listed in titles.items()
    ]


def _text(fields: Fields, key: str) -> str:
    if text := " ".join(fields.text(key, longest=LONGEST_TEXT).split()):
        return text
    raise fields.error(f'"{key}" is empty')


def _usage(relation: Fields) -> Usage:
    given = _text(relation, "top_definition")
    score = relation.number("top_definition_score") if "top_definition_score" in relation else 1.0
    if score < 0:
        raise relation.error('"top_definition_score" must not be negative')
    wordings = (_WIKI_LINK.sub(r"\1", text).strip() for text in (given, *relation.texts("all_definitions")))
    definiens, *variants = dict.fromkeys(wordings)
    link = definiens if _WIKI_LINK.fullmatch(given) else ""
    return Usage(_text(relation, "identifier"), definiens, score, variants=tuple(variants), link=link)


def title_key(title: str) -> str:
    """A wiki writes a title's spaces as underscores too."""
    return " ".join(title.replace("_", " ").replace("’", "'").casefold().split())


def read_subjects(data: bytes, source: str) -> list[Subject]:
    """The classes of the second level. Each row has a code, and its name in the column `text` or the next."""
    names: dict[str, str] = {}
    topics: dict[str, list[str]] = defaultdict(list)
    column = None
    for line, cells in csv_rows(Source(source, lambda: BytesIO(data))):
        plain = [" ".join(cell.split()) for cell in cells]
        capitals = [cell.upper() for cell in plain]
        code = next(filter(None, map(_CODE.fullmatch, capitals)), None)
        if code is None:
            column = capitals.index("TEXT") if "TEXT" in capitals else column
            continue
        place = capitals.index(code[0]) + 1 if column is None else column
        if place >= len(plain) or not plain[place]:
            raise InputError(source, line, f"the class {code[0]} has no name")
        area, letter, number = code.groups("XX")
        if number == "XX":
            names[area if letter == "XX" else area + letter] = plain[place][:LONGEST_TEXT]
        else:
            topics[area + letter].append(plain[place])
    subjects = [
        Subject(f"{code}xx", ": ".join(filter(None, (names.get(code[:2]), name))), tuple(topics[code]))
        for code, name in names.items()
        if not code.isdigit()
    ]
    if not subjects:
        raise InputError(
            source, None, "no row has a class such as 62Exx; expected the MSC as CSV, with codes and names"
        )
    return subjects
