"""Reads JATS, the XML of PubMed Central and many publishers: one article, or a set of them."""

import re
from collections.abc import Iterator
from typing import Any

from annotation.formats.bibliographic import metadata
from annotation.formats.manuscript import year_in
from annotation.formats.mathml import authors_tex, tex_of
from annotation.formats.problems import InputError, Note
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.walking import END_MATTER, Walker
from annotation.formats.xml_trees import Element, line_of, name_of, read_xml, root_name, text_of
from annotation.text.documents import MarkKind

_LINK = "{http://www.w3.org/1999/xlink}href"
_MARKS: dict[str, MarkKind] = {"italic": "italic", "bold": "bold", "sub": "subscript", "sup": "superscript"}
_LEFT_OUT = {
    "table": "tables",
    "array": "tables",
    "code": "code listings",
    "preformat": "code listings",
    "ref-list": "reference lists",
    "glossary": "lists of abbreviations",
    "supplementary-material": "supplements",
    "table-wrap-foot": "notes to tables",
}
_UNSEEN = re.compile(
    r"label|object-id|alt-text|long-desc|(?:inline-)?graphic|media|permissions|attrib|sec-meta|index-term"
    r"|kwd-group|term-head|def-head"
)
_BLOCKS = {"p", "disp-quote", "statement", "verse-line", "speech", "def-item", "title"}
_FLOATS = {"fig", "fig-group", "table-wrap", "table-wrap-group", "boxed-text", "fn"}
_SECTIONS = {"sec", "app", "ack", "abstract"}
_USUAL_TITLES = {"abstract": "Abstract", "ack": "Acknowledgements", "app": "Appendix"}
_SUPPLEMENTS = re.compile(r"(?i)(?:electronic )?supp(?:orting|lementary) (?:information|materials?|data)")
_OWN_MACROS = re.compile(r"\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b")


def read(source: Source) -> Iterator[Record]:
    root = read_xml(source)
    articles = [root] if name_of(root) == "article" else root.findall("{*}article")
    if not articles:
        raise InputError(source.name, line_of(root), f"<{name_of(root)}> is not a JATS article")
    for article in articles:
        walker = _Article(source)
        title = walker.line(article.find("{*}front//{*}title-group/{*}article-title"))
        if article.find("{*}body") is None:
            source.notify(Note(source.name, line_of(article), "the article has no body, only an abstract"))
        for path in ("{*}front//{*}abstract", "{*}body", "{*}back/*", "{*}floats-group", "{*}sub-article"):
            for part in article.iterfind(path):
                walker.part(part)
        yield walker.record(title, _metadata(article))


def _metadata(article: Element) -> dict[str, Any]:
    dates = [text_of(year) for year in article.iterfind("{*}front//{*}pub-date/{*}year")]
    subjects = [
        subject
        for group in article.iterfind("{*}front//{*}subj-group")
        # A heading is the kind of article, such as "Review".
        if group.get("subj-group-type") not in ("heading", "display-channel")
        for subject in group.iterfind("{*}subject")
    ]
    return metadata(
        date=min(filter(year_in, dates), default=""),
        venue=text_of(article.find("{*}front//{*}journal-title"))
        or text_of(article.find("{*}front//{*}conf-name")),
        categories=map(text_of, [*subjects, *article.iterfind("{*}front//{*}kwd")]),
        authors=[
            f"{text_of(person.find('.//{*}given-names'))} {text_of(person.find('.//{*}surname'))}".strip()
            or text_of(person.find("{*}collab"))
            for person in article.iterfind("{*}front/{*}article-meta/{*}contrib-group/{*}contrib")
            if person.get("contrib-type", "author") == "author"
        ],
    )


