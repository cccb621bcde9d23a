"""Training on another corpus's labels while there are few of one's own."""

import hashlib
from collections.abc import Sequence

from extraction.scoring.folds import text_key
from extraction.terms.examples import Example

# Borrowed sentences fill the training set up to this size, so that a retrain takes no longer for them.
FILLED_TO = 2000
# crfsuite has no weights, so own sentences count more by being repeated.
OWN_WEIGHT = 2


def lending_order(text: str) -> bytes:
    """A stable shuffle, so that each retrain borrows a part of what the last one did."""
    return hashlib.sha256(f"lend {text}".encode()).digest()


def room_beside(own: int) -> int:
    return max(0, FILLED_TO - OWN_WEIGHT * own)


def with_borrowed(own: Sequence[Example], borrowed: Sequence[Example]) -> list[Example]:
    """Each own example takes the place of borrowed ones, until there is no room for any."""
    room = room_beside(len(own))
    if not borrowed or not room:
        return list(own)
    return [*own] * OWN_WEIGHT + [*borrowed[:room]]


def apart_from(own: Sequence[Example], borrowed: Sequence[Example]) -> list[Example]:
    """A sentence that stands in both would be trained on where it is meant to be held out."""
    known = {text_key(example.sentence.text) for example in own}
    return [example for example in borrowed if text_key(example.sentence.text) not in known]
