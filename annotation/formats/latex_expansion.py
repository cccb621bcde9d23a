"""Carries out macros, conditions and inclusions, so that only text and LaTeX's own commands remain.

pylatexenc parses a file as it stands, which fails where a macro opens what another closes, as `\\be` and
`\\ee` do. So the source is expanded token by token, as TeX does it.
"""

import operator
import posixpath
import re
from collections.abc import Callable, Sequence

from annotation.formats.latex_definitions import Definitions, Macro, Parameter
from annotation.formats.latex_tokens import Token, TokenStream, text_of
from annotation.formats.latex_vocabulary import is_known
from annotation.formats.problems import InputError, Note
from annotation.formats.sources import Source

# Of a document with all that it includes.
MAX_CHARACTERS = 5_000_000
MAX_INCLUSIONS = 1_000
MAX_INCLUSION_DEPTH = 20
MAX_TOKENS_OF_A_MACRO = 100_000
MAX_TOKENS_OF_ALL_MACROS = 1_000_000

_INCLUDING = {r"\input", r"\include", r"\subfile", r"\subfileinclude"}
_IMPORTING = {r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom", r"\includefrom", r"\subincludefrom"}
_PACKAGES = {r"\usepackage", r"\RequirePackage"}
# Named like TeX's conditions, but closed by no \fi.
_TAKES_BRANCHES = re.compile(
    r"\\if(?:f|thenelse|toggle|bool|(?:str|def|cs|num|un)[a-z]+(?<!defined)(?<!name)|def|blank)"
)
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class Expander:
    def __init__(self, source: Source, text: str) -> None:
        self.stream = TokenStream()
        self.definitions = Definitions(self.stream, self._charge)
        self.in_math = False
        self._main = source
        self._open: list[tuple[Source, bool]] = []
        self._packages: set[str] = set()
        self._characters = self._inclusions = self._produced = 0
        self._enter(source, text, Token("eof", "", source.name))

    @property
    def in_main_file(self) -> bool:
        return len(self._open) == 1

    def notify(self, token: Token, message: str) -> None:
        self._main.notify(Note(token.file or self._main.name, token.line, message))

    def take(self) -> Token:
        """The next token for the page. Only the main file's end is given as `eof`."""
        while True:
            token = self.stream.take()
            if token.kind == "command" and token.text in self.definitions.macros:
                self._expand(token, self.definitions.macros[token.text])
            elif token.kind in ("command", "primitive"):
                if token.text in (r"\begin", r"\end"):
                    side, name = token.text[1:], text_of(self.stream.argument())
                    if macro := self.definitions.macros.get(f"{side} {name}"):
                        self._expand(token._replace(text=f"{token.text}{{{name}}}"), macro)
                    else:
                        return token._replace(kind="begin" if side == "begin" else "end", text=name)
                elif not self._carry_out(token):
                    return token
            elif token.kind == "eof" and not self.in_main_file:
                self._leave()
            else:
                return token

    def put_back(self, blamed: Token, tokens: Sequence[Token]) -> None:
        self._charge(blamed, len(tokens))
        self.stream.push(tokens)

    def _charge(self, token: Token, amount: int) -> None:
        self.stream.pushed_in_a_row += amount + 1
        self._produced += amount + 1
        if self.stream.pushed_in_a_row > MAX_TOKENS_OF_A_MACRO:
            raise token.error(
                f"{token.text} expands past the limit of {MAX_TOKENS_OF_A_MACRO:,} tokens; "
                "is it defined by itself?"
            )
        if self._produced > MAX_TOKENS_OF_ALL_MACROS:
            raise token.error(
                f"the macros expand past the limit of {MAX_TOKENS_OF_ALL_MACROS:,} tokens in all"
            )

    def _expand(self, call: Token, macro: Macro) -> None:
        for token in macro.prefix:
            if self.stream.peek().text == token.text:
                self.stream.take()
        arguments = [self._argument(call, parameter) for parameter in macro.parameters]
        self._charge(call, len(macro.body))
        tokens: list[Token] = []
        after_hash = False
        for kind, text, _, _, spaced in macro.body:
            if after_hash and kind == "word" and text[0] in "123456789"[: len(arguments)]:
                self._charge(call, len(argument := arguments[int(text[0]) - 1]))
                tokens[-1:] = argument
                text = text[1:]
            elif after_hash and text == "#":
                text = ""
            after_hash = text == "#"
            if text:
                tokens.append(Token(kind, text, call.file, call.line, spaced))
        self.stream.push(tokens)

    def _argument(self, call: Token, parameter: Parameter) -> Sequence[Token]:
        if parameter.kind == "delimited":
            first, *rest = parameter.tokens
            return self.stream.until([first._replace(file=call.file, line=call.line), *rest])
        if parameter.kind == "star":
            self.stream.accept("*")
            return ()
        given = self.stream.option() if parameter.kind == "option" else self.stream.argument()
        return parameter.tokens if given is None else given

    def _carry_out(self, token: Token) -> bool:
        name, switches = token.text, self.definitions.switches
        if name in self.definitions.readers:
            self.definitions.readers[name]()
        elif name in _INCLUDING or name in _IMPORTING:
            self._include(token)
        elif name in _PACKAGES:
            for package in text_of(self.stream.arguments("[{[")[1]).split(","):
                self._load(package.strip(), token)
        elif name == r"\endinput":
            self.stream.skip_rest_of_file()
        elif name == r"\else":
            self._skip_branch(token)
        elif name in (r"\ifthenelse", r"\iftoggle", r"\IfFileExists"):
            self._choose(token)
        elif _is_condition(name):
            if not self._holds(token):
                self._skip_branch(token)
        elif (setting := re.fullmatch(r"\\(.+)(true|false)", name)) and rf"\if{setting[1]}" in switches:
            switches[rf"\if{setting[1]}"] = setting[2] == "true"
        elif name in (r"\toggletrue", r"\togglefalse", r"\setboolean"):
            switch, *value = map(text_of, self.stream.arguments("{{" if name == r"\setboolean" else "{"))
            switches[rf"\if{switch}"] = "true" in (name[-4:], *value)
        else:
            return name == r"\fi"
        return True

    def _choose(self, token: Token) -> None:
        test, yes, no = self.stream.arguments("{{{")
        switch = text_of(test).removeprefix(r"\boolean")
        holds = self.definitions.switches.get(rf"\if{switch}", False)
        self.put_back(token, yes if holds or switch in (r"\isempty", r"\equal") else no)

    def _holds(self, token: Token) -> bool:
        """What only typesetting can tell, such as a width or a page number, counts as false."""
        name, macros = token.text, self.definitions.macros
        if name == r"\ifdefined":
            tested = self.stream.single().text
            return tested in macros or is_known(tested)
        if name in (r"\ifx", r"\if"):
            first, second = (self._meaning(self.stream.single()) for _ in range(2))
            return first == second
        if name == r"\ifnum":
            parts = [self._meaning(self.stream.take()) for _ in range(self._test_length())]
            test = re.fullmatch(r"(\d{1,9}) ?([<=>]) ?(\d{1,9})", "".join(parts).strip())
            return test is not None and _COMPARISONS[test[2]](int(test[1]), int(test[3]))
        return self.in_math if name == r"\ifmmode" else self.definitions.switches.get(name, False)

    def _test_length(self) -> int:
        """How many tokens `a = b` has, with its spaces."""
        ahead: list[Token] = []
        while len(ahead) < 6 and sum(token.kind != "space" for token in ahead) < 3:
            ahead.append(self.stream.take())
        self.stream.push(ahead)
        return len(ahead)

    def _meaning(self, token: Token) -> str:
        if macro := self.definitions.macros.get(token.text):
            self._charge(token, len(macro.body))
            return text_of(macro.body)
        return "undefined" if token.kind == "command" and not is_known(token.text) else token.text

    def _skip_branch(self, start: Token) -> None:
        depth = 0
        while (token := self.stream.take()).kind != "eof":
            if token.kind != "command":
                continue
            if token.text == r"\newif":
                self.stream.single()
            elif token.text == r"\fi" or (token.text == r"\else" and not depth):
                if not depth:
                    return
                depth -= 1
            elif _is_condition(token.text) and token.text not in self.definitions.macros:
                depth += 1
        if not self.definitions.in_package:
            self.notify(start, rf"skipped the rest of the file, since {start.text} has no \fi")

    def _include(self, token: Token) -> None:
        importing = token.text in _IMPORTING
        if importing:
            path = posixpath.join(*map(self._path, self.stream.arguments("*{{")))
        elif self.stream.accept("{"):
            path = self._path(self.stream.until([token._replace(kind="sign", text="}")]))
        else:
            parts = []
            while self.stream.peek().kind in ("word", "sign") and not self.stream.peek().is_sign("}"):
                parts.append(self.stream.take())
            path = self._path(parts)
        nearby = token.text.startswith(r"\sub") or (self._open[-1][1] and not importing)
        found = self._find([path] if path.endswith(".tex") else [f"{path}.tex", path], nearby=nearby)
        if found is None:
            if not self.definitions.in_package:
                self.notify(token, f"skipped {token.text}{{{path}}}: no such file was uploaded with this one")
        elif any(found.name == source.name for source, _ in self._open):
            self.notify(token, f"skipped {token.text}{{{path}}}: that file is including itself")
        elif self.definitions.in_package:
            self._define_from(found, token)
        else:
            self._enter(found, found.text(), token, imported=importing or nearby)

    def _path(self, tokens: Sequence[Token]) -> str:
        macros = self.definitions.macros
        return "".join(self._meaning(t) if t.text in macros else t.text for t in tokens).strip(' "')

    def _find(self, paths: list[str], *, nearby: bool = False) -> Source | None:
        """TeX looks from the main file's folder, but an imported file first looks from its own."""
        bases = [self._main, self._open[-1][0]]
        found = (base.sibling(path) for base in (bases[::-1] if nearby else bases) for path in paths)
        return next(filter(None, found), None)

    def _load(self, package: str, token: Token) -> None:
        if package not in self._packages:
            self._packages.add(package)
            if found := self._find([f"{package}.sty"]):
                self._define_from(found, token)

    def _define_from(self, package: Source, token: Token) -> None:
        """Take a package's definitions and nothing else. One that is beyond us does not sink the paper."""
        self._enter(package, package.text(), token)
        outer, self.definitions.in_package = self.definitions.in_package, True
        depth = len(self._open)
        try:
            while (inner := self.stream.take()).kind != "eof":
                if inner.kind == "command":
                    self._carry_out(inner)
        except InputError as error:
            self.notify(token, f"took no more macros from {package.name}: {error}")
        while len(self._open) >= depth:
            self._leave()
        self.definitions.in_package = outer

    def _enter(self, source: Source, text: str, token: Token, *, imported: bool = False) -> None:
        self._characters += len(text)
        self._inclusions += bool(self._open)
        if self._characters > MAX_CHARACTERS:
            raise token.error(f"the document is longer than the limit of {MAX_CHARACTERS:,} characters")
        if self._inclusions > MAX_INCLUSIONS:
            raise token.error(f"more files are included than the limit of {MAX_INCLUSIONS:,}")
        if len(self._open) > MAX_INCLUSION_DEPTH:
            raise token.error(f"files include each other deeper than the limit of {MAX_INCLUSION_DEPTH}")
        self._open.append((source, imported))
        self.stream.open_file(source.name, text)

    def _leave(self) -> None:
        self._open.pop()
        self.stream.close_file()


def _is_condition(name: str) -> bool:
    return name.startswith(r"\if") and not _TAKES_BRANCHES.fullmatch(name)
