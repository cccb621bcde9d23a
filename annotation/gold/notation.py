"""What a document's identifiers mean, for showing them while it is read."""

from collections import defaultdict
from collections.abc import Callable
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


class Notation:
    """`address` gives the Gold screen of a formula's identifier, or "" for those who may not open it."""

    def __init__(self, text: DocumentText, address: Callable[[Formula, str], str]) -> None:
        self.text = text
        self.address = address
        self.ledger = ledger_of(text.row.pk)
        self.offers = Offers(CandidateList.objects.filter(document=text.row))
        self.starts = {sentence.pk: sentence.start for sentence in text.sentences}
        self.uses: dict[str, list[tuple[Formula, str]]] = defaultdict(list)
        for formula in text.formulae:
            for identifier in self.ledger.identifiers(formula):
                self.uses[identifier_key(identifier)].append((formula, identifier))

    def _note(self, identifier: str, decision: Statement | None, formula: Formula | None) -> Json:
        if decision:
            meanings = [wording(each) or each["wikidata"] for each in decision.definientia]
        else:
            offers = self.offers.ranked(identifier, formula.fid if formula else None)
            meanings = [offer["definiens"] for offer in offers if offer["answer"]][:MOST_SUGGESTIONS]
        return {
            "identifier": identifier,
            "state": decision.state if decision else "suggested" if meanings else State.OPEN,
            "meanings": meanings,
            "url": self.address(formula, identifier) if formula else "",
        }

    def _of_formula(self, formula: Formula) -> list[Json]:
        notes = (
            self._note(identifier, self.ledger.effective(formula.pk, identifier), formula)
            for identifier in self.ledger.identifiers(formula)
        )
        return [note for note in notes if note["state"] != State.STRUCK]

    def _of_mention(self, identifier: str, offset: int) -> list[Json]:
        """Prose means what the nearest formula with a decision means."""
        uses = self.uses.get(identifier_key(identifier), [])
        decided = [use for use in uses if self.ledger.effective(use[0].pk, use[1])]
        if not uses:
            note = self._note(identifier, self.ledger.decision(None, identifier), None)
        else:
            formula, spelt = min(
                decided or uses, key=lambda use: abs(self.starts[use[0].sentence_id] - offset)
            )
            note = self._note(spelt, self.ledger.effective(formula.pk, spelt), formula)
        return [] if note["state"] == State.STRUCK or not (uses or note["meanings"]) else [note]

    def json(self) -> Json:
        """By sentence: the notes on its formulae, in order, and on its mentions, with their offsets."""
        formulae = {(formula.sentence_id, formula.token): formula for formula in self.text.formulae}
        known = {identifier for uses in self.uses.values() for _, identifier in uses}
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
