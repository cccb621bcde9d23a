"""Reads the TEI that GROBID makes of a PDF."""

import re
from collections.abc import Iterator
from typing import Any

from annotation.formats import math_writing
from annotation.formats.bibliographic import metadata
from annotation.formats.mathml import authors_tex, tex_of
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.walking import EQUATION_NUMBER, Walker
from annotation.formats.xml_trees import Element, line_of, name_of, read_xml, root_name, text_of
from annotation.text.documents import MarkKind
from annotation.text.tokenising import ABBREVIATIONS

_MARKS: dict[str, MarkKind] = {
    "italic": "italic",
    "bold": "bold",
    "subscript": "subscript",
    "superscript": "superscript",
}
# GROBID mixes the cells of tables and the lettering of figures into their captions.
_LEFT_OUT = {
    "figure": "figures and tables",
    "table": "figures and tables",
    "listBibl": "reference lists",
    "eg": "code listings",
}
_CAPTION = re.compile(r"(?:Figure|Fig\.|Table) \d+ ?:")
# The raised number of a footnote, which GROBID leaves after a full stop and before the footnote itself.
_FOOTNOTE_SIGN = re.compile(r"((?:(?<![\w.])[^\W\d]{3,}+|[])]|^)\.) ?\d{1,2}(?= [A-Z]|\Z)")
_FOOTNOTE_START = re.compile(r"^()\d{1,2} (?=[A-Z][a-z]* [a-z])")
_SPACE_BEFORE_STOP = re.compile(r" (?=[.,](?: |\Z))")
_NUMBER_AT_END = re.compile(rf" {EQUATION_NUMBER}$")


def read(source: Source) -> Iterator[Record]:
    root = read_xml(source)
    papers = list(root.iter("{*}TEI"))
    if not papers:
        raise InputError(source.name, line_of(root), f"<{name_of(root)}> is not a TEI document")
    for paper in papers:
        walker = _Paper(source)
        title = walker.line(paper.find("{*}teiHeader//{*}titleStmt/{*}title"))
        abstract = paper.find("{*}teiHeader//{*}abstract")
        if abstract is not None and text_of(abstract):
            walker.section("Abstract")
            walker.children(abstract)
        for text in paper.iterfind("{*}text"):
            walker.children(text)
        yield walker.record(title, _metadata(paper))


def _metadata(paper: Element) -> dict[str, Any]:
    dates = [
        date.get("when") or text_of(date)
        for path in ("{*}publicationStmt/{*}date", "{*}imprint/{*}date")
        for date in paper.iterfind(f"{{*}}teiHeader//{path}")
    ]
    keywords = [
        text_of(term)
        for group in paper.iterfind("{*}teiHeader//{*}keywords")
        for term in list(group) or [group]
    ]
    return metadata(
        date=" ".join(dates),
        venue=text_of(paper.find("{*}teiHeader//{*}monogr/{*}title")),
        categories=keywords,
        authors=[
            " ".join(map(text_of, person.iterchildren("{*}forename", "{*}surname"))) or text_of(person)
            for person in paper.iterfind("{*}teiHeader//{*}author/{*}persName")
        ],
    )


class _Paper(Walker):
    def visit(self, element: Element) -> None:
        name = name_of(element)
        if name in _LEFT_OUT:
            self.aside(element, _LEFT_OUT[name])
        elif name == "p" and _CAPTION.match(text_of(element)):
            self.aside(element, _LEFT_OUT["figure"])
        elif name == "p":
            # GROBID also starts a paragraph where a column or a figure interrupts a sentence.
            if not (text_of(element)[:1].islower() and self.is_mid_sentence):
                self.begin()
            self.write(" ")
            element.text = self._without_signs(_FOOTNOTE_START, element.text or "")
            self.children(element)
        elif name == "formula":
            self._formula(element)
        elif name == "head":
            self.heading(element, 1)
        elif name == "note":
            with self.apart():
                self.children(element)
        elif name in ("div", "ab", "item"):
            with self.block("item" if name == "item" else "prose"):
                self.children(element)
        elif name in ("hi", "emph"):
            looks = element.get("rend", "italic").split()
            with self.styled(*(_MARKS[look] for look in looks if look in _MARKS)):
                self.children(element)
        elif name == "ref":
            self._reference(element)
        elif name != "label":
            self.children(element)
            if name in ("s", "lb"):
                self.write(" ")

    def write_text(self, text: str) -> None:
        self.write(_SPACE_BEFORE_STOP.sub("", self._without_signs(_FOOTNOTE_SIGN, text)))

    def _without_signs(self, signs: re.Pattern[str], text: str) -> str:
        def kept(found: re.Match[str]) -> str:
            if found[1].rstrip(".").lower() in ABBREVIATIONS:
                return found[0]
            self.report("numbers of footnotes left out")
            return found[1]

        return signs.sub(kept, text)

    def _reference(self, element: Element) -> None:
        if element.get("type") == "url":
            with self.styled("link", target=element.get("target", "")):
                self.children(element)
        elif element.get("type") != "foot":
            self.children(element)
            # GROBID drops the space between two citations.
            self.write(" " if not element.tail and text_of(element).endswith(";") else "")

    def _formula(self, element: Element) -> None:
        math = element.find(".//{*}math")
        written = (element.text or "") + "".join(
            (text_of(child) if name_of(child) != "label" else "") + (child.tail or "") for child in element
        )
        if math is not None:
            tex = tex_of(math)
        elif element.get("notation", "").lower() in ("tex", "latex"):
            tex = authors_tex(written)
        else:
            self.report("formulae that are only the PDF's characters, without scripts or fractions")
            tex = _from_characters(_NUMBER_AT_END.sub("", " ".join(written.split())))
        parent = element.getparent()
        in_line = parent is not None and name_of(parent) in ("p", "s", "item", "head", "hi", "note")
        self.formula(tex, display=not in_line or element.get("rend") == "display")


def _from_characters(written: str) -> str:
    """Three letters or more are a name; shorter runs are more often products."""
    return math_writing.joined(
        math_writing.name(run) if len(run) > 2 else math_writing.symbols(run) or " "
        for run in re.findall(r"[A-Za-z]+|.", written)
    )


FORMAT = Format("tei", "GROBID TEI", read, (".tei",), lambda head: root_name(head) in ("TEI", "teiCorpus"))
