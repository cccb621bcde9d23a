"""Namespaces: groups of documents that use identifiers alike, and the meanings that they lend each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from annotation.text.meanings import Candidate
from annotation.text.tex import identifier_key
from extraction.identifiers.articles import MOST_CANDIDATES
from extraction.scoring.plurals import singular

MOST_LENT = 3

_SMALL_WORDS = frozenset({"a", "an", "the", "of", "s"})


@dataclass(frozen=True, slots=True)
class Notation:
    """The identifiers of a document's formulae, and a model's candidates."""

    identifiers: tuple[str, ...]
    candidates: tuple[Candidate, ...]
    categories: tuple[str, ...] = ()

    @property
    def answers(self) -> list[Candidate]:
        """Each once, however many formulae repeat it. A meaning that was lent is no evidence for itself."""
        stated: dict[tuple[str, str], Candidate] = {}
        for each in self.candidates:
            if each.answer and not each.inferred_from:
                stated.setdefault((each.identifier, each.definiens), each)
        return list(stated.values())


@dataclass(frozen=True, slots=True)
class Usage:
    """One meaning of an identifier. `variants` are its other wordings, and `documents` is 0 if unknown."""

    identifier: str
    definiens: str
    score: float
    documents: int = 0
    variants: tuple[str, ...] = ()
    link: str = ""


@dataclass(frozen=True)
class Namespace:
    """`purity` is the share of its documents that have the commonest `category`; None without categories."""

    name: str
    usages: tuple[Usage, ...]
    purity: float | None = None
    category: str = ""

    @cached_property
    def _by_identifier(self) -> Mapping[str, list[Usage]]:
        found = defaultdict(list)
        for usage in sorted(self.usages, key=lambda usage: -usage.score):
            found[identifier_key(usage.identifier)].append(usage)
        return found

    def offers(self, identifier: str) -> list[Candidate]:
        """Best first. A score is half the meaning's share here, since the document does not state it."""
        usages = self._by_identifier.get(identifier_key(identifier), [])
        total = sum(usage.score for usage in usages) or 1
        return [
            Candidate(
                identifier,
                usage.definiens,
                usage.score / total / 2,
                answer=rank == 0,
                link=usage.link,
                inferred_from=f"the namespace “{self.name}”",
            )
            for rank, usage in enumerate(usages[:MOST_LENT])
        ]


def content_words(text: str) -> list[str]:
    """In lower case and in the singular."""
    words = re.findall(r"[^\W_]+", text.casefold())
    return [singular(word) for word in words if word not in _SMALL_WORDS] or words


def _wording_keys(definiens: str) -> tuple[str, str]:
    # No edit distance: "dependent variable" is two letters from its opposite.
    words = content_words(definiens)
    return " ".join(sorted(words)), "".join(words)


def pooled(notations: Sequence[Notation]) -> tuple[Usage, ...]:
    """The documents' answers, merged where they differ only in case, number, hyphens or word order."""
    groups: dict[tuple[str, str], int] = {}
    found: dict[int, list[tuple[int, Candidate]]] = defaultdict(list)
    for number, notation in enumerate(notations):
        for answer in notation.answers:
            keys = [(identifier_key(answer.identifier), key) for key in _wording_keys(answer.definiens)]
            group = next((groups[key] for key in keys if key in groups), len(found))
            groups |= dict.fromkeys(keys, group)
            found[group].append((number, answer))
    usages = map(_usage, found.values())
    return tuple(sorted(usages, key=lambda usage: (-usage.documents, -usage.score, usage.identifier)))


def _usage(answers: Sequence[tuple[int, Candidate]]) -> Usage:
    # A document counts once, in however many wordings it has the answer.
    best = dict(sorted(answers, key=lambda item: item[1].score))
    wordings = Counter(answer.definiens for _, answer in answers)
    definiens, *variants = sorted(wordings, key=lambda text: (-wordings[text], len(text)))
    return Usage(
        answers[0][1].identifier,
        definiens,
        float(sum(answer.score for answer in best.values())),
        len(best),
        tuple(variants),
        next((answer.link for _, answer in answers if answer.link), ""),
    )


def filled(
    candidates: Iterable[Candidate], identifiers: Iterable[str], namespaces: Sequence[Namespace]
) -> list[Candidate]:
    """Each of `identifiers` with no answer also gets the offers of the first namespace that has it."""
    own: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        own[candidate.identifier].append(candidate)
    for identifier in dict.fromkeys(identifiers):
        if not any(candidate.answer for candidate in own[identifier]):
            lent = next(filter(None, (namespace.offers(identifier) for namespace in namespaces)), [])
            own[identifier] = _joined(lent, own[identifier]) if lent else own[identifier]
    return [candidate for listed in own.values() for candidate in listed]


def _joined(lent: Sequence[Candidate], own: Sequence[Candidate]) -> list[Candidate]:
    """A formula's own list overrules the document's, so the answer leads each of them too."""
    answer, *others = lent
    lists: dict[int | None, list[Candidate]] = {None: []}
    for candidate in own:
        lists.setdefault(candidate.fid, []).append(candidate)
    return [
        candidate
        for fid, listed in lists.items()
        for candidate in _led(replace(answer, fid=fid), listed, others if fid is None else ())
    ]


def _led(answer: Candidate, own: Sequence[Candidate], others: Sequence[Candidate]) -> list[Candidate]:
    """The answer keeps the evidence if the text has the same words."""
    read = {candidate.definiens.casefold(): candidate for candidate in own}
    if twin := read.get(answer.definiens.casefold()):
        answer = replace(answer, place=twin.place, mention=twin.mention, link=twin.link or answer.link)
    others = [other for other in others if other.definiens.casefold() not in read]
    kept = [candidate for candidate in own if candidate is not twin]
    return [answer, *kept[: MOST_CANDIDATES - 1 - len(others)], *others]
