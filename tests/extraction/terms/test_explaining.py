from dataclasses import replace

import pytest

from annotation.text.labels import Labels
from extraction.terms import Example, Prediction, make_labeller
from extraction.terms.decoding import logistic
from extraction.terms.examples import THRESHOLDS
from extraction.terms.explaining import reasons_for
from extraction.terms.feature_words import PATTERN_WORDS, feature_words
from extraction.terms.gate import Summary
from extraction.terms.patterns import PATTERNS
from tests.support.marked import labelled


@pytest.fixture(scope="module")
def crf(demo):
    return make_labeller("crf", including=["FC5"]).fit(demo[::2])


def test_a_threshold_moves_both_ways_and_keeps_the_chance(crf, demo):
    own = crf.predict(demo[1::2])
    counts = [sum(found.at(percent).labels.has_pair for found in own) for percent in THRESHOLDS]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > sum(found.labels.has_pair for found in own) > counts[-1]
    for found in own:
        assert found.at(None) is found
        assert found.at(95).at(5).labels == found.at(5).labels
        assert found.at(95).chance_of_definition == pytest.approx(found.chance_of_definition)
        assert not found.labels.has_pair or found.at(0).labels == found.labels


def test_a_chance_that_equals_the_threshold_reaches_it():
    _, pairs = labelled("A [ring] is {a set}.")
    assert Prediction(Labels(), 0.5, pairs).at(50) == Prediction(pairs, 0.5)
    assert Prediction(pairs, 0.5).at(55) == Prediction(Labels(), 0.5)
    assert Prediction(Labels(), 0.25).at(5) == Prediction(Labels(), 0.25)


def test_every_feature_has_plain_words(crf, demo):
    examples = [*demo, *(replace(example, parse=None) for example in demo[:20])]
    names = {name for example in examples for row in crf.workings(example).rows for name in row}
    assert len(names) > 3000
    assert {name for name in names if feature_words(name, "term") == name} == set()
    assert set(PATTERN_WORDS) == {pattern.name for pattern in PATTERNS}


def test_the_weights_shown_add_up_to_what_the_gate_decided(crf, demo):
    example, found = max(
        zip(demo, crf.predict(demo), strict=True), key=lambda pair: pair[1].chance_of_definition
    )
    gate, term, definition = reasons_for(crf, example, found.labels)

    def balance(reasons):
        return sum((pro or 0) - (contra or 0) for _, _, pro, contra in reasons.rows)

    workings = crf.workings(example)
    assert logistic(balance(gate)) == pytest.approx(
        workings.gate.probability(Summary.of(workings.rows, workings.marginals))
    )
    assert min(balance(term), balance(definition)) > 0
    assert [reasons.key for reasons in reasons_for(crf, example, Labels())] == ["sentence"]


def test_the_rules_name_the_wordings_that_they_took_and_turned_down():
    def rows(text):
        return reasons_for(make_labeller("rules"), Example(labelled(text)[0], None), Labels())[0].rows

    assert rows("A ring is defined as a set with two operations.") == [
        (
            "TERM is defined as …",
            "explicit",
            "is defined as",
            "ring",
            "a set with two operations",
            "suggested",
        )
    ]
    assert [(row[0], row[-1]) for row in rows("Copper is a good choice.")] == [("TERM is a …", "turned down")]
    assert rows("We thank the referees.") == []
