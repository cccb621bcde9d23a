from annotation.gold.models import CandidateList
from annotation.text.meanings import Candidate


def document_candidates(text):
    """What is stored for a document, read back in the order in which it was given."""
    rows = CandidateList.objects.filter(document=text.row)
    offers = [(row.identifier, offer) for row in rows for offer in row.offers]
    return tuple(
        Candidate(
            identifier,
            **{key: offer[key] for key in ("definiens", "score", "answer", "fid", "link", "wikidata")},
            **{key: offer[key] and text.place(*offer[key]) for key in ("place", "mention")},
            inferred_from=offer["inferred_from"],
        )
        for identifier, offer in sorted(offers, key=lambda pair: pair[1]["position"])
    )
