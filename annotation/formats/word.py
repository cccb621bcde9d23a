"""Reads a Word document (.docx) as it looks with its tracked changes accepted."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass

from annotation.formats.bibliographic import listed, metadata
from annotation.formats.decoding import decode
from annotation.formats.manuscript import BIBLIOGRAPHY
from annotation.formats.office import xml_parts
from annotation.formats.omml import REMOVED, attribute, tex_of
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.walking import EQUATION_NUMBER, Walker
from annotation.formats.word_styles import Look, Styles, in_symbol_font
from annotation.formats.xml_trees import Element, name_of, parse_xml, text_of

MAX_OPEN_FIELDS = 50

_LEFT_OUT = {
    re.compile(r"toc ?(?:\d|heading)|table of figures"): "lines of tables of contents",
    re.compile(r"bibliography|references?$"): "references",
    re.compile(r"\bcode\b|sourcecode|preformatted|verbatim"): "paragraphs of code",
    re.compile(r"^(?:authors?|affiliation|date|subtitle)$"): "lines under the title",
}
_LISTING_FIELD = re.compile(r"\s*(?:TOC|INDEX|BIBLIOGRAPHY|ADDIN .{0,30}(?:REFLIST|BIBL))", re.IGNORECASE)
_CITATION_FIELD = re.compile(r"\s*(?:ADDIN|CITATION|NOTEREF)")
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"(https?://[^"]+)"')
_SIGNS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_TYPED_HEADING_LEVEL = 9
_LONGEST_TYPED_HEADING = 12


def read(source: Source) -> Iterator[Record]:
    package = _Package(source)
    path = package.related("", "officeDocument")
    document = package.tree(path or "word/document.xml")
    body = None if document is None else document.find("{*}body")
    if body is None:
        raise InputError(source.name, None, "the archive holds no Word document")
    walker = _Document(source, package, path or "word/document.xml")
    walker.children(body)
    core = package.tree("docProps/core.xml")
    properties = {name_of(entry): text_of(entry) for entry in (() if core is None else core)}
    yield walker.record(
        walker.title or properties.get("title", ""),
        metadata(
            categories=listed(properties.get("keywords", "")),
            authors=properties.get("creator", "").split(";"),
        ),
    )


class _Package:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._parts = xml_parts(source, ".docx")

    def tree(self, path: str) -> Element | None:
        if path not in self._parts:
            return None
        name, notify = self._source.name, self._source.notify
        try:
            return parse_xml(decode(self._parts[path], name, notify), name, notify)
        except InputError as error:
            raise InputError(name, None, f"in {path}, {error.note.message}") from error

    def relations(self, path: str) -> list[Element]:
        folder, name = posixpath.split(path)
        listing = self.tree(posixpath.join(folder, "_rels", f"{name}.rels"))
        return [] if listing is None else list(listing)

    def related(self, path: str, kind: str) -> str:
        """The path of the part of this kind, or nothing."""
        for relation in self.relations(path):
            if relation.get("Type", "").endswith(f"/{kind}"):
                return posixpath.join(posixpath.dirname(path), relation.get("Target", "")).lstrip("/")
        return ""


@dataclass
class _Field:
    """A field's code comes first, and then the result that Word shows."""

    code: str = ""
    shows_result: bool = False


