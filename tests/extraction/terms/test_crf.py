import json
import random
from dataclasses import replace

import pytest

from annotation.text.labels import Labels, Link
from annotation.text.rows import labels_over
from extraction.scoring.calibration import Calibration
from extraction.scoring.tokens import TermScores, compare
from extraction.terms import (
    Example,
    NotEnoughLabels,
    UnusableModel,
    cross_validate,
    load_labeller,
    make_labeller,
)
from extraction.terms.decoding import Decoder, tune_decoder
from extraction.terms.evidence import Frequencies
from extraction.terms.features import FEATURE_CLASSES, sentence_features
from extraction.terms.splits import splits
from extraction.terms.validation import predict_folds
from tests.support.marked import labelled, marked
from tests.support.parsers import spacy_parser


def scores(name, examples, predictions=None):
    predictions = predictions or cross_validate(name, examples, folds=3)
    return TermScores.pool(
        compare(example.sentence, example.labels, prediction.labels)
        for example, prediction in zip(examples, predictions, strict=True)
    )


@pytest.fixture(scope="module")
def fitted(demo):
    return make_labeller("crf").fit(demo)


@pytest.fixture(scope="module")
def out_of_fold(demo):
    return cross_validate("crf", demo, folds=3)


def test_on_the_demo_it_beats_the_rules_out_of_fold(demo, out_of_fold):
    assert scores("crf", demo, out_of_fold).macro_f1 > scores("rules", demo).macro_f1 + 0.05


def test_its_confidence_is_calibrated_out_of_fold(demo, out_of_fold):
    defines = [example.labels.has_pair for example in demo]
    measured = Calibration.of([found.chance_of_definition for found in out_of_fold], defines)
    guessed = Calibration.of([sum(defines) / len(defines)] * len(defines), defines)
    assert measured.brier < guessed.brier / 2
    assert measured.expected_error < 0.1


def test_the_first_folds_alone_get_the_same_predictions(demo, out_of_fold):
    first = predict_folds("crf", demo, folds=3, seed=0, only_folds=1)
    assert first == {index: out_of_fold[index] for index in splits(demo, 3, seed=0)[0][1]}


def test_the_oracle_is_told_the_terms_and_not_the_definitions(demo, out_of_fold, tmp_path):
    told = scores("crf-oracle", demo)
    assert told.term.precision == 1
    assert told.definition.f1 > scores("crf", demo, out_of_fold).definition.f1
    oracle = make_labeller("crf-oracle").fit(demo[:40])
    terms_only = [
        replace(each, labels=Labels(tuple(span for span in each.labels.spans if span.label == "term")))
        for each in demo[40:]
    ]
    assert oracle.predict(terms_only) == oracle.predict(demo[40:])
    oracle.save(tmp_path)
    with pytest.raises(ValueError, match="no term model"):
        load_labeller("crf-oracle", tmp_path)


def test_its_marginals_are_what_it_decodes(fitted, unlabelled):
    decoder, marginals = Decoder(**fitted.settings["decoder"]), fitted.marginals(unlabelled)
    sentences = [example.sentence for example in unlabelled]
    assert list(map(decoder.decode, sentences, marginals)) == fitted.predict(unlabelled)
    for sentence, found in zip(sentences, marginals, strict=True):
        assert len(found["T"]) == len(found["D"]) == len(sentence.tokens)
        assert all(0 <= marginal <= 1 for marginal in found["T"] + found["D"])


def test_the_fewest_labels_are_enough_whatever_the_folds(demo):
    kinds = [[each for each in demo if each.labels.has_pair == kind][:5] for kind in (True, False)]
    apart = [replace(each, document=str(each.labels.has_pair)) for kind in kinds for each in kind]
    found = make_labeller("crf").fit(apart).predict(apart)
    assert [each.labels.has_pair for each in found[:5]].count(True) >= 3


def test_it_learns_a_wording_that_the_rules_lack(fitted, unlabelled):
    [example] = [example for example in unlabelled if example.sentence.text.startswith("Resonance occurs")]
    assert make_labeller("rules").predict([example])[0].labels == Labels()
    assert marked(example.sentence, fitted.predict([example])[0].labels).startswith(
        "[Resonance] occurs when {"
    )


def test_shuffled_labels_fall_to_chance(demo):
    generator = random.Random(0)
    shuffled = []
    for example, donor in zip(demo, generator.sample(demo, len(demo)), strict=True):
        places = generator.sample(range(len(example.sentence.tokens) - 1), 2)
        terms, definitions = ([(place, place + 1)] * donor.labels.has_pair for place in places)
        shuffled.append(replace(example, labels=labels_over(example.sentence, terms, definitions, [])))
    # One token in twenty has each tag, so guessing scores about 0.1.
    assert scores("crf", shuffled).macro_f1 < 0.2


def test_fitting_twice_gives_the_same_model(fitted, demo, unlabelled):
    assert make_labeller("crf").fit(demo).predict(unlabelled) == fitted.predict(unlabelled)


