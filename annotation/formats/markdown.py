"""Reads Markdown with formulae, and the directives that books and notebooks add to it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from annotation.formats.latex_math import LoneFormulae
from annotation.formats.manuscript import BIBLIOGRAPHY, CITATION, REFERENCE, Manuscript, Style
from annotation.formats.problems import InputError, Note
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_CHARACTERS = 5_000_000
MAX_OPEN_BRACKETS = 200

_D2L = re.compile(r"^(?::label:`|```\{\.python \.input)", re.MULTILINE)
# In such a book these marks choose text for slides; what is struck through is for the slides alone.
_SLIDE_MARK = re.compile(r"[(\[]~~[^~]*+~~[)\]]|\(\*\*([^*]*+)\*\*\)|\[\*\*([^*]*+)\*\*\](?!\()")
_DIRECTIVE_LINE = re.compile(
    r"^[ \t]*(?::{3,}.*|:(?:begin_tab|end_tab|label|eqlabel|width|height|class|name|nowrap|bibliography):.*"
    r"|\([\w:.-]+\)=|\[TOC\]|\{%.*%\}|\{\{<.*>\}\}|\\newpage)[ \t]*$",
    re.MULTILINE,
)
_ALERT = re.compile(r"\A\[![A-Z]+\]")
_ATTRIBUTES = re.compile(r"\{(?:[#.:]|width=|-\})[^{}]{0,200}\}?")
_MATH_FENCE = re.compile(r"\{?math\}?(?:\s|$)")
_PROSE_FENCE = re.compile(r"\{(?:prf:\w+|note|tip|hint|warning|important|admonition|margin|seealso)\}")
_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b")
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_STYLES: dict[str, Style] = {
    **dict.fromkeys(("i", "em", "var", "dfn", "cite"), "italic"),
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("code", "tt", "kbd"), "code"),
    "sub": "subscript",
    "sup": "superscript",
}
_HIDING = {"table", "pre", "script", "style", "svg", "s", "del"}
_BLOCKS = re.compile(
    r"p|div|[uod]l|li|d[td]|h[1-6r]|blockquote|center|details|summary|section|figure|figcaption"
)
_SILENT = re.compile(
    r"a|abbr|br|font|iframe|img|ins|mark|picture|small|source|span|u|video|wbr|t[rdh]|tbody|thead"
)
_DASHES = re.compile(r"(?<=[^\s-])(-{2,3})(?=[^\s-])|(?<= )(-{2,3})(?= )")


def read(source: Source) -> Iterator[Record]:
    from annotation.formats.markdown_front import metadata_of, split_front_matter, texts

    text = source.text()
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            source.name, None, f"the file is longer than the limit of {MAX_CHARACTERS:,} characters"
        )
    fields, text = split_front_matter(text, source)
    _check_brackets(text, source.name)
    if _D2L.search(text):
        text = _SLIDE_MARK.sub(lambda mark: mark[1] or mark[2] or "", text)
    reader = _Reader(source, next(iter(texts(fields, "title")), ""))
    for abstract in texts(fields, "abstract"):
        reader.page.start_section("Abstract")
        reader.read(abstract)
        reader.page.end_section()
    reader.read(text)
    yield reader.page.record(reader.title, metadata_of(fields))


def _check_brackets(text: str, name: str) -> None:
    """The parser looks anew for the end of a link from each bracket that is still open."""
    depth = 0
    for sign in re.finditer(r"[][]|\n[ \t]*(?=\n)", text):
        depth = {"[": depth + 1, "]": max(depth - 1, 0)}.get(sign[0], 0)
        if depth > MAX_OPEN_BRACKETS:
            cause = f"a paragraph has more brackets open than the limit of {MAX_OPEN_BRACKETS}"
            raise InputError(name, text.count("\n", 0, sign.start()) + 1, cause)


class _Reader:
    def __init__(self, source: Source, title: str) -> None:
        from annotation.formats.markdown_syntax import parser

        self.page = Manuscript(source)
        self.title = title
        self._source = source
        self._parser = parser()
        self._environment: dict[str, Any] = {}
        self._formulae = LoneFormulae(source)
        self._line = 1
        # The element whose content is no prose, how many of its kind are open, and where it began.
        self._hidden: tuple[str, int, int] | None = None
        self._bibliography_level = ""
        self._footnotes = ExitStack()

    def read(self, text: str, first_line: int = 1, depth: int = 0) -> None:
        tokens = self._parser.parse(_DIRECTIVE_LINE.sub("", text), self._environment)
        top_headings = [t for t in tokens if t.type == "heading_open" and t.tag == "h1"]
        for index, token in enumerate(tokens):
            if token.map:
                self._line = first_line + token.map[0]
                self.page.place = self._source.name, self._line
            if token.level + depth >= self._parser.options["maxNesting"] - 1:
                limit = self._parser.options["maxNesting"]
                raise InputError(
                    *self.page.place, f"lists and quotations nest deeper than the limit of {limit}"
                )
            if token.type == "inline" and tokens[index - 1].type == "heading_open":
                opening = tokens[index - 1]
                self._heading(token, opening.tag, is_alone=len(top_headings) == 1 and opening.tag == "h1")
            elif token.type == "fence" and _PROSE_FENCE.match(token.info):
                self.read(token.content, self._line + 1, depth + 1)
            elif token.type.startswith("footnote_reference"):
                self._footnotes.close()
                if token.nesting > 0:
                    self._footnotes.enter_context(self.page.note())
            elif not self._bibliography_level or self.page.in_note:
                self._block(token, tokens[index - 1])
        self._stop_hiding()

    def _heading(self, token: "Token", level: str, *, is_alone: bool) -> None:
        self._stop_hiding()
        page, self.page = self.page, Manuscript(self._source)
        self._inline(token.children or ())
        title, self.page = " ".join(self.page.lines), page
        if self._bibliography_level and level > self._bibliography_level:
            return
        self._bibliography_level = level if BIBLIOGRAPHY.fullmatch(title) else ""
        if self._bibliography_level:
            page.left_out["reference lists"] += 1
        elif is_alone and self.title in ("", title):
            self.title = title
            page.start()
        else:
            page.start_section(title)

    def _block(self, token: "Token", previous: "Token") -> None:
        if token.type == "inline":
            if previous.type != "admonition_title_open":
                self._paragraph(token)
        elif token.type == "formula" or (token.type == "fence" and _MATH_FENCE.match(token.info)):
            self._formula(token.content, display=True)
        elif token.type in ("fence", "code_block"):
            self.page.skip_code()
        elif token.type == "html_block":
            self.page.start()
            for inline in self._parser.parseInline(_without_comments(token.content), self._environment):
                self._inline(inline.children or ())
        elif token.type in ("table_open", "table_close"):
            self._element("table", closes=token.nesting < 0)
        elif token.type == "list_item_open":
            self.page.start("item", opens_paragraph=False)
        elif token.type == "dt_open":
            self.page.start()
            self.page.styles = frozenset({"bold"})
        elif token.type == "dt_close":
            self.page.styles = frozenset()
            self.page.end_label()
        elif token.type == "paragraph_open" and not (previous.type == "dd_open" and self.page.after_label):
            self.page.start()
            self.page.styles = frozenset()

    def _paragraph(self, token: "Token") -> None:
        children = token.children or []
        depth, loose = 0, []
        for child in children:
            depth += child.nesting if child.tag == "a" else 0
            if not depth and child.tag != "a" and _ATTRIBUTES.sub("", child.content).strip(" |·"):
                loose.append(child)
        if [child.type for child in loose] == ["image"]:
            self.page.left_out["figures"] += 1
            # A word or two name the picture for those who cannot see it; more is a caption.
            if len(loose[0].content.split()) > 2:
                with self.page.note():
                    self._inline(loose[0].children or ())
        elif not loose and any(child.tag == "a" for child in children):
            self.page.left_out["lines of nothing but links"] += 1
        elif _DEFINITION.match(token.content):
            self._formulae.expanded(token.content, self._line)
        else:
            self._inline(children)

    def _inline(self, tokens: Sequence["Token"]) -> None:
        for token in tokens:
            if token.type == "text":
                text = _ALERT.sub("", _ATTRIBUTES.sub("", token.content))
                self._write(_DASHES.sub(lambda dash: "–" if dash[0] == "--" else "—", text))
            elif token.type in ("softbreak", "hardbreak"):
                self._line += 1
                self._write(" ")
            elif token.type == "formula":
                self._formula(token.content, display=bool(token.info))
            elif token.type == "code_inline":
                self._code(token.content)
            elif token.type == "role":
                self._role(token.info, token.content)
            elif token.type == "footnote_ref" and token.meta.get("label") is None:
                with self.page.note():
                    self._inline(self._environment["footnotes"]["list"][token.meta["id"]]["tokens"])
            elif token.type == "html_inline":
                if (tag := _TAG.match(token.content)) and not self._element(
                    tag[2].lower(), closes=bool(tag[1])
                ):
                    self._write(token.content)
            elif token.nesting:
                self._element(token.tag, closes=token.nesting < 0)

    def _write(self, text: str) -> None:
        if not self._hidden:
            self.page.write(text)

    def _code(self, text: str) -> None:
        outer = self.page.styles
        self.page.styles |= {"code"}
        self._write(text)
        self.page.styles = outer

    def _role(self, role: str, content: str) -> None:
        if role.startswith(("cite", "footcite")):
            self._write(CITATION)
        elif role.endswith("ref") or role in ("eq", "doc"):
            self._write(REFERENCE)
        elif role == "math":
            self._formula(content, display=False)
        elif not role.endswith("label"):
            self._code(content.partition(" <")[0])

    def _formula(self, tex: str, *, display: bool) -> None:
        if not self._hidden or self._hidden[0] == "table":
            tex = self._formulae.expanded(tex, self._line)
            self.page.write_formula(tex, display=display, aside=bool(self._hidden))

    def _element(self, name: str, *, closes: bool) -> bool:
        """Open or close an element. False if HTML has none of the name, as with the T of `List<T>`."""
        if self._hidden:
            hidden, count, line = self._hidden
            count += (name == hidden) * (-1 if closes else 1)
            self._hidden = (hidden, count, line) if count else None
        elif name in _HIDING:
            self._hidden = None if closes else (name, 1, self._line)
            if name == "table" and not closes:
                self.page.left_out["tables"] += 1
        elif name in _STYLES:
            style = {_STYLES[name]}
            self.page.styles = self.page.styles - style if closes else self.page.styles | style
        elif _BLOCKS.fullmatch(name):
            self.page.start("item" if name == "li" and not closes else "prose", opens_paragraph=name != "li")
        else:
            self._write(" " if name == "br" else "")
            return bool(_SILENT.fullmatch(name))
        return True

    def _stop_hiding(self) -> None:
        if self._hidden:
            name, _, line = self._hidden
            message = f"skipped the rest of the section, since <{name}> is not closed"
            self._source.notify(Note(self._source.name, line, message))
            self._hidden = None


def _without_comments(html: str) -> str:
    return re.sub(r"<!--.*?(?:-->|\Z)", "", html, flags=re.DOTALL)


FORMAT = Format("markdown", "Markdown", read, (".md", ".markdown", ".mdown", ".qmd", ".rmd"))