class _Document(Walker):
    def __init__(self, source: Source, package: _Package, path: str) -> None:
        super().__init__(source)
        self.title = ""
        self._looks = Styles(package.tree(package.related(path, "styles")))
        self._addresses = {link.get("Id"): link.get("Target", "") for link in package.relations(path)}
        self._fields: list[_Field] = []
        self._notes: dict[tuple[str, str | None], Element] = {}
        self._in_note = False
        self._runs_on = False
        for kind in ("footnote", "endnote"):
            notes = package.tree(package.related(path, f"{kind}s"))
            for note in () if notes is None else notes:
                self._notes[f"{kind}Reference", attribute(note, "id")] = note

    def line_in_file(self, element: Element) -> None:
        """Word's XML has no lines that a reader could look up."""

    def write_text(self, text: str) -> None:
        """Text stands only in runs."""

    def visit(self, element: Element) -> None:
        name = name_of(element)
        if name in (*REMOVED, "ins", "moveTo"):
            self.report("tracked changes read as accepted")
        if name in (*REMOVED, "Fallback") or name.endswith("Pr"):
            return
        if name == "p":
            self._paragraph(element)
        elif name == "r":
            self._run(element)
        elif name in ("oMath", "oMathPara"):
            self._equations(element, display=name == "oMathPara")
        elif name == "tbl":
            self._table(element)
        elif name == "txbxContent":
            with self.apart():
                self.children(element)
        elif name == "hyperlink" and (address := self._addresses.get(attribute(element, "id"))):
            with self.styled("link", target=address):
                self.children(element)
        else:
            self.children(element)

    def _paragraph(self, paragraph: Element) -> None:
        style = self._looks.name(paragraph)
        if what := next((what for names, what in _LEFT_OUT.items() if names.search(style)), ""):
            self.aside(paragraph, what)
        elif style == "title" and not self.title:
            self.title = self.line(paragraph)
        elif level := self._looks.heading_level(paragraph) or self._typed_heading_level(paragraph):
            self.heading(paragraph, level)
        elif "caption" in style:
            with self.apart():
                self.children(paragraph)
        else:
            if not self._runs_on:
                is_item = self._looks.is_list_item(paragraph)
                self.begin("item" if is_item else "prose", opens_paragraph=not is_item)
            self.children(paragraph)
            self._runs_on = paragraph.find("{*}pPr/{*}rPr/{*}del") is not None
            if not self._runs_on:
                self.end_item()

    def _typed_heading_level(self, paragraph: Element) -> int | None:
        """Many authors make a heading by setting a short line in bold."""
        runs = [run for run in paragraph.iter("{*}r") if (run.findtext("{*}t") or "").strip()]
        words = "".join(part.text or "" for part in paragraph.iter("{*}t")).strip()
        is_short = 0 < len(words.split()) <= _LONGEST_TYPED_HEADING and words[-1].isalnum()
        is_bold = is_short and all("bold" in self._looks.of_run(run).marks for run in runs)
        is_heading = (is_bold and paragraph.find(".//{*}oMath") is None) or BIBLIOGRAPHY.fullmatch(words)
        return _TYPED_HEADING_LEVEL if is_heading else None

    def _run(self, run: Element) -> None:
        look = self._looks.of_run(run)
        for child in run:
            name = name_of(child)
            if name in ("fldChar", "instrText"):
                self._follow_field(child)
            elif name == "rPr" or look.hidden or self._in_unread_field():
                continue
            elif name == "t":
                text = child.text or ""
                self._write_run(look, in_symbol_font(text) if look.symbol_font else text)
            elif name == "sym":
                self._symbol(look, child)
            elif name in _SIGNS:
                self.write(_SIGNS[name])
            elif name in ("footnoteReference", "endnoteReference"):
                self._note(name, attribute(child, "id"))
            elif (attribute(child.find("{*}OLEObject"), "ProgID") or "").startswith("Equation"):
                self.formula("")
            else:
                self.visit(child)

    def _write_run(self, look: Look, text: str) -> None:
        marks = look.marks
        if "superscript" in marks and any(_CITATION_FIELD.match(field.code) for field in self._fields):
            return
        links = [link[1] for field in self._fields if (link := _LINK_FIELD.match(field.code))]
        with self.styled(*marks), self.styled("link", target=links[-1]) if links else nullcontext():
            self.write(text)

    def _symbol(self, look: Look, symbol: Element) -> None:
        code = attribute(symbol, "char") or ""
        if attribute(symbol, "font") == "Symbol" and re.fullmatch(r"(?i:[f0]0)?[0-9A-Fa-f]{2}", code):
            self._write_run(look, in_symbol_font(chr(int(code, 16))))
        else:
            self.report("signs from picture fonts left out")

    def _follow_field(self, element: Element) -> None:
        step = attribute(element, "fldCharType")
        if step == "begin":
            self._fields.append(_Field())
            if len(self._fields) > MAX_OPEN_FIELDS:
                cause = f"fields are nested deeper than the limit of {MAX_OPEN_FIELDS}"
                raise InputError(self.source.name, None, cause)
        elif self._fields and step == "end":
            self._fields.pop()
        elif self._fields and step == "separate":
            self._fields[-1].shows_result = True
            if _LISTING_FIELD.match(self._fields[-1].code):
                self.report("generated lists, such as contents and references, left out")
        elif self._fields:
            self._fields[-1].code = (self._fields[-1].code + (element.text or ""))[:2000]

    def _in_unread_field(self) -> bool:
        return any(not field.shows_result or _LISTING_FIELD.match(field.code) for field in self._fields)

    def _note(self, kind: str, key: str | None) -> None:
        if not self._in_note and (note := self._notes.pop((kind, key), None)) is not None:
            self._in_note = True
            with self.apart():
                self.children(note)
            self._in_note = False

    def _equations(self, element: Element, *, display: bool) -> None:
        for equation in element.iter("{*}oMath"):
            if tex := tex_of(equation):
                self.formula(tex, display=display)

    def _table(self, table: Element) -> None:
        """A table of equations and their numbers is only there to place them."""
        rows = table.findall("{*}tr")
        words = "".join(part.text or "" for part in table.iterfind(".//{*}p/{*}r/{*}t"))
        one_each = all(len(row.findall(".//{*}oMath")) == 1 for row in rows)
        if one_each and re.fullmatch(rf"(?:[\s.,]|{EQUATION_NUMBER})*+", words):
            self._equations(table, display=True)
        else:
            self.aside(table, "tables")


FORMAT = Format("word", "Word", read, (".docx", ".docm"))
