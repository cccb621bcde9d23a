"""Parallel clauses, as in `I refers to one thing and L indicates another`, each of which may hold a pair."""

from collections.abc import Sequence
from dataclasses import replace

from annotation.text.documents import Range
from extraction.syntax.parses import ROOT, Parse
from extraction.terms import lexicon
from extraction.terms.examples import Example

LONGEST_SUBJECT = 8
_STRONG_JOINERS = frozenset({";", "while", "whereas"})
_JOINERS = _STRONG_JOINERS | {",", "and"}
_EMBEDDING = lexicon.SUBORDINATORS | {"which", "who", "whose"}
_NO_SUBJECT = _JOINERS | _EMBEDDING | lexicon.POINTERS | lexicon.AUXILIARIES | lexicon.PRONOUNS - {"i"}


def parallel_clauses(words: Sequence[str]) -> list[Range]:
    """The sentence less its joiners, cut where a second defining verb has a subject of its own.

    It goes by the words alone, since parsers tend to read `character and L` as one phrase.
    """
    lower = [word.lower() for word in words]
    clauses = []
    start = depth = 0
    has_verb = is_embedded = False
    for index, word in enumerate(lower):
        depth = max(0, depth + (word in ("(", "[")) - (word in (")", "]")))
        if depth:
            continue
        if has_verb and word in _JOINERS and _opens_clause(lower[index + 1 : index + LONGEST_SUBJECT + 2]):
            end = index - (lower[index - 1] in _JOINERS)
            # In `T is called full if a is b and c is d`, the `and` belongs to the condition.
            if not is_embedded or end < index or word in _STRONG_JOINERS:
                clauses.append((start, end))
                start, has_verb, is_embedded = index + 1, False, False
                continue
        has_verb |= word in lexicon.DEFINING_VERBS
        is_embedded |= has_verb and word in _EMBEDDING
    return [*clauses, (start, len(words))]


def clause_of(example: Example, clause: Range) -> Example:
    """The clause as a sentence of its own."""
    sentence = replace(example.sentence, tokens=example.sentence.tokens[slice(*clause)])
    return replace(example, sentence=sentence, parse=example.parse and _subtree(example.parse, *clause))


def _opens_clause(words: Sequence[str]) -> bool:
    verb = next((index for index, word in enumerate(words) if word in lexicon.DEFINING_VERBS), 0)
    subject = words[:verb]
    return (
        _NO_SUBJECT.isdisjoint(subject)
        and not lexicon.ADVERBS.issuperset(subject)
        and subject[0] not in lexicon.PREPOSITIONS
    )


def _subtree(parse: Parse, start: int, end: int) -> Parse:
    heads = tuple(head - start if start <= head < end else ROOT for head in parse.heads[start:end])
    relations = zip(heads, parse.relations[start:end], strict=True)
    return Parse(
        parse.scheme,
        parse.lemmas[start:end],
        parse.tags[start:end],
        parse.universal_tags[start:end],
        heads,
        tuple("root" if head == ROOT else relation for head, relation in relations),
    )
