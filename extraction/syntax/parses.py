"""The parse of one sentence, and the interface of a parser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

from annotation.text.documents import Sentence

Scheme = Literal["ud", "spacy"]
ROOT = -1


@dataclass(frozen=True, slots=True)
class Parse:
    """One entry per token of the sentence: lemma, Penn tag, universal tag, head index (or ROOT), relation.

    `scheme` names the set of relations: the two parsers head copulas and prepositions differently.
    """

    scheme: Scheme
    lemmas: tuple[str, ...]
    tags: tuple[str, ...]
    universal_tags: tuple[str, ...]
    heads: tuple[int, ...]
    relations: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        columns = {name: tuple(column) for name, column in data.items() if name != "scheme"}
        return cls(scheme=data["scheme"], **columns)


class Parser(Protocol):
    @property
    def name(self) -> str:
        """`stanza` or `spacy`."""

    @property
    def version(self) -> str:
        """The library's name, then its and the model's versions: parses of different versions do not mix."""

    def parse(self, sentences: Sequence[Sentence]) -> list[Parse]:
        """Parse the sentences as they are tokenised, each as one tree."""
