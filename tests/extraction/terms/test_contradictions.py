import pytest

from annotation.text.labels import FarLink, Labels, Span
from extraction.terms import Prediction
from extraction.terms.contradictions import contradicts

NOTHING = Labels()
PAIR = Labels((Span(0, 4, "term"), Span(8, 20, "definition")))
SHORTER = Labels((Span(2, 4, "term"), Span(8, 12, "definition")))
SWAPPED = Labels((Span(0, 4, "definition"), Span(8, 20, "term")))
HALF = Labels(PAIR.spans[:1])
LINKED_HALF = Labels(PAIR.spans[:1], far_links=(FarLink(0, "next", 0, 9),))


@pytest.mark.parametrize(
    ("predicted", "curated", "expected"),
    [
        (PAIR, NOTHING, True),
        (NOTHING, PAIR, True),
        (PAIR, SWAPPED, True),
        (PAIR, HALF, True),
        (NOTHING, NOTHING, False),
        (PAIR, SHORTER, False),
        (PAIR, LINKED_HALF, False),
        (NOTHING, LINKED_HALF, False),
    ],
)
def test_only_another_answer_altogether_contradicts_and_only_with_confidence(predicted, curated, expected):
    assert contradicts(Prediction(predicted, 0.95), curated) is expected
    assert not contradicts(Prediction(predicted, 0.6), curated)
