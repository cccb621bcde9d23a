"""Reads a web page: the prose of its main part, without navigation, scripts and references."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from annotation.formats.bibliographic import listed, metadata
from annotation.formats.decoding import storable
from annotation.formats.html_math import classes_of, formula_in, is_rendering
from annotation.formats.mathml import authors_tex
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.tex_in_text import pieces
from annotation.formats.walking import Walker
from annotation.formats.xml_trees import Element, name_of, read_html, root_name, text_of
from annotation.text.documents import MarkKind


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_MARKS: dict[str, MarkKind] = {
    **dict.fromkeys(_names("i em var dfn ltx_font_italic"), "italic"),
    **dict.fromkeys(_names("b strong ltx_font_bold"), "bold"),
    "sub": "subscript",
    "sup": "superscript",
    "texhtml": "math",
}
_BLOCKS = _names(
    "p div section article main header blockquote center ul ol dl dt dd hr details summary address tr td th"
)
_UNSEEN = _names(
    "head title script style noscript template nav aside footer dialog menu button select textarea label svg "
    "iframe object canvas video audio rt rp del"
)
_UNSEEN_ROLES = _names("navigation banner contentinfo search complementary doc-noteref doc-backlink doc-toc")
_UNSEEN_CLASSES = _names(
    # Sites in general, Sphinx and pandoc; MediaWiki; LaTeXML.
    "nav navbar sidebar breadcrumb breadcrumbs toc footer sr-only visually-hidden headerlink eqno "
    "footnote-ref footnote-back "
    "mw-editsection reference noprint navbox hatnote shortdescription metadata catlinks printfooter "
    "mw-jump-link "
    "ltx_authors ltx_dates ltx_keywords ltx_classification ltx_note_mark ltx_note_type ltx_tag_note "
    "ltx_tag_item ltx_tag_equation ltx_tag_figure ltx_tag_table ltx_page_footer ltx_ERROR"
)
_LEFT_OUT = {
    **dict.fromkeys(_names("table ltx_tabular"), "tables"),
    **dict.fromkeys(_names("pre ltx_listing ltx_verbatim"), "code listings"),
    **dict.fromkeys(
        _names("references reflist refbegin ref-list ltx_bibliography doc-bibliography"), "reference lists"
    ),
}
_FLOATS = _names("figure figcaption thumb ltx_note")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_WIKI_PAGE = re.compile(r"(?:(?:https?:)?//[\w.-]+\.wikipedia\.org)?/wiki/(.+)")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


def read(source: Source) -> Iterator[Record]:
    root = read_html(source)
    _resolve_breaks(root)
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for tag in root.iter("meta"):
        if content := " ".join(tag.get("content", "").split()):
            tags[tag.get("name", tag.get("property", "")).lower()].append(content)
    main = _main_part(root)
    heading = next((found for part in (main, root) for found in part.iter("h1")), None)
    walker = _Page(source, heading)
    shown = walker.line(heading)
    walker.children(main)
    title = _first(tags, "citation_title dc.title") or shown or text_of(root.find("head/title"))
    yield walker.record(title, _metadata(root, tags))


def _first(tags: dict[str, list[str]], names: str) -> str:
    return next((value for name in names.split() for value in tags[name]), "")


def _metadata(root: Element, tags: dict[str, list[str]]) -> dict[str, Any]:
    keywords = tags["citation_keywords"] or tags["dc.subject"] or tags["keywords"]
    categories = root.iterfind(".//div[@id='mw-normal-catlinks']//li")
    return metadata(
        date=_first(
            tags, "citation_publication_date citation_date citation_year dc.date article:published_time"
        ),
        venue=_first(tags, "citation_journal_title citation_conference_title prism.publicationname"),
        categories=[*(word for words in keywords for word in listed(words)), *map(text_of, categories)],
        authors=tags["citation_author"]
        or tags["dc.creator"]
        or tags["author"]
        or [name.text or "" for name in root.iterfind(".//span[@class='ltx_personname']")],
    )


def _main_part(root: Element) -> Element:
    for path in (".//*[@id='mw-content-text']", ".//main", ".//*[@role='main']", ".//article"):
        if len(found := root.findall(path)) == 1:
            return found[0]
    return root


def _resolve_breaks(root: Element) -> None:
    """One line break is a space, even inside TeX; two in a row part paragraphs."""
    for line_break in list(root.iter("br")):
        following = line_break.getnext()
        if following is not None and following.tag == "br" and not (line_break.tail or "").strip():
            line_break.tag = "hr"
        line_break.tail = "\n" + (line_break.tail or "")
    etree.strip_tags(root, "br")


class _Page(Walker):
    def __init__(self, source: Source, title: Element | None) -> None:
        super().__init__(source)
        self._title = title

    def visit(self, element: Element) -> None:
        name, classes = name_of(element), classes_of(element)
        kinds = [name, element.get("role", ""), *sorted(classes)]
        if formula := formula_in(element):
            self.formula(formula[0], display=formula[1])
        elif element is self._title:
            # What stood above the title, such as a box headed "See also", ends here.
            self._skipped_level = None
        elif _is_unseen(element, classes):
            return
        elif name == "pre":
            self.report("code listings left out")
            self.begin()
        elif (what := next(filter(None, map(_LEFT_OUT.get, kinds)), "")) and not _is_layout(element):
            self.aside(element, what)
        elif name in ("code", "kbd", "samp", "tt"):
            self.write("".join(map(str, element.itertext())))
        elif name in _HEADINGS:
            self._heading(element, classes)
        elif _FLOATS.intersection(kinds):
            with self.apart():
                self.children(element)
        elif name in _BLOCKS or name == "li":
            with self.block("item" if name == "li" else "prose"):
                self.children(element)
        elif name == "a" and (target := _target(element)):
            with self.styled("link", target=target):
                self.children(element)
        else:
            with self.styled(*(_MARKS[kind] for kind in kinds if kind in _MARKS)):
                self.children(element)

    def write_text(self, text: str) -> None:
        for piece, kind in pieces(text):
            if kind == "text":
                self.write(piece)
            elif tex := authors_tex(piece):
                self.formula(tex, display=kind == "display")

    def _heading(self, element: Element, classes: set[str]) -> None:
        # LaTeXML sets "Theorem 1." and "Proof." as headings, but they open no section.
        if classes & {"ltx_title_theorem", "ltx_title_proof"}:
            self.aside(element)
        else:
            self.heading(element, int(name_of(element)[1]))


def _is_unseen(element: Element, classes: set[str]) -> bool:
    name = name_of(element)
    if name in ("html", "body"):
        return False
    parent = element.getparent()
    return bool(
        name in _UNSEEN
        or classes & _UNSEEN_CLASSES
        or element.get("role") in _UNSEEN_ROLES
        or element.get("id") in _UNSEEN_CLASSES
        or element.get("hidden") is not None
        or element.get("aria-hidden") == "true"
        or _HIDDEN.search(element.get("style", ""))
        or is_rendering(element)
        or (name == "header" and parent is not None and parent.tag == "body")
        # A raised link into the page is the sign of a citation or a footnote.
        or (name == "sup" and any("#" in link.get("href", "") for link in element.iterfind("a")))
        or (
            name == "a"
            and "#" in element.get("href", "")
            and not element.text
            and _only_child(element) == "sup"
        )
    )


def _only_child(element: Element) -> str:
    return name_of(element[0]) if len(element) == 1 else ""


def _is_layout(element: Element) -> bool:
    """Older pages stand in a table, headings and all; Wikipedia numbers an equation with one."""
    return element.tag == "table" and (
        element.get("role") == "presentation"
        or "numblk" in classes_of(element)
        or next(element.iter(*_HEADINGS[:3]), None) is not None
    )


def _target(link: Element) -> str:
    """A wiki page by its title, or else a web address."""
    address = link.get("href", "").strip()
    if link.get("rel") == "mw:WikiLink":
        address = "/wiki/" + address.removeprefix("./")
    if page := _WIKI_PAGE.fullmatch(address):
        return storable(unquote(page[1])).replace("_", " ")
    return address if address.startswith(("http://", "https://")) else ""


def _recognises(head: str) -> bool:
    return (
        root_name(head).lower() in ("html", "head", "body") or head.lstrip()[:14].lower() == "<!doctype html"
    )


FORMAT = Format("html", "HTML", read, (".html", ".htm", ".xhtml"), _recognises)
