"""Reads a MediaWiki XML export: the latest revision of each article."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from annotation.formats.decoding import decode
from annotation.formats.naming import MAX_TITLE_LENGTH
from annotation.formats.problems import InputError, Note, Notify
from annotation.formats.records import Record
from annotation.formats.wikitext import read_page

_REDIRECT = re.compile(r"\s*#redirect", re.IGNORECASE)


def read(data: bytes, source: str, notify: Notify) -> Iterator[Record]:
    for page in _pages(decode(data, source, notify), source):
        line: int | None = page.sourceline  # type: ignore[assignment]
        title = (page.findtext("{*}title") or "").strip()
        if not 0 < len(title) <= MAX_TITLE_LENGTH:
            raise InputError(source, line, f"a page needs a title of 1 to {MAX_TITLE_LENGTH} characters")
        # Of revisions with the same time stamp, or none, the last one wins.
        revisions = sorted(page.findall("{*}revision"), key=lambda item: item.findtext("{*}timestamp") or "")
        text = (revisions[-1].findtext("{*}text") or "") if revisions else ""
        if (page.findtext("{*}ns") or "0").strip() != "0":
            notify(Note(source, line, f"skipped {title!r}, which is not an article"))
        elif page.find("{*}redirect") is not None or _REDIRECT.match(text):
            notify(Note(source, line, f"skipped {title!r}, which is a redirect"))
        elif not (document := read_page(text, title, source, line)).sentences:
            notify(Note(source, line, f"skipped {title!r}, which has no sentences"))
        elif revision := (revisions[-1].findtext("{*}id") or "").strip():
            yield Record(replace(document, metadata={**document.metadata, "revision": revision}))
        else:
            yield Record(document)


def _pages(xml: str, source: str) -> Iterator[etree._Element]:
    # The text is decoded already, so the encoding that it declares no longer holds.
    xml = re.sub(r"\A(\s*)<\?xml[^>]*>", r"\1", xml)
    events = etree.iterparse(
        io.BytesIO(xml.encode()), events=("start", "end"), resolve_entities=False, no_network=True
    )
    try:
        _, root = next(events)
        if etree.QName(root).localname != "mediawiki":
            raise InputError(source, root.sourceline, "this XML is not a MediaWiki export")
        if root.getroottree().docinfo.doctype:
            raise InputError(source, None, "a MediaWiki export has no DOCTYPE, and entities are not expanded")
        for event, element in events:
            if event == "end" and element.tag.rpartition("}")[2] == "page":
                yield element
                element.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(source, error.lineno or None, f"the XML is broken: {error.msg}") from error
