"""Which rows of another tool's JSON make a document.

The three tools hand back keys that they do not know. Our exports use one, `defreview`, to say where a row
stood and how it was cut, so that labels made elsewhere come home to the same sentences.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from annotation.formats.foreign import Answer, ForeignDocument, ForeignText, Tally
from annotation.formats.foreign_cutting import united
from annotation.formats.foreign_records import foreign_records
from annotation.formats.json_fields import Fields
from annotation.formats.json_rows import where
from annotation.formats.naming import title_and_suffix
from annotation.formats.offsets import CODE_POINTS, UTF16, Unit
from annotation.formats.records import Record
from annotation.formats.sources import Source
from annotation.formats.stretches import Stretch
from annotation.text.documents import Document, Range

HOME_KEY = "defreview"
# An untitled text of this length is a document; shorter ones make one collection.
DOCUMENT_LENGTH = 3_000
MAX_METADATA_LENGTH = 500

_UNITS = (CODE_POINTS, UTF16, Unit(folded=True), Unit(utf16=True, folded=True))


def home_of(stretch: Stretch, document: Document, number: int) -> dict[str, Any]:
    """The value of `HOME_KEY` for a stretch of an export's document number `number`."""
    return {
        "document": document.title,
        "collection": document.collection,
        "position": [number, stretch.first],
        "sentences": stretch.sentences,
        "tokens": stretch.tokens,
        "labelled": [index for index, labelling in enumerate(stretch.labellings) if labelling],
    }


@dataclass(slots=True)
class Row:
    """`labelled` says whether our export gave it labels, be they empty."""

    text: ForeignText
    position: int = 0
    labelled: bool = False
    unseen: list[Range] = field(default_factory=list)


class Rows:
    """Gathers a file's rows into documents."""

    def __init__(self, source: Source, unit: Unit) -> None:
        self.tally = Tally(source)
        self._source = source
        self._title = title_and_suffix(source.name)[0]
        self._units = (unit, *(other for other in _UNITS if other != unit))
        self._documents: dict[object, tuple[ForeignDocument, list[Row]]] = {}
        self._count = 0

    def add(self, fields: Fields, text_key: str, own_keys: Collection[str]) -> Row:
        """`fields` has the text, and metadata under all keys but the tool's own."""
        self._count += 1
        metadata = self._metadata(fields, {text_key, HOME_KEY, *own_keys})
        row = Row(ForeignText(fields.verbatim(text_key), where(fields), units=self._units, metadata=metadata))
        title = str(metadata.get("title", "")).strip()
        key: object
        if HOME_KEY in fields:
            home = fields.child(HOME_KEY)
            document = ForeignDocument(
                home.text("document") or self._title, collection=home.flag("collection")
            )
            key = document.title, _bring_home(row, home)
        elif title or len(row.text.text) >= DOCUMENT_LENGTH:
            document = ForeignDocument(title or f"{self._title} {self._count}")
            key = title or self._count
        else:
            document, key = ForeignDocument(self._title, collection=True), None
        self._documents.setdefault(key, (document, []))[1].append(row)
        return row

    def _metadata(self, fields: Fields, skipped: Collection[str]) -> dict[str, Any]:
        values = {key: value for key, value in fields.data.items() if key not in skipped and key in fields}
        if isinstance(values.get("meta"), dict):
            values |= values.pop("meta")
        kept = {}
        for key, value in fields.cleaned(values).items():
            if isinstance(value, list) and value and isinstance(value[0], dict) and "start" in value[0]:
                self.tally.add(f"the spans under {key[:60]!r} are not read as labels", fields.line)
            if len(str(value)) <= MAX_METADATA_LENGTH:
                kept[key] = value
            else:
                self.tally.add(f"{key[:60]!r} is too long to keep as metadata", fields.line)
        return kept

    def records(self) -> Iterator[Record]:
        for document, rows in self._documents.values():
            for row in sorted(rows, key=lambda row: row.position):
                row.text.answers = self._settled(row)
                document.texts.append(row.text)
        return foreign_records(
            self._source, [document for document, _ in self._documents.values()], self.tally
        )

    def _settled(self, row: Row) -> list[Answer]:
        """One person's answer is curated. Several people's wait for a lead, unless the tool has chosen."""
        line = row.text.where.line
        people: dict[object, Answer] = {}
        models = [answer for answer in row.text.answers if answer.origin == "model"]
        for number, answer in enumerate(a for a in row.text.answers if a.origin != "model"):
            if answer.author in people:
                self.tally.add("one person answered twice; kept one answer", line)
                if people[answer.author].origin == "curated" and answer.origin != "curated":
                    continue
            people[answer.author or number] = answer
        answers = list(people.values())
        if len(answers) == 1:
            answers[0].origin = "curated"
        for _ in models if answers else models[:-1]:
            self.tally.add("skipped a prediction for a text with an answer or a later prediction", line)
        for number, answer in enumerate(answers, 1):
            if len(answers) > 1 and not answer.author:
                answer.author = f"Unnamed annotator {number}"
        return [replace(a, unseen=[*a.unseen, *row.unseen]) for a in answers or models[-1:]]


def _bring_home(row: Row, home: Fields) -> int:
    """Cut the row as it was exported, and return its document's number."""
    position = [home.as_count(value, '"position"') for value in home.items("position")]
    if len(position) != 2:
        raise home.error('"position" must be two numbers')
    row.position = position[1]
    text = row.text
    sentences, tokens = _ranges(home, "sentences"), _ranges(home, "tokens")
    if not sentences or sentences[-1][1] != len(text.text):
        home.note("the text has changed since it was exported, so it was cut anew")
        return position[0]
    if not tokens or united([*sentences, *tokens]) != sentences:
        raise home.error("every token must lie in a sentence")
    text.sentences, text.tokens, text.units = sentences, tokens, text.units[:1]
    labelled = {home.as_count(value, '"labelled"') for value in home.items("labelled")}
    row.labelled = bool(labelled)
    row.unseen = [sentence for n, sentence in enumerate(sentences) if labelled and n not in labelled]
    return position[0]


def _ranges(home: Fields, key: str) -> list[Range]:
    pairs = home.items(key)
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise home.error(f'"{key}" must be a list of offset pairs')
    ranges = [(home.as_count(start, "an offset"), home.as_count(end, "an offset")) for start, end in pairs]
    if any(start >= end for start, end in ranges) or any(a[1] > b[0] for a, b in pairwise(ranges)):
        raise home.error(f'"{key}" must be in order and must not overlap')
    return ranges
