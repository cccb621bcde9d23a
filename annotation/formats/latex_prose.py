"""Walks the expanded source, and writes its prose and formulae into a manuscript."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from annotation.formats import latex_vocabulary as vocabulary
from annotation.formats.latex_expansion import Expander
from annotation.formats.latex_math import FormulaReader, in_rows, unit_text
from annotation.formats.latex_tokens import CLOSE, Token, text_of
from annotation.formats.manuscript import BIBLIOGRAPHY, CITATION, REFERENCE, Manuscript, Style

MAX_NESTING = 100

# Outside prose nothing is written but captions, and a table's formulae as rows without a token.
Mode = Literal["prose", "table", "figure", "preamble", "bibliography"]

_GROUP = "{"
_LENGTH = re.compile(r"=|[-.,]|\d+(?:[a-z]{2})?|p[tc]|e[mx]|[cm]m|in|plus|minus|\\\w+(?:skip|width|height)")
_NUMBERING = re.compile(r"\W*(?:\d+|[A-Za-z]|[ivxIVX]+)?\W*")


class ProseWalker:
    """`fields` gathers metadata as text, and `unknown` where each unknown command was first met."""

    def __init__(self, expander: Expander, manuscript: Manuscript) -> None:
        self.fields: defaultdict[str, list[str]] = defaultdict(list)
        self.unknown: dict[str, Token] = {}
        self.mode: Mode = "prose"
        self._expander = expander
        self._stream = expander.stream
        self._page = manuscript
        self._field = ""
        self._open: list[str] = []

    def walk(self) -> None:
        """Up to the end of the innermost open group or environment."""
        while (token := self._expander.take()).kind != "eof":
            if token.is_sign("}") or token.kind == "end" or token.text == r"\endgroup":
                name = {"sign": _GROUP, "end": token.text}.get(token.kind, r"\begingroup")
                if name == "document":
                    self._stream.skip_rest_of_file()
                elif self._open[-1:] == [name]:
                    return
                elif name in self._open:
                    self._stream.push([token])
                    return
            else:
                self._page.place = token.file, token.line
                self._take(token)

    def _take(self, token: Token) -> None:
        if token.kind in ("word", "space"):
            self._write(token.text)
        elif token.kind in ("command", "primitive"):
            self._command(token)
        elif token.kind == "begin":
            self._environment(token)
        elif token.kind == "par":
            self._break()
        elif token.kind == "code":
            self._write(token.text, "code")
        elif token.kind == "listing":
            if self.mode == "prose":
                self._page.skip_code()
        elif token.text == "{":
            self._inside(token, _GROUP)
        elif token.text == "$":
            self._dollars(token)
        elif "code" in self._page.styles and token.text != "~":
            self._write(token.text)
        else:
            self._write(vocabulary.LIGATURES.get(token.text, token.text))

    def _write(self, text: str, *styles: Style) -> None:
        if self.mode == "prose":
            outer = self._page.styles
            self._page.styles = outer.union(styles) if styles else outer
            self._page.write(text)
            self._page.styles = outer

    def _break(self, *, opens_paragraph: bool = True) -> None:
        if self.mode == "prose":
            self._page.start(opens_paragraph=opens_paragraph)

    def _inside(self, token: Token, name: str, styles: frozenset[Style] | None = None) -> None:
        if len(self._open) >= MAX_NESTING:
            raise token.error(f"braces and environments are nested deeper than the limit of {MAX_NESTING}")
        outer = self._page.styles
        self._page.styles = outer if styles is None else styles
        self._open.append(name)
        self.walk()
        self._open.pop()
        self._page.styles = outer

    def _argument(self, token: Token, styles: frozenset[Style] | None = None) -> None:
        if not self._stream.accept("{"):
            self._stream.push([*self._stream.argument(), CLOSE])
        self._inside(token, _GROUP, styles)

    def _again(self, token: Token, tokens: Sequence[Token], styles: frozenset[Style] | None = None) -> None:
        self._expander.put_back(token, [*tokens, CLOSE])
        self._inside(token, _GROUP, styles)

    @contextmanager
    def _in_mode(self, mode: Mode) -> Iterator[None]:
        outer, self.mode = self.mode, mode
        yield
        self.mode = outer

    def _captured(self, field: str, read: Callable[[], None]) -> list[str]:
        outer = self._page, self._field
        self._page, self._field = Manuscript(self._page.source), field
        with self._in_mode("prose"):
            read()
        lines = self._page.lines
        self._page, self._field = outer
        return lines

    def _command(self, token: Token) -> None:
        name, styles = token.text, self._page.styles
        if name in vocabulary.STYLES:
            self._argument(token, styles | {vocabulary.STYLES[name]})
        elif name in vocabulary.SWITCHES:
            self._page.styles = styles | {vocabulary.SWITCHES[name]}
        elif name in vocabulary.UPRIGHT:
            self._page.styles = frozenset()
        elif name in vocabulary.IGNORED:
            self._stream.arguments(vocabulary.IGNORED[name])
        elif name in vocabulary.REFERRING:
            self._stream.arguments("*[{")
            self._write(REFERENCE)
        elif vocabulary.CITING.fullmatch(name):
            self._citation(token)
        elif name in (r"\(", r"\[", r"\ensuremath"):
            self._delimited_formula(token)
        elif name in vocabulary.ACCENTS:
            self._write(vocabulary.accented(name, text_of(self._stream.argument())))
        elif name == r"\si":
            self._write(unit_text(self._stream.arguments("[{")[1]))
        elif name == r"\xspace":
            ahead = self._stream.peek()
            self._write("" if ahead.kind == "sign" and ahead.text not in ("(", "[", "$", "``", "{") else " ")
        elif name in vocabulary.LENGTHS:
            while self._stream.peek().kind == "space" or _LENGTH.fullmatch(self._stream.peek().text):
                self._stream.take()
        elif not self._structure(token):
            if (text := vocabulary.symbol(name)) is not None:
                self._write(text)
            elif self.mode == "prose":
                self.unknown.setdefault(name, token)
                if self._stream.peek().is_sign("["):
                    self._stream.option()
                self._write(" " if token.spaced else "")

    def _structure(self, token: Token) -> bool:
        name = token.text
        if name in vocabulary.HEADINGS:
            self._stream.arguments("*[")
            self._section(" ".join(self._captured("heading", lambda: self._argument(token))).rstrip(".:"))
        elif name in vocabulary.TITLED:
            self._section(vocabulary.TITLED[name])
        elif name in vocabulary.METADATA:
            self._stream.arguments("*[")
            field = vocabulary.METADATA[name]
            self.fields[field] += self._captured(field, lambda: self._argument(token))
            self._stream.arguments({r"\acmConference": "{{", r"\icmlauthor": "{"}.get(name, ""))
        elif name in vocabulary.NOTES:
            self._stream.arguments(vocabulary.NOTES[name])
            with self._page.note(), self._in_mode("preamble" if self.mode == "preamble" else "prose"):
                self._argument(token)
        elif name in vocabulary.BREAKS:
            self._break()
        elif name == "\\\\":
            self._stream.arguments("*[" if self._stream.peek().kind == "sign" else "")
            # The lines below a name are its address.
            self._write("|" if self._field == "authors" else " ")
        elif name.lower() == r"\and":
            self._break()
        elif name == r"\item":
            self._item(token)
        elif name == r"\begingroup":
            self._inside(token, name)
        elif name in (r"\documentclass", r"\documentstyle"):
            self._stream.arguments("[{")
            self.mode = "preamble"
        else:
            return False
        return True

    def _section(self, title: str) -> None:
        if self.mode in ("prose", "bibliography"):
            self.mode = "bibliography" if BIBLIOGRAPHY.fullmatch(title) else "prose"
            if self.mode == "prose":
                self._page.start_section(title)
            else:
                self._page.left_out["reference lists"] += 1

    def _item(self, token: Token) -> None:
        label = self._stream.option()
        if self.mode == "prose":
            if self._open[-1:] != ["inparaenum"]:
                self._page.start("item", opens_paragraph=False)
            plain = text_of([part for part in label or () if part.kind != "command"])
            if label and ("$" in plain or not _NUMBERING.fullmatch(plain)) and plain != "$$":
                self._again(token, label, self._page.styles | {"bold"})
                self._page.end_label()

    def _citation(self, token: Token) -> None:
        self._stream.accept("*")
        first, second = self._stream.option(), self._stream.option()
        self._stream.argument()
        before, after = (None, first) if second is None else (first, second)
        bracketed = bool(before or after) and not token.text.lower().startswith((r"\citeal", r"\citet"))
        self._write("(" if bracketed else "")
        if before:
            self._again(token, before)
            self._write(" ")
        self._write(CITATION)
        if after:
            self._write(", ")
            self._again(token, after)
        self._write(")" if bracketed else "")

    def _environment(self, token: Token) -> None:
        name = token.text.rstrip("*")
        if name == "document":
            self.mode = "prose"
            self._page.styles = frozenset()
        elif name in vocabulary.EQUATIONS or name == "math":
            self._stream.arguments("{" if name in ("alignat", "IEEEeqnarray") else "")
            self._formula(token, lambda last: last.kind == "end" and last.text == token.text, name != "math")
        elif name in vocabulary.UNREAD:
            if self.mode == "prose":
                self._page.left_out[
                    "reference lists" if name in vocabulary.BIBLIOGRAPHIES else "figures"
                ] += 1
            self._skip(token)
        elif name in vocabulary.TABLES or name in vocabulary.FIGURES:
            self._stream.arguments("{[{" if token.text == "tabular*" else vocabulary.TABLES.get(name, "["))
            if self.mode == "prose":
                self._page.left_out["tables" if name in vocabulary.TABLES else "figures"] += 1
            with self._in_mode("table" if name in vocabulary.TABLES else "figure"):
                self._inside(token, token.text)
        elif name in vocabulary.KEYWORDS:
            self.fields["categories"] += self._captured("categories", lambda: self._inside(token, token.text))
        elif name in vocabulary.SECTIONS:
            with self._in_mode("prose"):
                self._section(vocabulary.SECTIONS[name])
                self._inside(token, token.text)
                self._page.end_section()
        else:
            self._stream.arguments(vocabulary.ENVIRONMENT_ARGUMENTS.get(name, "["))
            if name not in vocabulary.INLINE:
                self._break(opens_paragraph=name not in vocabulary.LISTS)
            self._inside(token, token.text)
            if name not in vocabulary.INLINE:
                self._break(opens_paragraph=name not in vocabulary.LISTS)

    def _skip(self, opening: Token) -> None:
        depth = 1
        while depth:
            if (token := self._expander.take()).kind == "eof":
                raise opening.error(rf"\begin{{{opening.text}}} has no \end{{{opening.text}}}")
            if token.text == opening.text:
                depth += (token.kind == "begin") - (token.kind == "end")

    def _dollars(self, token: Token) -> None:
        if display := self._stream.peek().is_sign("$"):
            self._stream.take()
        self._formula(token, lambda last: last.is_sign("$"), display)

    def _delimited_formula(self, token: Token) -> None:
        closing = r"\]" if token.text == r"\[" else r"\)"
        if token.text == r"\ensuremath":
            self._expander.put_back(token, [*self._stream.argument(), Token("command", closing)])
        self._formula(token, lambda last: last.text == closing, closing == r"\]")

    def _formula(self, token: Token, closes: Callable[[Token], bool], display: bool) -> None:
        reader = FormulaReader(self._expander)
        tex = reader.read(closes, stops_at_paragraph=token.kind != "begin")
        if token.kind == "begin" and not reader.closed:
            raise token.error(rf"\begin{{{token.text}}} has no \end{{{token.text}}}")
        if token.kind == "begin" and display:
            tex = in_rows(tex, token.text.rstrip("*"))
        elif display and token.is_sign("$"):
            self._stream.accept("$")
        if not reader.closed and self.mode == "prose":
            self._expander.notify(token, f"the formula that {token.text} opens is not closed; kept as text")
            self._write(token.text + tex)
        elif self.mode in ("prose", "table") and self._field != "authors":
            self._page.write_formula(tex, display=display, aside=self.mode == "table")
        self._expander.put_back(token, reader.notes)
