"""A document, indexed for the questions that the ranker asks of it."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from annotation.text.documents import Document, Formula
from annotation.text.mentions import find_mentions
from annotation.text.tex import identifier_key
from extraction.identifiers.ranking.notation import VOCABULARIES, letter_of
from extraction.identifiers.ranking.passages import Passage, Spot
from extraction.identifiers.ranking.roles import roles_in
from extraction.identifiers.ranking.sightings import Sighting, Statements
from extraction.identifiers.ranking.weights import set_score
from extraction.scoring.plurals import singular
from extraction.scoring.policy import plain_definiens
from extraction.syntax.parses import Parse

# The set score from which a remark counts as a definition.
DEFINING = 1.5
_WORD = re.compile(r"[^\W_]{2,}")
_singular = lru_cache(maxsize=50_000)(singular)


@lru_cache(maxsize=50_000)
def stem(wording: str) -> str:
    """Equal for wordings that differ in letter case, number or hyphens."""
    return " ".join(map(_singular, _WORD.findall(plain_definiens(wording))))


@dataclass(frozen=True, eq=False)
class Remark:
    """One mention, with the wordings that its sentence offers."""

    reading: "Reading"
    passage: Passage
    number: int

    @property
    def spot(self) -> Spot:
        return self.passage.spots[self.number]

    @cached_property
    def sightings(self) -> list[Sighting]:
        return self.reading.statements(self.passage).of(self.number)

    @cached_property
    def defines(self) -> bool:
        if self.spot.role == "inside" or not self.sightings:
            return False
        return set_score(self.sightings[0].features) >= DEFINING


class Reading:
    """`identifiers` are those of the formulae, and then those that only the prose mentions.

    `formulae`, `usual_roles` and `remarks` go by an identifier's key, and `kin` has the remarks by letter.
    """

    def __init__(self, document: Document, parses: Sequence[Parse | None]) -> None:
        self.document = document
        by_tex = {tex: roles_in(tex) for tex in dict.fromkeys(formula.tex for formula in document.formulae)}
        keyed = {
            tex: {identifier_key(name): keys for name, keys in roles.items()} for tex, roles in by_tex.items()
        }
        self._roles = {formula.fid: keyed[formula.tex] for formula in document.formulae}
        self.formulae: dict[str, list[Formula]] = {}
        self.usual_roles: dict[str, set[str]] = defaultdict(set)
        for formula in document.formulae:
            for key, roles in self._roles[formula.fid].items():
                self.formulae.setdefault(key, []).append(formula)
                self.usual_roles[key] |= roles
        sentences = {index: each for index, each in enumerate(document.sentences) if not each.excluded}
        names = dict.fromkeys(name for roles in by_tex.values() for name in roles)
        marked = (
            mention.identifier for sentence in sentences.values() for mention in find_mentions(sentence)
        )
        names |= {name: None for name in marked if identifier_key(name) not in self.formulae}
        self.identifiers = tuple(names)
        self.passages = {
            index: Passage(index, each, parses[index], names) for index, each in sentences.items()
        }
        self.remarks: dict[str, list[Remark]] = defaultdict(list)
        self.kin: dict[str, list[Remark]] = defaultdict(list)
        self._stems: dict[int, str] = {}
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._standing: dict[str, list[int]] = {}
        self._statements: dict[int, Statements] = {}
        for index, passage in self.passages.items():
            self._index(index, passage)
        marks = (mark for sentence in sentences.values() for mark in sentence.marks)
        self.linked = {stem(re.sub(r"\(.*|#.*", "", mark.page)) for mark in marks if mark.page}

    def _index(self, index: int, passage: Passage) -> None:
        for number, spot in enumerate(passage.spots):
            remark = Remark(self, passage, number)
            self.remarks[identifier_key(spot.mention.identifier)].append(remark)
            if spot.role != "inside":
                self.kin[letter_of(spot.mention.identifier)].append(remark)
        words = list(map(_singular, _WORD.findall(" ".join(passage.words))))
        self._stems[index] = f" {' '.join(words)} "
        for word in set(words):
            self._holders[word].append(index)

    def roles(self, identifier: str, formula: Formula | None) -> set[str]:
        return self._roles[formula.fid].get(identifier_key(identifier), set()) if formula else set()

    def is_subject(self, identifier: str, formula: Formula | None) -> bool:
        """Whether the formula is an equation that begins with the identifier."""
        if formula is None or "=" not in formula.tex:
            return False
        return next(iter(self._roles[formula.fid]), "") == identifier_key(identifier)

    def statements(self, passage: Passage) -> Statements:
        if passage.index not in self._statements:
            self._statements[passage.index] = Statements(passage, self.fuller_term)
        return self._statements[passage.index]

    def fuller_term(self, wording: str) -> tuple[str, str] | None:
        """A text shortens a term that it has introduced: "the matrix" for "the covariance matrix"."""
        return self._fuller_terms.get(stem(wording))

    @cached_property
    def _fuller_terms(self) -> dict[str, tuple[str, str]]:
        """By the stem of its end, the commonest linked or repeated term, with the page that it links to."""
        phrases = (naming.phrase for passage in self.passages.values() for naming in passage.namings)
        linked = dict.fromkeys((phrase.text, phrase.link) for phrase in phrases if phrase.width == "link")
        repeated = [(term, "") for term, count in self.terms.items() if count > 1]
        fuller: dict[str, tuple[str, str]] = {}
        for term in sorted([*linked, *repeated], key=lambda term: -self.terms[term[0].lower()]):
            if " " in (words := stem(term[0])) and " of " not in words:
                fuller.setdefault(words.partition(" ")[2], term)
                fuller.setdefault(words.rpartition(" ")[2], term)
        return fuller

    @cached_property
    def owners(self) -> dict[str, set[str]]:
        """By stem, the letters that are defined with those words."""
        owners = defaultdict(set)
        for letter, remarks in self.kin.items():
            for remark in remarks:
                if remark.defines:
                    owners[stem(remark.sightings[0].wording)].add(letter)
        return dict(owners)

    def standing(self, wording: str) -> list[int]:
        """The sentences that hold the words."""
        words = stem(wording)
        if words not in self._standing:
            rarest = min((self._holders.get(word, []) for word in words.split()), key=len, default=[])
            self._standing[words] = [index for index in rarest if f" {words} " in self._stems[index]]
        return self._standing[words]

    def distance(self, wording: str, sentence: int) -> int | None:
        """In sentences, to the nearest that holds the words."""
        holders = self.standing(wording)
        at = bisect_left(holders, sentence)
        return min((abs(index - sentence) for index in holders[max(at - 1, 0) : at + 1]), default=None)

    @cached_property
    def terms(self) -> Counter[str]:
        """How often each wording stands as a whole noun phrase or a link."""
        namings = (naming for passage in self.passages.values() for naming in passage.namings)
        return Counter(each.phrase.text.lower() for each in namings if each.kind in ("whole", "link"))

    @cached_property
    def terms_by_initial(self) -> dict[str, list[str]]:
        """The commonest first, by the first letter of their last word."""
        found = defaultdict(list)
        for term, count in self.terms.most_common():
            if count > 1 and stem(term):
                found[stem(term).rpartition(" ")[2][0]].append(term)
        return found

    @cached_property
    def fields(self) -> dict[str, float]:
        """How much of each field's vocabulary the document uses, where 1 is the most."""
        used = {
            field: sum(min(len(self.standing(wording)), 3) for wording in wordings) / (len(wordings) + 30)
            for field, wordings in VOCABULARIES.items()
        }
        return {field: share / (max(used.values()) or 1) for field, share in used.items()}
