"""LaTeX source as a stream of tokens, into which macros and included files are pushed."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from annotation.formats.problems import InputError

TokenKind = Literal[
    "command", "primitive", "word", "sign", "space", "par", "code", "listing", "begin", "end", "eof"
]

# A long word is several tokens, so that a limit on tokens is one on text too. A terminal's colour code stays
# whole, for the passage to remove it.
_TOKEN = re.compile(
    r"""(?P<word> [^\W_]{1,24} | \x1b\[[\d;]{0,20}m )
      | (?P<par> (?: [ \t]*+ (?:%[^\n]*+)? \n ) (?: [ \t]*+ %[^\n]*+ \n )*+ [ \t]*+ \n \s*+ )
      | (?P<comment> (?: %[^\n]*+ \n?+ [ \t]*+ )++ )
      | (?P<space> [ \t]++ (?: \n[ \t]*+ )? | \n[ \t]*+ )
      | \\ (?: verb\*? | (?:lstinline|mintinline) (?:\[[^]\n]{0,200}\])? (?:\{\w{1,20}\}(?=[^\w\s.,;:)]))? )
        (?: \{ (?P<braced>[^}\n]{0,2000}) \} | (?P<fence>[^A-Za-z\s]) (?P<fenced>[^\n]{0,2000}?) (?P=fence) )
      | \\ (?P<linker>url|href|path|nolinkurl) \{ (?P<address> (?:[^{}\#\n]|\#(?!\d\})){0,2000}+ ) \}
      | \\ (?P<command> [A-Za-z][A-Za-z@]*+ | @[A-Za-z@]++ )
      | \\ (?P<symbol> . )
      | (?P<sign> -{2,3} | `` | '' | . )""",
    re.VERBOSE | re.DOTALL,
)
_ENVIRONMENT = re.compile(r"[ \t]*\{([\w*]{1,40})\}")
_VERBATIM = (
    "verbatim verbatim* Verbatim BVerbatim LVerbatim lstlisting minted alltt spverbatim pycode sageblock"
)
_UNREAD = "comment filecontents filecontents* CCSXML"


class Token(NamedTuple):
    """A `primitive` is a command that no macro replaces. `spaced` is for a command before white space."""

    kind: TokenKind
    text: str
    file: str = ""
    line: int | None = None
    spaced: bool = False

    def is_sign(self, sign: str) -> bool:
        return self.text == sign and self.kind == "sign"

    def error(self, cause: str) -> InputError:
        return InputError(self.file, self.line, cause)


OPEN, CLOSE = Token("sign", "{"), Token("sign", "}")


def text_of(tokens: Sequence[Token]) -> str:
    """A name or a path, as it was typed."""
    return "".join(token.text for token in tokens if token.text not in ("{", "}")).strip()


class TokenStream:
    """Each file ends in an `eof` token, which no argument reaches past."""

    def __init__(self) -> None:
        self.verbatim: dict[str, TokenKind] = dict.fromkeys(_VERBATIM.split(), "listing")
        self.verbatim |= dict.fromkeys(_UNREAD.split(), "space")
        self.pushed_in_a_row = 0
        self._pending: list[Token] = []
        self._files: list[tuple[Iterator[Token], list[Token]]] = []

    def open_file(self, name: str, text: str) -> None:
        self._files.append((self.lex(name, text), self._pending))
        self._pending = []

    def close_file(self) -> None:
        self._pending = self._files.pop()[1]

    def skip_rest_of_file(self) -> None:
        self._files[-1] = iter(()), self._files[-1][1]
        self._pending = []

    def push(self, tokens: Sequence[Token]) -> None:
        self._pending += reversed(tokens)

    def take(self) -> Token:
        if self._pending:
            return self._pending.pop()
        self.pushed_in_a_row = 0
        return next(self._files[-1][0], None) or Token("eof", "")

    def peek(self) -> Token:
        self._pending.append(token := self.take())
        return token

    def accept(self, sign: str) -> bool:
        """Take the sign if it comes next, even after a space."""
        space = [self.take()] if self.peek().kind == "space" else []
        if self.peek().is_sign(sign):
            self.take()
            return True
        self.push(space)
        return False

    def single(self) -> Token:
        """The next token that is no space; of a word, its first letter."""
        while (token := self.take()).kind == "space":
            pass
        if token.kind == "word" and len(token.text) > 1:
            self.push([token._replace(text=token.text[1:])])
            return token._replace(text=token.text[0])
        return token

    def argument(self) -> list[Token]:
        token = self.single()
        if token.is_sign("{"):
            return self.until([token._replace(text="}")])
        if token.kind in ("eof", "par") or token.is_sign("}"):
            self.push([token])
            return []
        return [token]

    def option(self) -> list[Token] | None:
        return self.until([self.peek()._replace(kind="sign", text="]")]) if self.accept("[") else None

    def arguments(self, pattern: str) -> list[list[Token]]:
        """By a pattern of `*` (a star, if there is one), `[` (an option, if there is one) and `{`."""
        found = []
        for kind in pattern:
            if kind == "*":
                self.accept("*")
            else:
                found.append(self.argument() if kind == "{" else self.option() or [])
        return found

    def until(self, closing: Sequence[Token]) -> list[Token]:
        """The tokens before `closing` outside braces. Its first token has the place to blame."""
        tokens: list[Token] = []
        wanted = [token.text for token in closing]
        depth = 0
        while (token := self.take()).kind != "eof":
            tokens.append(token)
            at_end = not depth and token.text == wanted[-1] and token.kind == closing[-1].kind
            if at_end and [last.text for last in tokens[-len(wanted) :]] == wanted:
                return tokens[: -len(wanted)]
            depth = max(depth + token.is_sign("{") - token.is_sign("}"), 0)
        raise closing[0].error(f"the argument that begins here has no closing {''.join(wanted)}")

    def lex(self, name: str, text: str) -> Iterator[Token]:
        position, line = 0, 1
        after_command = False
        while match := _TOKEN.match(text, position):
            kind, end = match.lastgroup, match.end()
            if kind in ("word", "sign"):
                yield Token(kind, match[0], name, line)  # type: ignore[arg-type]
            elif kind == "par":
                yield Token("par", " ", name, line)
            elif kind == "space" and not after_command:
                yield Token("space", " ", name, line)
            elif kind in ("braced", "fenced"):
                yield Token("code", match[kind], name, line)
            elif kind == "address" and match["linker"] != "href":
                yield Token("code", re.sub(r"\\(?=[%#_&~])", "", match[kind]), name, line)
            elif kind == "symbol":
                yield Token("command", "\\" + match[kind].replace("\n", " "), name, line)
            elif kind == "command":
                environment = _ENVIRONMENT.match(text, end) if match[0] == r"\begin" else None
                if environment and environment[1] in self.verbatim:
                    closing = rf"\end{{{environment[1]}}}"
                    if (end := text.find(closing, end)) < 0:
                        raise InputError(name, line, rf"\begin{{{environment[1]}}} has no {closing}")
                    end += len(closing)
                    yield Token(self.verbatim[environment[1]], " ", name, line)
                    kind = None
                else:
                    yield Token("command", match[0], name, line, text[end : end + 1].isspace())
            after_command = kind == "command" or (after_command and kind in ("space", "comment"))
            line += text.count("\n", position, end)
            position = end
