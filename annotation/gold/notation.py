"""What a document's identifiers mean, for showing them while it is read."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.corpora.models import Formula
from annotation.corpora.selectors import DocumentText
from annotation.gold.definientia import wording
from annotation.gold.ledger import ledger_of
from annotation.gold.models import CandidateList, State, Statement
from annotation.gold.offers import Offers
from annotation.text.documents import is_formula
from annotation.text.mentions import find_mentions
from annotation.text.tex import identifier_key

Json = dict[str, Any]
MOST_SUGGESTIONS = 3


@dataclass(frozen=True)
class _Use:
    """An identifier in a formula, whose sentence starts at `offset`."""

    offset: int
    formula: Formula
    identifier: str
    decision: Statement | None


def _nearest(uses: Sequence[_Use], offset: int) -> _Use | None:
    index = bisect_left(uses, offset, key=lambda use: use.offset)
    return min(uses[max(index - 1, 0) : index + 1], key=lambda use: abs(use.offset - offset), default=None)


def _wordings(decision: Statement) -> list[str]:
    return [wording(each) or each["wikidata"] for each in decision.definientia]


class Notation:
    """`address` gives the Gold screen of a formula's identifier, or "" for those who may not open it."""

    def __init__(self, text: DocumentText, address: Callable[[Formula, str], str]) -> None:
        self.text = text
        self.address = address
        self.ledger = ledger_of(text.row.pk)
        self.offers = Offers(CandidateList.objects.filter(document=text.row))
        self.by_formula: dict[int, list[_Use]] = defaultdict(list)
        # By the identifier's key, in reading order.
        self.uses: dict[str, list[_Use]] = defaultdict(list)
        self.defined: dict[str, list[_Use]] = defaultdict(list)
        starts = {sentence.pk: sentence.start for sentence in text.sentences}
        for formula in sorted(text.formulae, key=lambda formula: starts[formula.sentence_id]):
            for identifier in self.ledger.identifiers(formula):
                decision = self.ledger.effective(formula.pk, identifier)
                use = _Use(starts[formula.sentence_id], formula, identifier, decision)
                if decision is None or decision.state != State.STRUCK:
                    self.by_formula[formula.pk].append(use)
                    self.uses[identifier_key(identifier)].append(use)
                if decision and decision.state == State.DEFINED:
                    self.defined[identifier_key(identifier)].append(use)

    def _note(self, identifier: str, decision: Statement | None, use: _Use | None) -> Json:
        """Without a decision it suggests the nearest formula's meaning, or else the model's answers."""
        elsewhere = use and _nearest(self.defined[identifier_key(identifier)], use.offset)
        if known := decision or (elsewhere.decision if elsewhere else None):
            meanings, sources = _wordings(known), []
        else:
            offers = self.offers.ranked(identifier, use.formula.fid if use else None)
            answers = [offer for offer in offers if offer["answer"]][:MOST_SUGGESTIONS]
            meanings = [offer["definiens"] for offer in answers]
            sources = [source for offer in answers if (source := offer.get("inferred_from"))]
        return {
            "identifier": identifier,
            "state": decision.state if decision else "suggested" if meanings else State.OPEN,
            "meanings": meanings,
            "inferredFrom": "; ".join(dict.fromkeys(sources)),
            "url": self.address(use.formula, identifier) if use else "",
        }

    def _of_formula(self, formula: Formula) -> list[Json]:
        return [self._note(use.identifier, use.decision, use) for use in self.by_formula[formula.pk]]

    def _of_mention(self, identifier: str, offset: int) -> list[Json]:
        """Prose means what the nearest formula with a meaning for the identifier means."""
        key = identifier_key(identifier)
        if use := _nearest(self.defined[key] or self.uses[key], offset):
            return [self._note(use.identifier, use.decision, use)]
        note = self._note(identifier, self.ledger.decision(None, identifier), None)
        return [note] if note["meanings"] else []

    def json(self) -> Json:
        """By sentence: the notes on its formulae, in order, and on its mentions, with their offsets."""
        formulae = {(formula.sentence_id, formula.token): formula for formula in self.text.formulae}
        known = {use.identifier for uses in self.uses.values() for use in uses}
        sentences = {}
        for row in self.text.sentences:
            sentence = row.pure()
            tokens = [token for token, word in enumerate(sentence.words) if is_formula(word)]
            in_prose = (mention for mention in find_mentions(sentence, known) if mention.token not in tokens)
            sentences[row.pk] = {
                "formulae": [
                    self._of_formula(formulae[row.pk, token]) if (row.pk, token) in formulae else []
                    for token in tokens
                ],
                "mentions": [
                    {"start": mention.start, "end": mention.end, "notes": notes}
                    for mention in in_prose
                    if (notes := self._of_mention(mention.identifier, row.start))
                ],
            }
        return {"sentences": sentences}
