"""Finds a table's header, and the part that each column plays."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low

# A row's line or number, and its cells, of which at least one is filled.
Row = tuple[int, list[str]]

HEADER_ROWS = 30
SAMPLE_ROWS = 200

_NAMES = {
    "text": "text, texts, sentence, sentences, sentence text, paragraph, passage, content, context, "
    "abstract, body, full text",
    "document": "document, doc, document id, doc id, paper, paper id, article, article id, file, file name",
    "title": "title, document title, paper title, article title",
    "section": "section, section title, section name, heading",
    "year": "year, publication year, date, publication date",
    "venue": "venue, journal, conference, source title",
    "categories": "categories, category, keywords, subjects",
    "authors": "authors, author",
    "term": "term, definiendum",
    "definition": "definition, definiens",
}
PARTS = tuple(_NAMES)
_PART_NAMED = {name.replace(" ", ""): part for part, names in _NAMES.items() for name in names.split(", ")}
_FEWEST_WORDS = 4


class ColumnError(ValueError):
    """The columns cannot be settled without a choice."""


@dataclass(frozen=True, slots=True)
class Table:
    """Without a header, the columns are named by their numbers."""

    columns: list[str]
    header: Row | None
    above: Sequence[Row]
    rows: Sequence[Row]

    @property
    def line(self) -> int | None:
        return self.header[0] if self.header else None

    def holds_prose(self, column: int) -> bool:
        cells = [row[column] for _, row in self.rows[:SAMPLE_ROWS] if column < len(row) and row[column]]
        return bool(cells) and median_low(len(cell.split()) for cell in cells) >= _FEWEST_WORDS


def part_named(cell: str) -> str | None:
    return _PART_NAMED.get(re.sub(r"[\s_-]+", "", cell).casefold())


def header_strength(cells: Iterable[str], wanted: Mapping[str, str]) -> int:
    """How many cells name a part. One name that is not the text's may as well be a value, such as a label."""
    chosen = {_folded(name): part for part, name in wanted.items() if name}
    parts = {chosen.get(_folded(cell)) or part_named(cell) for cell in cells} - {None}
    return len(parts) if "text" in parts or len(parts) > 1 else 0


def width_of(cells: Sequence[str]) -> int:
    """Up to the last filled cell."""
    return next((number for number in range(len(cells), 0, -1) if cells[number - 1]), 0)


def find_table(rows: Sequence[Row], wanted: Mapping[str, str]) -> Table:
    """The header is the row that names most parts, or else the first full row if it holds no prose."""
    ranks = [(header_strength(cells, wanted), width_of(cells) > 1) for _, cells in rows[:HEADER_ROWS]]
    start = ranks.index(max(ranks))
    header: Row | None = rows[start]
    if not ranks[start][0]:
        full = min(median_low(width_of(cells) for _, cells in rows[:SAMPLE_ROWS]), 2)
        start = next(n for n, (_, cells) in enumerate(rows) if width_of(cells) >= full)
        header = None if any(map(_is_sentence, rows[start][1])) else rows[start]
    width = max(width_of(cells) for _, cells in rows[start:])
    names = [*(header[1] if header else ()), *[""] * width][:width]
    return Table(_named(names), header, rows[:start], rows[start + bool(header) :])


def choose_columns(table: Table, wanted: Mapping[str, str], chosen: dict[str, str]) -> None:
    """Fill `chosen` with all that is clear, and then raise ColumnError for the first thing that is not."""
    problems = []
    for part, name in wanted.items():
        matches = [column for column in table.columns if column == name] or [
            column for column in table.columns if _folded(column) == _folded(name)
        ]
        if part not in PARTS:
            problems.append(f"a column cannot be the {part!r}; choose from {', '.join(PARTS)}")
        elif matches:
            chosen[part] = matches[0]
        elif name:
            problems.append(f"there is no column {name!r}; the columns are {_listed(table.columns)}")
    # The text comes last, since it may have to be told by its content among the columns that are left.
    for part in reversed(PARTS):
        free = [(n, name) for n, name in enumerate(table.columns) if name not in chosen.values()]
        named = [(n, name) for n, name in free if part_named(re.sub(r" \(\d+\)$", "", name)) == part]
        if part == "text" and len(named) != 1:
            named = [(n, name) for n, name in named or free if table.holds_prose(n)] or named
            named = named or (free if len(table.columns) == 1 else [])
        if part in wanted or not named:
            continue
        if len(named) == 1:
            chosen[part] = named[0][1]
        else:
            names = _listed([name for _, name in named])
            problems.append(f"the {part} could be in any of the columns {names}; choose one as the {part}")
    if "text" not in chosen:
        problems.append(f"no column is clearly the text; choose one of {_listed(table.columns)} as the text")
    if problems:
        raise ColumnError(problems[0])


def _named(cells: Sequence[str]) -> list[str]:
    """Every column gets a name of its own."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"Column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)


def _is_sentence(cell: str) -> bool:
    return len(cell.split()) > (2 if cell.endswith((".", "?", "!")) else _FEWEST_WORDS)


def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20])
