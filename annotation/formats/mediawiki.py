"""Reads a MediaWiki XML export: the latest revision of each article."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from annotation.formats.naming import MAX_TITLE_LENGTH
from annotation.formats.problems import InputError, Note
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.wikitext import read_page

_REDIRECT = re.compile(r"\s*#redirect", re.IGNORECASE)
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_FEED_LENGTH = 65_536


def recognises(head: str) -> bool:
    return head.lstrip().startswith("<") and "<mediawiki" in head[:2000]


def read(file: Source) -> Iterator[Record]:
    source, notify = file.name, file.notify
    for page in _pages(file):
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


def _events(source: Source) -> Iterator[tuple[str, etree._Element]]:
    parser = etree.XMLPullParser(("start", "end"), resolve_entities=False, no_network=True)
    has_begun = False
    for _, line in source.lines():
        if not has_begun:
            # The text is decoded already, so the encoding that it declares no longer holds.
            has_begun, line = bool(line.strip()), _DECLARATION.sub("", line)
        line += "\n"
        for start in range(0, len(line), _FEED_LENGTH):
            parser.feed(line[start : start + _FEED_LENGTH].encode())
            yield from parser.read_events()  # type: ignore[misc]
    parser.close()


def _pages(source: Source) -> Iterator[etree._Element]:
    """Each page is dropped from the tree once it has been read."""
    events = _events(source)
    try:
        _, root = next(events)
        if etree.QName(root).localname != "mediawiki":
            raise InputError(source.name, root.sourceline, "this XML is not a MediaWiki export")  # type: ignore[arg-type]
        if root.getroottree().docinfo.doctype:  # type: ignore[attr-defined]
            cause = "a MediaWiki export has no DOCTYPE, and entities are not expanded"
            raise InputError(source.name, None, cause)
        for event, element in events:
            if event == "end" and element.tag.rpartition("}")[2] == "page":
                yield element
                element.clear()
                while element.getprevious() is not None and element.getparent() is root:
                    del root[0]
    except etree.XMLSyntaxError as error:
        raise InputError(source.name, error.lineno or None, f"the XML is broken: {error.msg}") from error


FORMAT = Format("mediawiki", "MediaWiki XML export", read, recognises=recognises)