def test_it_learns_from_a_few_dozen_sentences_of_one_document(demo):
    assert scores("crf", demo[:30]).macro_f1 > 0.5


@pytest.mark.parametrize("keep", [lambda e: False, lambda e: e.labels.has_pair, lambda e: not e.labels.spans])
def test_too_few_labels_are_refused(demo, keep):
    with pytest.raises(NotEnoughLabels, match="at least 5"):
        make_labeller("crf").fit(list(filter(keep, demo)))


@pytest.mark.parametrize("size", [0, 1, 8])
def test_too_few_labels_cannot_be_cross_validated(demo, size):
    with pytest.raises(NotEnoughLabels):
        cross_validate("crf", demo[:size])


def test_an_unfitted_model_says_so(unlabelled):
    with pytest.raises(RuntimeError, match="not been fitted"):
        make_labeller("crf").predict(unlabelled)


def test_a_damaged_or_outdated_model_is_refused(fitted, tmp_path):
    fitted.save(tmp_path)
    with pytest.raises(UnusableModel, match="it is crf"):
        load_labeller("crf-reverse", tmp_path)
    (tmp_path / "stage-d.crfsuite").write_bytes((tmp_path / "stage-d.crfsuite").read_bytes()[:100])
    with pytest.raises(UnusableModel, match="checksum"):
        load_labeller("crf", tmp_path)
    manifest = json.loads((tmp_path / "model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(manifest | {"feature_version": 0}))
    with pytest.raises(UnusableModel, match="version 0"):
        load_labeller("crf", tmp_path)
    with pytest.raises(UnusableModel, match="Train it again"):
        load_labeller("crf", tmp_path / "missing")


@pytest.mark.parametrize(
    ("kind", "word", "feature"),
    [
        ("FC1", "generates", "stem=generat"),
        ("FC2", "HMM", "capitals"),
        ("FC3", "Markov", "keyphrase of the sentence, top"),
        ("FC4", "Markov", "idf=7"),
        ("FC6", "Markov", "long form"),
        ("FC7", "process", "is a: definition"),
        ("FC8", "model", "chunk+0=I-NP"),
        ("FC9", "words", "NP ( NP )"),
        ("FC10", "words", "governor=generates"),
        ("FC11", "process", "depth=1"),
        ("FC12", "words", "path=attr relcl dobj"),
        ("rules", "Markov", "rules: term"),
        ("phrases", "hidden", "NP is nsubj of be"),
        ("landmarks", "words", "last verb=generate"),
    ],
)
def test_each_feature_class_can_be_switched(demo, kind, word, feature):
    sentence, _ = labelled("A hidden Markov model (HMM) is a process that generates words.")
    example = Example(sentence, spacy_parser().parse([sentence])[0])
    frequencies = Frequencies.of([example.sentence for example in demo])
    others = make_labeller("crf", without=[kind]).settings["feature_classes"]
    index = sentence.words.index(word)
    assert feature in sentence_features(example, FEATURE_CLASSES, frequencies)[index]
    assert feature not in sentence_features(example, others, frequencies)[index]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("[a] is then {b} , [c] is then {d}", [(0, 1), (2, 3)]),
        ("{a} is called [b] , {c} is called [d]", [(1, 0), (3, 2)]),
        ("[a] or [b] is {c}", [(0, 2), (1, 2)]),
    ],
)
def test_several_pairs_are_linked(text, links):
    sentence, labels = labelled(text)
    marginals = {tag: [0.4 * (tag == own) for own in labels.tags(sentence.tokens)] for tag in "TD"}
    decoder = Decoder(threshold=0.3, term_share=0.5, definition_share=0.5, slope=1, intercept=0)
    shown = decoder.decode(sentence, marginals)
    assert shown.labels == Labels(labels.spans, tuple(Link(*link) for link in links))
    withheld = replace(decoder, threshold=0.5).decode(sentence, marginals)
    assert withheld.labels == Labels()
    assert (shown.confidence, withheld.confidence) == pytest.approx((0.4, 0.6))


def test_no_split_trains_on_a_tested_document_or_text(demo):
    boilerplate, _ = labelled("All rights reserved.")
    examples = demo + [Example(boilerplate, None, document=name) for name in {e.document for e in demo}]
    parts = splits(examples, 5, seed=0)
    assert sorted(index for _, test in parts for index in test) == list(range(len(examples)))
    assert len(parts) == 5
    for train, test in parts:
        assert {examples[n].document for n in train}.isdisjoint(examples[n].document for n in test)
        assert {examples[n].sentence for n in train}.isdisjoint(examples[n].sentence for n in test)


def test_sentences_that_a_model_picked_do_not_tune_the_threshold(demo):
    """Here every weak guess is right, as it may be among sentences picked for being close calls."""
    rows = [example.labels.tags(example.sentence.tokens) for example in demo]
    weak = [{tag: [0.1 * (own == tag) for own in row] for tag in "TD"} for row in rows]
    picked = [replace(example, picked=True) for example in demo]
    assert [tune_decoder(each, weak).threshold for each in (demo, picked)] == [0.04, 0.25]
