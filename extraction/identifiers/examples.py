"""Training examples: the candidates of decided identifiers, each right or wrong by the strict policy."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from annotation.text.meanings import Meaning
from extraction.identifiers.articles import Article
from extraction.identifiers.pairs import Pair
from extraction.scoring.policy import accepts


@dataclass(frozen=True, slots=True)
class Question:
    """One identifier of one document. If it is `defined`, giving no right answer is a miss."""

    document: str
    identifier: str
    defined: bool
    pairs: list[Pair]
    right: list[bool]


def questions(article: Article) -> Iterator[Question]:
    """A meaning that the expert inferred is not in the text, so the same words there are no example of it."""
    decided: dict[str, list[Meaning]] = defaultdict(list)
    for formula in article.gold:
        for meaning in formula.meanings:
            if meaning.state in ("defined", "meaningless"):
                stated = tuple(entry for entry in meaning.definientia if entry.evidence != "inferred")
                decided[meaning.identifier].append(replace(meaning, definientia=stated))
    for identifier, meanings in decided.items():
        pairs = article.pairs.of(identifier)
        wordings = {pair.phrase.text for pair in pairs}
        accepted = {text for text in wordings if any(accepts(meaning, text) for meaning in set(meanings))}
        defined = any(meaning.state == "defined" for meaning in meanings)
        right = [pair.phrase.text in accepted for pair in pairs]
        yield Question(article.document.title, identifier, defined, pairs, right)
