"""Reads WebAnno TSV 3, as INCEpTION writes it. Offsets count UTF-16 units from the start of the document."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from annotation.formats.foreign import (
    Answer,
    ForeignDocument,
    ForeignLink,
    ForeignSpan,
    ForeignText,
    Tally,
    Where,
)
from annotation.formats.foreign_cutting import united, with_whole_formulae
from annotation.formats.foreign_offsets import shown
from annotation.formats.foreign_records import foreign_records
from annotation.formats.naming import title_and_suffix
from annotation.formats.offsets import CODE_POINTS, UTF16, Ruler
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.text.documents import Range
from annotation.text.splitting import MAX_SENTENCE_LENGTH

_ROW = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(-?\d{1,9})-(\d{1,9})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"((?:\\.?|[^\\|[]|\[(?!\d+\](?:\||$)))*+)(?:\[(\d+)\])?(?:\||$)")
_SOURCE = re.compile(r"(\d+-\d+(?:\.\d+)?)(?:\[(\d+)_(\d+)\])?")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"t": "\t", "r": "\r", "n": "\n", "f": "\f", "b": "\b"}
# Parts of speech, lemmas and syntax have a value on every token, and none is a term.
_GRAMMAR = re.compile(r"dkpro\.core\.api\.(?:lexmorph|segmentation|syntax|transform)\.")


@dataclass(frozen=True, slots=True)
class _Layer:
    kind: str
    name: str
    features: list[str]
    column: int


@dataclass(slots=True)
class _Row:
    line: int
    name: str
    offsets: Range
    token: str
    cells: list[str]
    place: Range = (0, 0)


@dataclass(slots=True)
class _Sentence:
    lines: list[str] = field(default_factory=list)
    rows: list[_Row] = field(default_factory=list)


def read(source: Source) -> Iterator[Record]:
    tally = Tally(source)
    layers, sentences = _parse(source)
    text = _joined(sentences, source)
    rows = [row for sentence in sentences for row in sentence.rows]
    answer = Answer()
    for layer in layers:
        if layer.kind == "CH" or _GRAMMAR.search(layer.name):
            tally.add(f"skipped the layer {layer.name.rpartition('.')[2]}", None)
        elif layer.kind == "SP":
            answer.spans += _spans(layer, rows, text.text)
        else:
            answer.links = [*(answer.links or ()), *_links(layer, rows, source)]
    # INCEpTION exports documents that nobody has opened, too.
    text.answers = [answer] if answer.spans else []
    return foreign_records(source, [ForeignDocument(title_and_suffix(source.name)[0], [text])], tally)


def _parse(source: Source) -> tuple[list[_Layer], list[_Sentence]]:
    layers: list[_Layer] = []
    sentences: list[_Sentence] = []
    width, declared = 0, False
    for number, line in source.lines():
        if not line.strip():
            continue
        if not declared and not (declared := line.lstrip().startswith("#FORMAT=WebAnno TSV 3")):
            raise InputError(
                source.name, number, "expected #FORMAT=WebAnno TSV 3; versions 1 and 2 are not read"
            )
        if header := re.match(r"#T_(SP|CH|RL)=(.*)", line):
            if sentences:
                raise InputError(
                    source.name, number, "a layer is declared after the text; one file, one document"
                )
            name, *features = header[2].strip().split("|")
            layers.append(_Layer(header[1], name, features or [""], width))
            width += len(layers[-1].features)
        elif line.startswith("#Text="):
            if not sentences or sentences[-1].rows:
                sentences.append(_Sentence())
            sentences[-1].lines.append(line.removeprefix("#Text="))
        elif not line.lstrip().startswith("#"):
            row = _ROW.fullmatch(line)
            cells = row[5].rstrip().split("\t") if row and row[5].strip() else []
            if not row or not sentences or len(cells) < width:
                cause = f"expected a number, offsets, a token and {width} more columns, below a #Text= line"
                raise InputError(source.name, number, cause)
            sentences[-1].rows.append(_Row(number, row[1], (int(row[2]), int(row[3])), row[4], cells))
    return layers, [sentence for sentence in sentences if sentence.rows]


def _unescaped(text: str) -> str:
    plain = _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else _ESCAPED.get(m[1], m[1]), text)
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if r"\u" in text else plain


def _joined(sentences: list[_Sentence], source: Source) -> ForeignText:
    """The document's text. Each row gets its place in it."""
    parts: list[str] = []
    ranges: list[Range] = []
    tokens: list[Range] = []
    last_offset = 0
    for sentence in sentences:
        text = _placed(sentence, source)
        own = with_whole_formulae(text, united(row.place for row in sentence.rows if "." not in row.name))
        text = text[: max([len(text.rstrip()), *(end for _, end in own[-1:])])]
        separator = "" if not parts else "\n\n" if sentence.rows[0].offsets[0] - last_offset > 1 else " "
        shift = (ranges[-1][1] if ranges else 0) + len(separator)
        parts += [separator, text]
        ranges.append((shift, shift + len(text)))
        tokens += [(start + shift, end + shift) for start, end in own if start < end]
        for row in sentence.rows:
            row.place = row.place[0] + shift, row.place[1] + shift
        last_offset = max(row.offsets[1] for row in sentence.rows)
    first = Where(sentences[0].rows[0].line if sentences else None)
    return ForeignText("".join(parts), first, sentences=ranges, tokens=tokens)


