"""What is offered to someone who asks what an identifier means in one formula."""

from collections import defaultdict
from collections.abc import Iterable

from annotation.gold.definientia import Offer
from annotation.gold.models import CandidateList
from annotation.text.tex import identifier_key


class Offers:
    """A document's candidates. A model may spell an identifier otherwise than the gold does."""

    def __init__(self, lists: Iterable[CandidateList]) -> None:
        self._offers: dict[str, list[Offer]] = defaultdict(list)
        self._spelt: dict[str, list[Offer]] = {}
        self.model = ""
        for each in lists:
            self._spelt[each.identifier] = each.offers
            self._offers[identifier_key(each.identifier)] += each.offers
            self.model = f"{each.model} v{each.version}" if each.version else each.model

    def ranked(self, identifier: str, fid: int | None) -> list[Offer]:
        """Each wording once, the model's answers first."""
        offers = self._spelt.get(identifier) or self._offers.get(identifier_key(identifier), [])
        fitting = [offer for offer in offers if offer["fid"] in (fid, None)]
        best: dict[str, Offer] = {}
        for offer in sorted(fitting, key=lambda offer: (not offer["answer"], -offer["score"])):
            best.setdefault(offer["definiens"].casefold(), offer)
        return list(best.values())
