"""What identifiers mean: people's decisions, and the candidates that models offer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

State = Literal["open", "defined", "meaningless", "struck"]
Evidence = Literal["located", "inferred", "unrecorded"]


@dataclass(frozen=True, slots=True)
class Place:
    """A stretch of text: an index into the document's sentences, and offsets into that sentence."""

    sentence: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Definiens:
    """Text, a Wikidata item or both.

    `aliases` are the item's other names, which only the lenient score accepts. `joined` says that gold.json
    writes this entry in one object with the one before it.
    """

    text: str
    wikidata: str = ""
    evidence: Evidence = "unrecorded"
    place: Place | None = None
    aliases: tuple[str, ...] = ()
    joined: bool = False


@dataclass(frozen=True, slots=True)
class Meaning:
    """The decision on one identifier, written in TeX as the gold writes it: `x_{i}`, `\\alpha`."""

    identifier: str
    state: State = "defined"
    definientia: tuple[Definiens, ...] = ()


@dataclass(frozen=True, slots=True)
class GoldFormula:
    """The decisions on one formula. Only complete formulae are scored; only decided identifiers train.

    `qid` names the formula in gold.json and in runs; `extra` keeps that file's other keys, such as `oldId`.
    """

    qid: str
    title: str
    fid: int
    tex: str
    meanings: tuple[Meaning, ...]
    complete: bool = True
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class RunRow:
    """One answer of a system, to be scored against the gold; `line` is its line in the run's file."""

    qid: str
    title: str
    identifier: str
    definiens: str
    line: int = 0


@dataclass(frozen=True, slots=True)
class Candidate:
    """A meaning that a model offers for an identifier, in one formula or (`fid` None) in the whole document.

    `answer` marks those that the model stands by; the others only fill an expert's list. `place` and
    `mention` locate the definiens and the identifier, and `link` is the wiki page that the words link to.
    `inferred_from` is empty for a meaning read in the text, and else says in words where it comes from.
    """

    identifier: str
    definiens: str
    score: float
    answer: bool = True
    fid: int | None = None
    place: Place | None = None
    mention: Place | None = None
    link: str = ""
    wikidata: str = ""
    inferred_from: str = ""
