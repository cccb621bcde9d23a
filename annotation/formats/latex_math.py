"""Takes a formula from the expanded source, and writes it as TeX that stands by itself."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from annotation.formats import latex_vocabulary as vocabulary
from annotation.formats.latex_expansion import Expander
from annotation.formats.latex_tokens import CLOSE, OPEN, Token, text_of
from annotation.formats.manuscript import CITATION, REFERENCE
from annotation.formats.sources import Source, no_sibling

_SILENT = (
    r"\nonumber \notag \protect \relax \xspace \qedhere \hfill \centering \begingroup \endgroup \noindent "
    r"\boldmath \unskip \ignorespaces \/ \@ \- \lefteqn \shoveleft \shoveright \num \IEEEnonumber"
)
_DROPPED = {
    **dict.fromkeys(_SILENT.split(), ""),
    **dict.fromkeys((r"\label", r"\tag", r"\vspace", r"\index", r"\noalign"), "*{"),
    **dict.fromkeys((r"\displaybreak", r"\footnotemark", r"\linebreak"), "["),
    **dict.fromkeys((r"\setlength", r"\multicolumn"), "{{"),
}
_RENAMED = {
    **dict.fromkeys((r"\mbox", r"\hbox", r"\textsc", r"\intertext", r"\shortintertext"), r"\text"),
    **dict.fromkeys((r"\textsl", r"\emph"), r"\textit"),
    **dict.fromkeys((r"\mathbbm", r"\mathds"), r"\mathbb"),
    r"\bm": r"\boldsymbol",
    r"\slash": "/",
}
_TEXT = re.compile(r"\\text(?:rm|it|bf|sf|tt|up|normal)?")
_ROW_PART = re.compile(r"\\(?:begin|end)\b|\\.|[{}&]")
_EQUATION = re.compile(r"\\begin\{(\w+)\*?\}(?:\{\d\})?(.*)\\end\{\1\*?\}", re.DOTALL)
_COLUMNS = re.compile(r"(\\begin\{array\})(?:\[\w\])?\{((?:[^{}]|\{[^{}]*\}){1,200})\}")


def unit_text(tokens: Sequence[Token]) -> str:
    return "".join(vocabulary.UNITS.get(token.text, token.text.lstrip("\\")) for token in tokens)


class FormulaReader:
    """Reads one formula. `closed` says whether its end was found before that of the paragraph."""

    def __init__(self, expander: Expander) -> None:
        self.closed = False
        self.notes: list[Token] = []
        self._expander = expander
        self._stream = expander.stream
        self._parts: list[str] = []
        self._last = Token("space", " ")
        # For each open brace, whether its content is text.
        self._in_text = [False]

    def read(self, closes: Callable[[Token], bool], *, stops_at_paragraph: bool = False) -> str:
        while True:
            self._expander.in_math = not self._in_text[-1]
            token = self._expander.take()
            if len(self._in_text) == 1 and closes(token):
                self.closed = True
                break
            if token.kind == "eof" or (token.kind == "par" and stops_at_paragraph):
                self._stream.push([token])
                break
            self._add(token)
        self._expander.in_math = False
        tex = _COLUMNS.sub(_plain_columns, "".join(self._parts).strip())
        return tex.removesuffix("\\\\").rstrip()

    def _add(self, token: Token) -> None:
        text = token.text
        if token.kind in ("command", "primitive"):
            self._command(token)
            return
        if token.kind in ("begin", "end"):
            text = rf"\{token.kind}{{{'aligned' if text == 'split' else text}}}"
        elif token.kind == "code":
            text = r"\texttt{" + re.sub(r"[\\{}$&#%_^~]", lambda sign: rf"\char{ord(sign[0])} ", text) + "}"
        elif token.is_sign("{"):
            self._in_text.append(self._in_text[-1] or bool(_TEXT.fullmatch(self._last.text)))
        elif token.is_sign("}"):
            if len(self._in_text) == 1:
                return
            self._in_text.pop()
        elif token.is_sign("$"):
            # A dollar would end the formula where it stands in a sentence.
            text = r"\(" if self._in_text[-1] else r"\)"
            self._in_text[-1] = not self._in_text[-1]
        self._write(token._replace(text=text))

    def _command(self, token: Token) -> None:
        name = token.text
        if name in _DROPPED:
            self._stream.arguments(_DROPPED[name])
        elif name == r"\ensuremath":
            inside = self._stream.argument()
            dollar = Token("sign", "$")
            if self._in_text[-1]:
                inside = [dollar, *inside, dollar]
            elif self._last.text in ("_", "^"):
                inside = [OPEN, *inside, CLOSE]
            self._expander.put_back(token, inside)
        elif name == r"\footnote":
            self.notes += [token, OPEN, *self._stream.arguments("[{")[1], CLOSE]
        elif name in vocabulary.REFERRING or vocabulary.CITING.fullmatch(name):
            self._stream.arguments("*[[{")
            self._write_text(REFERENCE if name in vocabulary.REFERRING else CITATION)
        elif name == r"\si":
            self._write_text(unit_text(self._stream.arguments("[{")[1]).replace("%", r"\%"))
        elif name == r"\operatorname" and self._stream.peek().is_sign("*"):
            self._write(token._replace(text=name + text_of([self._stream.take()])))
        else:
            self._write(token._replace(kind="command", text=_RENAMED.get(name, name)))

    def _write_text(self, text: str) -> None:
        self._write(Token("sign", rf"\text{{{text}}}"))

    def _write(self, token: Token) -> None:
        last = self._last
        if last.kind == "command" and last.text[-1].isalpha() and (last.spaced or token.text[:1].isalpha()):
            self._parts.append(" ")
        self._parts.append(token.text)
        self._last = token


class LoneFormulae:
    """For formulae outside a LaTeX document. A macro that one defines holds in those after it."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        self._expander = Expander(replace(source, sibling=no_sibling), "")

    def expanded(self, tex: str, line: int) -> str:
        # With no line after it, a per cent sign is not meant as a comment.
        before, newline, last = tex.strip().rpartition("\n")
        tex = before + newline + re.sub(r"(?<!\\)%", r"\\%", last)
        stream = self._expander.stream
        stream.push([token._replace(line=line) for token in stream.lex(self._name, tex)])
        tex = FormulaReader(self._expander).read(lambda token: False)
        whole = _EQUATION.fullmatch(tex)
        return in_rows(whole[2].strip(), whole[1]) if whole and whole[1] in vocabulary.EQUATIONS else tex


def in_rows(tex: str, environment: str) -> str:
    """The content of a numbered environment, in one that KaTeX also sets within a line."""
    wrapper = vocabulary.EQUATIONS[environment]
    parts, position, depth, column = [], 0, 0, 0
    has_rows = False
    for match in _ROW_PART.finditer(tex):
        depth += (match[0] in ("{", r"\begin")) - (match[0] in ("}", r"\end"))
        if not depth and match[0] in ("&", "\\\\"):
            has_rows = True
            column = column + 1 if match[0] == "&" else 0
            # In eqnarray a relation has a column to itself.
            if column == 2 and environment.endswith("eqnarray"):
                parts.append(tex[position : match.start()])
                position = match.end()
    tex = " ".join([*parts, tex[position:]])
    if not has_rows:
        return tex
    return rf"\begin{{{wrapper or 'aligned'}}} {tex} \end{{{wrapper or 'aligned'}}}"


def _plain_columns(array: re.Match[str]) -> str:
    columns = re.sub(r"[@!<>]\{[^{}]*\}", "", array[2])
    return array[1] + "{" + re.sub(r"[pmb]\{[^{}]*\}", "l", columns) + "}"
