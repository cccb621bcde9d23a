"""XML and HTML as element trees: within limits, and with nothing fetched or expanded."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace
from html.entities import html5
from typing import TypeAlias

from lxml import etree

from annotation.formats.decoding import encoding_named
from annotation.formats.problems import InputError, Note, Notify
from annotation.formats.sources import Source

Element: TypeAlias = etree._Element

MAX_MARKUP_BYTES = 50 * 2**20
MAX_DEPTH = 150

_DECLARED = re.compile(rb"<(?:\?xml[^<>]*encoding|meta[^<>]*charset)\s*=\s*[\"']?\s*([\w-]+)", re.IGNORECASE)
_DECLARATION = re.compile(r"\A(\s*)<\?xml[^>]*>")
_ENTITY = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|&([^\s&;#<>\"']++);", re.DOTALL)
_PROLOGUE = re.compile(
    r"(?:\s+|<\?.*?(?:\?>|\Z)|<!--.*?(?:-->|\Z)|<!DOCTYPE[^[>]*+(?:\[.*?(?:]\s*>|\Z)|>))*+"
    r"<(?:[\w.-]+:)?([\w.-]+)",
    re.DOTALL | re.IGNORECASE,
)


def root_name(head: str) -> str:
    """The name of the first element in a file's opening, or nothing."""
    found = _PROLOGUE.match(head)
    return found[1] if found else ""


def name_of(element: Element) -> str:
    """Without its namespace or prefix."""
    return element.tag.rpartition("}")[2].rpartition(":")[2]


def line_of(element: Element) -> int | None:
    return element.sourceline  # type: ignore[return-value]


def text_of(element: Element | None) -> str:
    """All the text inside, with each run of white space as one space."""
    return "" if element is None else " ".join("".join(map(str, element.itertext())).split())


def read_xml(source: Source) -> Element:
    return parse_xml(_text(source), source.name, source.notify)


def parse_xml(text: str, source: str, notify: Notify) -> Element:
    # The text is decoded already, so the encoding that it declares no longer holds.
    text = _without_entities(_DECLARATION.sub(r"\1", text), source, notify)
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise _too_deep(source, error.lineno) from error
        raise InputError(source, error.lineno or None, f"the XML is broken: {error.msg}") from error
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return _shallow(root, source)


def read_html(source: Source) -> Element:
    # Without huge_tree, an embedded picture of 10 MB would silently end the page.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root: Element | None = etree.fromstring(_DECLARATION.sub(r"\1", _text(source)).encode() + b" ", parser)
    if root is None:
        raise InputError(source.name, None, "the page is empty")
    return _shallow(root, source.name)


def _text(source: Source) -> str:
    """Editors save as UTF-8 and leave the declaration alone, so it counts only for bytes that are not."""
    with source.open() as stream:
        data = stream.read(MAX_MARKUP_BYTES + 1)
    if len(data) > MAX_MARKUP_BYTES:
        limit = f"{MAX_MARKUP_BYTES // 2**20} MB for XML and HTML"
        raise InputError(source.name, None, f"the file is larger than the limit of {limit}")
    declared = _DECLARED.search(data, 0, 4096)
    if declared and not source.encoding and data.decode(errors="ignore").encode() != data:
        with suppress(LookupError):
            name = encoding_named(declared[1].decode())
            # Browsers read these as Windows-1252, which is where the shared decoding ends up too.
            if not re.fullmatch(r"utf.*|ascii|iso8859-1", codecs.lookup(name).name):
                source = replace(source, encoding=name)
    return source.text()


def _without_entities(text: str, source: str, notify: Notify) -> str:
    """The standard named characters need no DTD. Any other entity stays as it is written."""
    unknown: dict[str, int] = {}

    def spelled_out(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        if characters := html5.get(f"{match[1]};"):
            return "".join(f"&#{ord(character)};" for character in characters)
        unknown.setdefault(match[0], match.start())
        return f"&#38;{match[1]};"

    spelled = _ENTITY.sub(spelled_out, text)
    if unknown:
        names = ", ".join(name[:40] for name in list(unknown)[:10])
        line = text.count("\n", 0, min(unknown.values())) + 1
        notify(Note(source, line, f"kept {names} as written, since only standard entities are expanded"))
    return spelled


def _shallow(root: Element, source: str) -> Element:
    for deep in root.iterfind("/".join("*" * MAX_DEPTH)):
        raise _too_deep(source, line_of(deep))
    return root


def _too_deep(source: str, line: int | None) -> InputError:
    return InputError(source, line, f"elements are nested deeper than the limit of {MAX_DEPTH}")
