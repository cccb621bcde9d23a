"""Reads the prose of a PDF that has a text layer."""

from collections.abc import Iterator, Sequence

from annotation.formats.manuscript import Manuscript, listed
from annotation.formats.pdf_blocks import blocks_of, body_of
from annotation.formats.pdf_front import imprint, split_front, title_and_authors
from annotation.formats.pdf_glyphs import Page, read_pages
from annotation.formats.pdf_hyphens import Hyphens
from annotation.formats.pdf_lines import lay_out
from annotation.formats.pdf_paragraphs import ParagraphWriter
from annotation.formats.problems import InputError, Note
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source

_OCR = "run it through OCR (OCRmyPDF, say) and import the result"


def read(source: Source) -> Iterator[Record]:
    pages = read_pages(source.data(), source.name)
    lines, furniture = lay_out(pages)
    _check_text_layer(pages, [sum(len(line.glyphs) for line in page) for page in lines], source)
    body = body_of(lines)
    blocks = [
        block for page, found in zip(pages, lines, strict=True) for block in blocks_of(page, found, body)
    ]
    front, blocks = split_front(blocks, body)
    manuscript = Manuscript(source)
    writer = ParagraphWriter(manuscript, body, Hyphens(line.text for page in lines for line in page))
    writer.write(blocks)
    title, authors = title_and_authors(front)
    small_print = [line for line in (*furniture, *front) if line.page == 1 and line.size <= body.size]
    small_print += [line for b in blocks if b.role == "other" for line in b.lines if line.page == 1]
    metadata = imprint(pages[0], " ".join(line.text for line in small_print))
    metadata["categories"] += listed(writer.keywords, "[,;·]")
    yield manuscript.record(title, {**metadata, "authors": authors})


def _check_text_layer(pages: Sequence[Page], lengths: list[int], source: Source) -> None:
    blank = [page.number for page, length in zip(pages, lengths, strict=True) if length < 10]
    if len(blank) == len(pages):
        raise InputError(source.name, None, f"the PDF holds no text, so it is probably a scan; {_OCR}")
    glyphs = [glyph.text for page in pages for glyph in page.glyphs]
    if 3 * sum(map(str.isalnum, glyphs)) < len(glyphs):
        raise InputError(source.name, None, f"the PDF's fonts do not say which letters they draw; {_OCR}")
    if blank:
        message = f"skipped the pages without text, which may be scans: {', '.join(map(str, blank))}"
        source.notify(Note(source.name, None, message))


def recognises(head: str) -> bool:
    return head.startswith("%PDF-")


FORMAT = Format("pdf", "PDF", read, (".pdf",), recognises)
