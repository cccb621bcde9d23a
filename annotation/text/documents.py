"""Documents, sentences and formulae. Every offset counts code points and excludes its end."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Range = tuple[int, int]
MarkKind = Literal["italic", "bold", "subscript", "superscript", "math", "link"]


def is_formula(word: str) -> bool:
    """In a sentence a formula is one token, written `$…$`."""
    return len(word) > 2 and word[0] == word[-1] == "$"


@dataclass(frozen=True, slots=True)
class Mark:
    """Markup on a stretch of a sentence, which may be part of a token.

    `math` is mathematics set as text, such as a wiki's `{{mvar|x}}`. Only a link has a target.
    """

    start: int
    end: int
    kind: MarkKind
    target: str = ""

    @property
    def page(self) -> str:
        """The title of the wiki page that a link leads to. A web address names none."""
        return "" if re.match(r"(?i)[a-z]+://|(?:mailto|doi):|www\.|\.{0,2}/", self.target) else self.target


@dataclass(frozen=True, slots=True)
class Sentence:
    """`section` indexes the document's sections; `id` is empty until a file or a project gives one."""

    text: str
    tokens: tuple[Range, ...]
    marks: tuple[Mark, ...] = ()
    paragraph: int = 0
    section: int | None = None
    id: str = ""
    excluded: bool = False
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.tokens]


@dataclass(frozen=True, slots=True)
class Formula:
    """`fid` is the formula's position in the source, from 0; `sentence` indexes the document's sentences.

    A formula outside the prose, in a table say, has no token, and its sentence is the nearest one before it.
    """

    fid: int
    tex: str
    sentence: int
    token: int | None
    display: bool = False
    external_id: str = ""


@dataclass(frozen=True, slots=True)
class Document:
    """A text of at least one sentence. In a `collection` the sentences are unrelated, as in W00."""

    title: str
    sentences: tuple[Sentence, ...]
    formulae: tuple[Formula, ...] = ()
    sections: tuple[str, ...] = ()
    collection: bool = False
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
