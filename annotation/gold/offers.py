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
        """Each wording once, the model's answers first. A formula's own offers overrule the document's."""
        offers = self._spelt.get(identifier) or self._offers.get(identifier_key(identifier), [])
        own = [offer for offer in offers if fid is not None and offer["fid"] == fid]
        general = [offer for offer in offers if offer["fid"] is None]
        best: dict[str, Offer] = {}
        for listed in (own, general):
            for offer in sorted(listed, key=lambda offer: (not offer["answer"], -offer["score"])):
                is_overruled = bool(own) and listed is general
                best.setdefault(
                    offer["definiens"].casefold(), offer | {"answer": False} if is_overruled else offer
                )
        return list(best.values())