def _placed(sentence: _Sentence, source: Source) -> str:
    """The sentence's text. Some writers escape nothing in it, and some count code points."""
    raw, origin = "\n".join(sentence.lines), sentence.rows[0].offsets[0]

    def place(row: _Row, text: str, ruler: Ruler) -> Range | None:
        start, end = (ruler.to_code_points(offset - origin) for offset in row.offsets)
        if start is None or end is None or not 0 <= end - start <= len(row.token):
            return None
        return (start, end) if text[start:end] in (row.token, _unescaped(row.token)) else None

    readings = [(text, unit) for unit in (UTF16, CODE_POINTS) for text in (_unescaped(raw), raw)]
    best: tuple[str, list[Range | None]] | None = None
    for text, unit in readings:
        ruler = Ruler(text, unit)
        places = [place(row, text, ruler) for row in sentence.rows]
        if best is None or places.count(None) < best[1].count(None):
            best = text, places
        if None not in places:
            break
    assert best is not None
    text, position, token_start = best[0], 0, 0
    for row, found in zip(sentence.rows, best[1], strict=True):
        if found is None:
            fault = f"the offsets {row.offsets[0]}–{row.offsets[1]} do not cover {shown(row.token)}"
            after = token_start if "." in row.name else position
            start = text.find(row.token, after, after + MAX_SENTENCE_LENGTH)
            if start < 0:
                raise InputError(source.name, row.line, f"{fault}, which is not in the sentence's text")
            Where(row.line).tell(source, f"{fault}; found the token by its text")
            found = start, start + len(row.token)
        row.place = found
        if "." not in row.name:
            token_start, position = found
    return text


def _stacked(cell: str) -> list[tuple[str, str | None]]:
    """The value and number of each annotation in a cell."""
    found = [] if cell.strip() == "_" else _STACKED.finditer(cell.strip())
    return [(match[1], match[2]) for match in found if match[0]]


def _spans(layer: _Layer, rows: list[_Row], text: str) -> Iterator[ForeignSpan]:
    # A slot feature takes two columns, for roles and targets.
    slots = {n + step for n, name in enumerate(layer.features) if name.startswith("ROLE_") for step in (0, 1)}
    plain = [n for n in range(len(layer.features)) if n not in slots] or [0]
    named = [n for n in plain if layer.features[n].lower() in ("value", "label")]
    column = layer.column + (named or plain)[0]
    labels: dict[Hashable, str] = {}
    covered: defaultdict[Hashable, list[_Row]] = defaultdict(list)
    for row in rows:
        for position, (value, number) in enumerate(_stacked(row.cells[column])):
            key: Hashable = (layer.name, number or row.name, 0 if number else position)
            labels.setdefault(key, layer.name.rpartition(".")[2] if value in ("*", "") else _unescaped(value))
            covered[key].append(row)
    for key, own in covered.items():
        # A span that ends inside a token may stand on the token's row as well.
        cut = {row.name.partition(".")[0] for row in own if "." in row.name}
        places = [row.place for row in own if row.name not in cut]
        edges = min(start for start, _ in places), max(end for _, end in places)
        # Its row has spelled out the part of a token, so cutting that word is no mistake.
        quote = text[edges[0] : min(edges[1], edges[0] + MAX_SENTENCE_LENGTH)] if cut else None
        yield ForeignSpan((edges,), labels[key], Where(own[0].line), key, quote)


def _links(layer: _Layer, rows: list[_Row], source: Source) -> Iterator[ForeignLink]:
    base = layer.features[-1].removeprefix("BT_")
    for row in rows:
        cell = row.cells[layer.column + len(layer.features) - 1].strip()
        for entry in () if cell == "_" else cell.split("|"):
            if not (match := _SOURCE.fullmatch(entry)):
                raise InputError(source.name, row.line, f"expected a relation's source, not {shown(entry)}")
            one = match[2] if match[2] not in (None, "0") else match[1]
            other = match[3] if match[3] not in (None, "0") else row.name
            yield ForeignLink((base, one, 0), (base, other, 0), Where(row.line))


def recognises(head: str) -> bool:
    return head.lstrip().startswith("#FORMAT=WebAnno TSV")


FORMAT = Format("webanno", "WebAnno TSV", read, recognises=recognises)
