"""Formulae written in TeX inside other text, as on a web page or in a table's cell."""

import re
from collections.abc import Iterator

from annotation.formats.plain_text import prose_and_formulae

_ENVIRONMENT = re.compile(
    r"(?P<opening>(?:\$\$|\\\[)\s*+)?"
    r"\\begin\{(?P<name>(?:equation|align|gather|multline|eqnarray)\*?)\}"
    r"(?:(?!\\(?:begin|end)\{(?:equation|align|gather|multline|eqnarray)\*?\}).)*+\\end\{(?P=name)\}",
    re.DOTALL,
)


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """The text's stretches, each with its kind: text, inline or display."""
    position = 0
    for environment in _ENVIRONMENT.finditer(text):
        if not environment["opening"]:
            yield from _delimited(text[position : environment.start()])
            yield environment[0], "display"
            position = environment.end()
    yield from _delimited(text[position:])


def _delimited(text: str) -> Iterator[tuple[str, str]]:
    (first, kind), *others = prose_and_formulae(text)
    yield first.removeprefix("\n"), kind
    yield from others
