"""brat standoff: a text in `x.txt`, and its spans and relations in `x.ann`."""

import codecs
import re
from collections.abc import Iterator
from itertools import product

from annotation.formats.foreign import (
    Answer,
    ForeignDocument,
    ForeignLink,
    ForeignSpan,
    ForeignText,
    Tally,
    Where,
)
from annotation.formats.foreign_cutting import trimmed
from annotation.formats.foreign_records import foreign_records
from annotation.formats.naming import title_and_suffix
from annotation.formats.offsets import Unit
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.stretches import LINK_NAME, whole_stretch

# The server counts code points and the browser UTF-16; versions differ over CRLF and the byte order mark.
_UNITS = [Unit(utf16, folded, marked) for marked, utf16, folded in product((False, True), repeat=3)]
_SPAN = re.compile(r"(T\d\S*)\s+(\S+) +(-?\d{1,9} +-?\d{1,9}(?: *; *\d{1,9} +\d{1,9})*)(?:\s(.*))?")
_RELATION = re.compile(r"R\d\S*\s+\S+ +[^\s:]+:(\S+) +[^\s:]+:(\S+)(?:\s.*)?")
_EVENT = re.compile(r"(E\d\S*)\s+[^\s:]+:(\S+)")
_OTHER = re.compile(r"([AMN#])\d\S*\s|(\*)\s")
_OTHER_NAMES = {
    "A": "an attribute",
    "M": "an attribute",
    "N": "a link to a database",
    "#": "a note",
    "*": "an equivalence",
}

CONFIGURATION = {
    "annotation.conf": (
        "[entities]\nterm\ndefinition\n\n"
        f"[relations]\n{LINK_NAME}\tArg1:term, Arg2:definition\n"
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\n\n[events]\n\n[attributes]\n"
    ),
    "tools.conf": "[options]\nSentences\tsplitter:newline\n",
}


def read(source: Source) -> Iterator[Record]:
    title = title_and_suffix(source.name)[0]
    if not (partner := source.sibling(f"{title}.txt")):
        raise InputError(source.name, None, f"its text is missing; give {title}.txt together with it")
    tally = Tally(source)
    is_marked = partner.data().startswith(codecs.BOM_UTF8)
    units = [unit for unit in _UNITS if is_marked or not unit.marked]
    text = ForeignText(partner.exact_text(), Where(None), units=units)
    # brat makes an empty file for every text, so that says nothing about what was read.
    if (answer := _answer(source, tally)).spans:
        text.answers.append(answer)
    if _has_one_sentence_a_line(source):
        lines = (trimmed(text.text, *match.span()) for match in re.finditer(r"[^\r\n]+", text.text))
        text.sentences = [(start, end) for start, end in lines if start < end]
    return foreign_records(source, [ForeignDocument(title, [text])], tally)


def _has_one_sentence_a_line(source: Source) -> bool:
    tools = source.sibling("tools.conf")
    return bool(tools and re.search(r"(?m)^Sentences\s+splitter:newline", tools.text()))


def _answer(source: Source, tally: Tally) -> Answer:
    spans: dict[str, ForeignSpan] = {}
    links, triggers = [], {}
    for number, line in source.lines():
        if not (line := line.strip()):
            continue
        if span := _SPAN.fullmatch(line):
            name, label, offsets, quote = span.groups()
            if name in spans:
                raise InputError(
                    source.name, number, f"{name} is already used on line {spans[name].where.line}"
                )
            edges = [int(edge) for edge in offsets.replace(";", " ").split()]
            ranges = tuple(zip(edges[::2], edges[1::2], strict=True))
            spans[name] = ForeignSpan(ranges, label, Where(number), name, quote)
        elif relation := _RELATION.fullmatch(line):
            links.append((relation[1], relation[2], Where(number)))
        elif event := _EVENT.match(line):
            triggers[event[1]] = event[2]
            tally.add("kept only the trigger of an event", number)
        elif other := _OTHER.match(line):
            tally.add(f"skipped {_OTHER_NAMES[other[1] or other[2]]}", number)
        else:
            cause = f"expected a line such as 'T1⇥term 2 6⇥ring', but found {line[:60]!r}"
            raise InputError(source.name, number, cause)
    # A relation may name an event, which stands where its trigger does.
    resolved = [ForeignLink(triggers.get(a, a), triggers.get(b, b), where) for a, b, where in links]
    return Answer(list(spans.values()), resolved)


def write(record: Record) -> dict[str, str]:
    """A document's files, by suffix."""
    stretch = whole_stretch(record, gaps=True)
    lines = [
        f"T{number}\t{span.label} {';'.join(f'{start} {end}' for start, end in span.ranges)}"
        f"\t{span.text_in(stretch.text)}\n"
        for number, span in enumerate(stretch.spans, 1)
    ]
    lines += [
        f"R{number}\t{LINK_NAME} Arg1:T{term + 1} Arg2:T{definition + 1}\n"
        for number, (term, definition) in enumerate(stretch.links, 1)
    ]
    return {".txt": stretch.text + "\n", ".ann": "".join(lines)}


FORMAT = Format("brat", "brat", read, (".ann",))