class _Article(Walker):
    def part(self, element: Element) -> None:
        name = name_of(element)
        if name == "sub-article":
            self.source.notify(Note(self.source.name, line_of(element), "left out a sub-article"))
        elif name in ("notes", "bio") or re.match(r"Publisher.s [Nn]ote", text_of(element)):
            self.aside(element, "publisher's notes")
        elif name == "body" and len(element) and name_of(element[0]) != "sec":
            # Text without a heading is no part of the abstract before it.
            self.section("Main text")
            self.children(element)
        elif name in ("fn-group", "floats-group"):
            self.section("Footnotes" if name == "fn-group" else "Figures and tables")
            for child in element.iterfind("*"):
                if name_of(child) != "title":
                    self.enter(child)
        else:
            self.enter(element)

    def visit(self, element: Element) -> None:
        name = name_of(element)
        if name in ("inline-formula", "disp-formula", "tex-math", "math"):
            self._formula(element)
        elif name in _LEFT_OUT:
            self.aside(element, _LEFT_OUT[name])
        elif _UNSEEN.fullmatch(name) or _is_note_sign(element):
            return
        elif name in _SECTIONS:
            self._titled(element)
        elif name in _FLOATS:
            with self.apart():
                self.children(element)
        elif name in _BLOCKS or name == "list-item":
            with self.block("item" if name == "list-item" else "prose"):
                self._inside_block(element)
        elif name in _MARKS or name in ("ext-link", "uri"):
            with self.styled(_MARKS.get(name, "link"), target=element.get(_LINK, "")):
                self.children(element)
        elif name == "alternatives":
            shown = [child for child in element if not _UNSEEN.fullmatch(name_of(child))]
            for child in shown[:1]:
                self.enter(child)
        elif name == "break":
            self.write(" ")
        else:
            self.children(element)

    def _inside_block(self, element: Element) -> None:
        term, definition = element.find("{*}term"), element.find("{*}def")
        if term is None or definition is None:
            self.children(element)
            return
        self.children(term)
        self.write(":")
        for paragraph in definition:
            self.write(" ")
            self.children(paragraph)

    def _titled(self, element: Element) -> None:
        heading = element.find("{*}title")
        title = self.line(heading) or _USUAL_TITLES.get(name_of(element), "")
        if END_MATTER.fullmatch(title) or _SUPPLEMENTS.fullmatch(title):
            self.aside(element, f"sections named {title!r}")
            return
        if title:
            self.section(title)
        for child in element:
            if child is not heading:
                self.enter(child)

    def _formula(self, element: Element) -> None:
        display = name_of(element) == "disp-formula" or element.get("display") == "block"
        display &= name_of(element) != "inline-formula"
        written = [found.text or "" for found in element.iter("{*}tex-math")]
        marked_up = list(element.iter("{*}math"))
        # Macros from a preamble would be lost with it.
        if written and not (marked_up and any(map(_OWN_MACROS.search, written))):
            tex = " ".join(map(authors_tex, written))
        else:
            tex = " ".join(map(tex_of, marked_up))
        is_picture = any(True for _ in element.iter("{*}graphic", "{*}inline-graphic"))
        if tex.strip() or marked_up or is_picture:
            self.write((element.text or "").lstrip() if name_of(element).endswith("formula") else "")
            self.formula(tex, display=display)
            self.write("".join(child.tail or "" for child in element).strip())
        elif display:
            self.begin("display", opens_paragraph=False)
            with self.styled("math"):
                self.children(element)
            self.begin(opens_paragraph=False)
        else:
            with self.styled("math"):
                self.children(element)


def _is_note_sign(element: Element) -> bool:
    """A raised citation or a footnote's sign, which would cling to the word before it."""
    name = name_of(element)
    if name == "xref":
        is_raised = len(element) == 1 and name_of(element[0]) == "sup" and not (element.text or "").strip()
        return is_raised or element.get("ref-type") in ("fn", "table-fn")
    if name != "sup":
        return False
    before = element.getprevious()
    parts_citations = before is not None and name_of(before) == "xref" and not before.tail
    return element.find("{*}xref") is not None or (parts_citations and text_of(element) in ",–-")


def _recognises(head: str) -> bool:
    return root_name(head) in ("article", "pmc-articleset") and bool(re.search(r"<front[\s>]", head))


FORMAT = Format("jats", "JATS XML", read, (".nxml", ".jats"), _recognises)
