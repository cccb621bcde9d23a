"""Reads the ways in which an author defines commands and environments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from annotation.formats.latex_tokens import CLOSE, OPEN, Token, TokenStream, text_of
from annotation.formats.latex_vocabulary import FIXED_COMMANDS, FIXED_ENVIRONMENTS, is_known

# A definition that needs these is a program for the typesetter, and says nothing about the text.
_TYPESETTING = re.compile(
    r"\\(?:\w*@[\w@]+|\w+@|expandafter|futurelet|csname|catcode|loop|afterassignment|setbox|mathpalette"
    r"|mathchoice|ooalign|halign|ifcase|ifcat|ifdim|IfNoValueT?F?|IfValueT?F?|IfBooleanT?F?)"
)


@dataclass(frozen=True, slots=True)
class Parameter:
    """`tokens` are an option's default, or what closes a delimited argument."""

    kind: Literal["plain", "option", "star", "delimited"] = "plain"
    tokens: Sequence[Token] = ()


@dataclass(frozen=True, slots=True)
class Macro:
    body: Sequence[Token]
    parameters: Sequence[Parameter] = ()
    prefix: Sequence[Token] = ()


class Definitions:
    """Macros by name, with environments as `begin NAME` and `end NAME`. Every definition is global."""

    def __init__(self, stream: TokenStream, charge: Callable[[Token, int], None]) -> None:
        self.macros: dict[str, Macro] = {}
        self.switches: dict[str, bool] = {r"\iftrue": True, r"\iffalse": False, r"\ifpdf": True}
        self.in_package = False
        self._stream = stream
        self._charge = charge
        readers: dict[str, Callable[[], None]] = {
            "newcommand renewcommand DeclareRobustCommand newrobustcmd": self._command,
            "providecommand": partial(self._command, replaces=False),
            "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand": self._document_command,
            "def gdef": self._def,
            "edef xdef": partial(self._def, at_once=True),
            "let": self._let,
            "newif": self._switch,
            "DeclareMathOperator": self._operator,
            "DeclarePairedDelimiter": self._paired_delimiter,
            "newenvironment renewenvironment": self._environment,
            "lstnewenvironment": partial(self._verbatim, "{[[{{"),
            "DefineVerbatimEnvironment": partial(self._verbatim, "{{{"),
            "excludecomment": partial(self._verbatim, "{", "space"),
        }
        self.readers = {"\\" + name: read for names, read in readers.items() for name in names.split()}

    def _define(self, name: str, macro: Macro) -> None:
        commands = {token.text for token in macro.body if token.kind == "command"}
        loops = name in commands and any(command.startswith(r"\if") for command in commands)
        # A package restyles LaTeX's commands, but those of one letter it takes over for symbols.
        is_restyled = self.in_package and is_known(name) and len(name) > 2
        if name in FIXED_COMMANDS or name in self.readers or is_restyled:
            return
        if name.startswith("\\") and not loops and not any(map(_TYPESETTING.fullmatch, commands)):
            self.macros[name] = macro

    def _parameters(self) -> list[Parameter]:
        number = text_of(self._stream.option() or [])
        default = self._stream.option()
        parameters = [Parameter()] * (int(number) if re.fullmatch("[0-9]", number) else 0)
        return parameters if default is None else [Parameter("option", default), *parameters[1:]]

    def _command(self, *, replaces: bool = True) -> None:
        name = text_of(self._stream.arguments("*{")[0])
        parameters = self._parameters()
        body = self._stream.argument()
        if replaces or not (name in self.macros or is_known(name)):
            self._define(name, Macro(body, parameters))

    def _document_command(self) -> None:
        name, signature, body = self._stream.arguments("{{{")
        kinds = re.findall(r"O\{[^{}]*\}|[^\s+!]", "".join(token.text for token in signature))
        if all(kind[0] in "mO" for kind in kinds):
            defaults = [list(self._stream.lex("", kind[2:-1])) for kind in kinds]
            parameters = [
                Parameter() if kind == "m" else Parameter("option", default)
                for kind, default in zip(kinds, defaults, strict=True)
            ]
            self._define(text_of(name), Macro(body, parameters))

    def _def(self, *, at_once: bool = False) -> None:
        name = self._stream.single()
        closings: list[list[Token]] = [[]]
        while not (token := self._stream.take()).is_sign("{") and token.kind != "eof":
            if token.is_sign("#") and self._stream.peek().kind == "word":
                self._stream.single()
                closings.append([])
            else:
                closings[-1].append(token)
        body = self._stream.until([name._replace(kind="sign", text="}")])
        if at_once:
            body = [part for token in body for part in self._present_meaning(token)]
        parameters = [Parameter("delimited" if closing else "plain", closing) for closing in closings[1:]]
        self._define(name.text, Macro(body, parameters, closings[0]))

    def _present_meaning(self, token: Token) -> Sequence[Token]:
        macro = self.macros.get(token.text) if token.kind == "command" else None
        if macro is None or macro.parameters:
            return [token]
        self._charge(token, len(macro.body))
        return macro.body

    def _let(self) -> None:
        name = self._stream.single().text
        self._stream.accept("=")
        meaning = self._stream.single()
        if meaning.text in self.switches:
            self.switches[name] = self.switches[meaning.text]
        elif meaning.text in (r"\relax", r"\undefined"):
            self.macros.pop(name, None)
        elif meaning.text in self.macros:
            self._define(name, self.macros[meaning.text])
        elif "@" not in meaning.text and meaning.kind != "eof":
            kind = "primitive" if meaning.kind == "command" else meaning.kind
            self._define(name, Macro([Token(kind, meaning.text)]))

    def _switch(self) -> None:
        self.switches[self._stream.single().text] = False

    def _operator(self) -> None:
        star = [Token("sign", "*")] if self._stream.accept("*") else []
        name, text = self._stream.arguments("{{")
        self._define(text_of(name), Macro([Token("primitive", r"\operatorname"), *star, OPEN, *text, CLOSE]))

    def _paired_delimiter(self) -> None:
        name, left, right = self._stream.arguments("{{{")
        inside = [Token("sign", "#"), Token("word", "3")]
        body = [Token("primitive", r"\left"), *left, *inside, Token("primitive", r"\right"), *right]
        self._define(text_of(name), Macro(body, [Parameter("star"), Parameter("option"), Parameter()]))

    def _environment(self) -> None:
        name = text_of(self._stream.arguments("*{")[0])
        parameters = self._parameters()
        opening, closing = self._stream.arguments("{{")
        commands = [token.text for token in (*opening, *closing) if token.kind == "command"]
        if r"\comment" in commands or r"\verbatim" in commands:
            self._stream.verbatim[name] = "space" if r"\comment" in commands else "listing"
        elif name.rstrip("*") not in FIXED_ENVIRONMENTS:
            if any(map(_TYPESETTING.fullmatch, commands)):
                opening = closing = [Token("par", " ")]
            self.macros[f"begin {name}"] = Macro([Token("primitive", r"\begingroup"), *opening], parameters)
            self.macros[f"end {name}"] = Macro([*closing, Token("primitive", r"\endgroup")])

    def _verbatim(self, pattern: str, kind: Literal["listing", "space"] = "listing") -> None:
        self._stream.verbatim[text_of(self._stream.arguments(pattern)[0])] = kind
