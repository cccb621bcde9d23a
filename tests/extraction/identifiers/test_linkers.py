"""The contract of every identifier model."""

import functools
import json
from dataclasses import replace

import pytest

from annotation.text.meanings import Candidate, Definiens, GoldFormula, Meaning, RunRow
from extraction.identifiers import (
    IDENTIFIER_MODELS,
    TRAINED_MODELS,
    Article,
    NotEnoughGold,
    answer_rows,
    cross_validate,
    load_linker,
    make_linker,
)
from extraction.scoring.policy import score_run
from tests.support.identifier_articles import article, made_up_articles
from tests.support.needs import shared_path
from tests.support.parsers import spacy_parser, stanza_parser

TEXTS = (
    "In a gas such as this, $T$ is the temperature.",
    "The wavelength λ grows in the tube.",
    "So $1 = T z$.",
)


@functools.cache
def corpus(count=15, shuffled=False):
    return made_up_articles(count, spacy_parser(), shuffled=shuffled)


@functools.cache
def fitted(name, tuned=True):
    return make_linker(name, tuned=tuned).fit(corpus())


def f1(name, articles):
    rows = cross_validate(name, articles, folds=3)
    return score_run([formula for each in articles for formula in each.gold], rows).f1


def with_meanings(articles, change):
    return [
        replace(each, gold=(replace(each.gold[0], meanings=tuple(map(change, each.gold[0].meanings))),))
        for each in articles
    ]


@pytest.mark.parametrize("tuned", [True, False])
@pytest.mark.parametrize("name", IDENTIFIER_MODELS)
def test_a_linker_locates_its_answers_and_survives_saving(name, tuned, tmp_path):
    linker, unseen = fitted(name, tuned), article(*TEXTS, parser=spacy_parser())
    candidates = linker.predict(unseen)
    for identifier, written, meaning in (("T", "$T$", "temperature"), (r"\lambda", "λ", "wavelength")):
        own = [
            candidate
            for candidate in candidates
            if (candidate.identifier, candidate.fid) == (identifier, None)
        ]
        scores = [candidate.score for candidate in own]
        best, text = own[0], TEXTS[own[0].place.sentence]
        assert (best.definiens, best.answer, best.fid) == (meaning, True, None)
        assert text[best.place.start : best.place.end] == meaning
        assert text[best.mention.start : best.mention.end] == written
        assert 1 >= scores[0] > scores[-1] >= 0
        assert scores == sorted(scores, reverse=True)
    asked = linker.predict(unseen, ["T", "z"])
    assert {candidate.identifier for candidate in asked if candidate.answer} == {"T"}
    linker.save(tmp_path)
    loaded = load_linker(name, tmp_path)
    assert loaded.predict(unseen) == candidates
    assert loaded.settings == json.loads(json.dumps(linker.settings))
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".npz"}


@pytest.mark.parametrize("name", IDENTIFIER_MODELS)
def test_a_linker_works_without_parses(name):
    [best, *_] = make_linker(name).fit(made_up_articles(6)).predict(article(*TEXTS), ["T"])
    assert best.definiens == "temperature"


@pytest.mark.parametrize("name", IDENTIFIER_MODELS)
def test_at_most_nine_different_wordings_are_offered(name):
    texts = [f"The {word}{letter} $x$ grows." for word in ("rate", "Rate") for letter in "abcdefghijkl"]
    candidates = fitted(name).predict(article(*texts))
    wordings = [candidate.definiens.lower() for candidate in candidates if candidate.fid is None]
    assert len(wordings) == len(set(wordings)) == 9


def test_the_svm_learns_a_wording_that_no_pattern_has():
    assert f1("svm", corpus()) > 0.9 > f1("pm", corpus())


def test_the_svm_learns_from_stanzas_trees():
    assert f1("svm", made_up_articles(9, stanza_parser(shared_path("stanza-small")))) > 0.8


def test_gold_in_one_document_is_enough_to_tune_on():
    as_one = [replace(each, document=replace(each.document, title="One")) for each in corpus()]
    linker = make_linker("svm").fit(as_one)
    assert linker.settings["threshold"] != 0
    assert linker.predict(article(*TEXTS, parser=spacy_parser()), ["T"])[0].answer


def test_shuffled_labels_fall_to_chance():
    assert f1("svm", corpus(30, shuffled=True)) < 0.4


def test_training_is_repeatable_and_reports_progress():
    shares = []
    assert make_linker("svm").fit(corpus(), shares.append).settings == fitted("svm").settings
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_the_papers_settings_are_not_tuned():
    settings = fitted("svm", False).settings
    assert (settings["cost"], settings["gamma"], settings["threshold"]) == (1, 0.0186, 0)


@pytest.mark.parametrize(("ending", "expected"), [("", "rate"), ("s", "rates")])
def test_the_svm_writes_plurals_as_its_gold_does(ending, expected):
    def plural(noun):
        gold = GoldFormula(noun, noun, 0, "x", (Meaning("x", definientia=(Definiens(noun + ending),)),))
        return article(f"The {noun}s $x$ vary in the tube.", title=noun, gold=[gold])

    linker = make_linker("svm").fit([plural(noun) for noun in ("angle", "speed", "load", "cost", "size")])
    assert linker.predict(plural("rate"))[0].definiens == expected


@pytest.mark.parametrize(
    "change",
    [
        lambda meaning: replace(meaning, state="open"),
        lambda meaning: replace(meaning, state="struck"),
        lambda meaning: replace(meaning, definientia=(replace(meaning.definientia[0], evidence="inferred"),)),
    ],
)
def test_only_decided_and_stated_meanings_teach(change):
    with pytest.raises(NotEnoughGold, match="the gold has 0"):
        make_linker("svm").fit(with_meanings(corpus(), change))


@pytest.mark.parametrize("name", TRAINED_MODELS)
def test_too_little_gold_is_refused(name):
    with pytest.raises(NotEnoughGold, match=r"at least 5 .* has 3"):
        make_linker(name).fit(corpus()[:1])
    with pytest.raises(NotEnoughGold, match="2 documents"):
        cross_validate(name, corpus()[:1])


def test_a_model_of_other_features_is_not_loaded(tmp_path):
    fitted("svm").save(tmp_path)
    settings = tmp_path / "linker.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"feature_version": 0}))
    with pytest.raises(ValueError, match="retrain"):
        load_linker("svm", tmp_path)


def test_mistakes_in_calling_are_named():
    with pytest.raises(ValueError, match="choose from pm, st"):
        make_linker("tree")
    with pytest.raises(ValueError, match="3 sentences, but 0 parses"):
        Article(article(*TEXTS).document, ())


def test_rows_are_for_detected_identifiers_of_complete_formulae():
    gold = [GoldFormula("1", "A", 0, "x + y", (Meaning("z"),)), GoldFormula("2", "A", 1, "x", (), False)]
    candidates = [
        Candidate("x", "width", 0.9),
        Candidate("x", "Width", 0.8),
        Candidate("x", "size", 0.1, answer=False),
        Candidate("y", "height", 0.9),
        Candidate("y", "depth", 0.6, fid=0),
        Candidate("z", "length", 0.9),
    ]
    assert answer_rows(article("Text.", gold=gold), candidates) == [
        RunRow("1", "A", "x", "width"),
        RunRow("1", "A", "y", "depth"),
    ]
