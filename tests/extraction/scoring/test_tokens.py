import pytest

from annotation.text.labels import Labels, Span
from extraction.scoring.tokens import Counts, Outcome, TermScores, compare
from tests.support.marked import labelled

SENTENCE, GOLD = labelled("A [ring] is {a set with operations} .")


def test_tokens_sentences_and_spans_are_counted():
    _, predicted = labelled("[A ring] is {a set} with operations .")
    assert compare(SENTENCE, GOLD, predicted) == Outcome(
        term=Counts(1, 1, 0), definition=Counts(2, 0, 2), sentence=Counts(1, 0, 0), span=Counts(0, 2, 2)
    )


def test_half_a_pair_is_no_prediction():
    _, predicted = labelled("A [ring] is a set with operations .")
    assert compare(SENTENCE, GOLD, predicted) == compare(SENTENCE, GOLD, Labels())


def test_half_a_gold_pair_scores_its_tokens_in_a_negative_sentence():
    _, gold = labelled("A [ring] is a set with operations .")
    outcome = compare(SENTENCE, gold, GOLD)
    assert (outcome.term, outcome.sentence) == (Counts(1, 0, 0), Counts(0, 1, 0))


def test_a_space_at_the_edge_does_not_spoil_an_exact_span():
    padded = Labels(tuple(Span(span.start, span.end + 1, span.label) for span in GOLD.spans))
    assert compare(SENTENCE, GOLD, padded).span == Counts(2, 0, 0)


def test_scores_pool_counts_before_dividing():
    scores = TermScores.pool(
        [Outcome(Counts(1, 0, 0), Counts(2, 6, 0)), Outcome(Counts(0, 0, 1), Counts(0, 0, 0)), Outcome()]
    )
    data = scores.to_json()
    assert data["term"] == pytest.approx({"precision": 1, "recall": 0.5, "f1": 2 / 3})
    assert data["sentence"] == {"precision": 0, "recall": 0, "f1": 0}
    assert data["macro_f1"] == pytest.approx((2 / 3 + 0.4) / 2)
    assert data["micro_f1"] == pytest.approx(6 / 13)
