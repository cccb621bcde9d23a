"""The contract that every term model keeps."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

from annotation.text.labels import Labels
from annotation.text.tokenising import sentence_from_words
from extraction.terms import TERM_MODELS, Example, load_labeller, make_labeller
from tests.support.checkpoints import pretrained
from tests.support.marked import marked
from tests.support.needs import shared_path
from tests.support.parsers import stanza_parser

SETUPS = [(name, "spacy") for name in TERM_MODELS] + [
    (name, parser) for name in ("rules", "crf") for parser in ("stanza", "none")
]


def reparsed(examples, parser):
    if parser == "spacy":
        return examples
    sentences = [example.sentence for example in examples]
    parses = [None] * len(examples)
    if parser == "stanza":
        parses = stanza_parser(shared_path("stanza-small")).parse(sentences)
    return [replace(example, parse=parse) for example, parse in zip(examples, parses, strict=True)]


@pytest.fixture(scope="module", params=SETUPS, ids="-".join)
def run(request, demo, unlabelled):
    name, parser = request.param
    fractions = []
    checkpoint = pretrained("sentence-transformers/all-MiniLM-L6-v2") if name == "encoder" else ""
    labeller = make_labeller(name, checkpoint=checkpoint).fit(reparsed(demo, parser), fractions.append)
    examples = reparsed(unlabelled, parser)
    return SimpleNamespace(
        name=name, labeller=labeller, fractions=fractions, examples=examples, found=labeller.predict(examples)
    )


def test_it_finds_a_plain_definition_and_passes_over_plain_prose(run):
    shown = [marked(e.sentence, p.labels) for e, p in zip(run.examples, run.found, strict=True)]
    assert shown[0] == "An [oscillation] is {a motion that repeats itself about a position of rest}."
    assert "No group has two identities." in shown


def test_spans_lie_on_token_edges_apart_and_linked(run):
    for example, prediction in zip(run.examples, run.found, strict=True):
        spans, links = prediction.labels.spans, prediction.labels.links
        starts, ends = zip(*example.sentence.tokens, strict=True)
        assert all(span.start in starts and span.end in ends for span in spans)
        edges = [edge for span in spans for edge in (span.start, span.end)]
        assert edges == sorted(edges)
        assert {link.term for link in links} == {n for n, span in enumerate(spans) if span.label == "term"}
        assert {link.definition for link in links} == {n for n, s in enumerate(spans) if s.label != "term"}
        assert 0 <= prediction.confidence <= 1


def test_a_prediction_depends_on_its_own_sentence_alone(run):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda example: run.labeller.predict([example])[0], run.examples))
    # In bfloat16 the rounding depends on the shape of the batch, and may tip a close call.
    slack = 0.05 if run.name == "encoder" else 0
    pairs = list(zip(alone, run.found, strict=True))
    alike = [a.labels == b.labels and abs(a.confidence - b.confidence) <= slack for a, b in pairs]
    assert alike.count(False) <= slack * len(pairs)


def test_it_does_not_read_the_answers(run, demo):
    blank = [replace(example, labels=Labels()) for example in demo]
    assert run.labeller.predict(demo) == run.labeller.predict(blank)


def test_a_saved_model_predicts_the_same(run, tmp_path):
    run.labeller.save(tmp_path / "new" / "model")
    loaded = load_labeller(run.name, tmp_path / "new" / "model")
    assert loaded.predict(run.examples) == run.found
    assert loaded.settings == json.loads(json.dumps(run.labeller.settings))


def test_progress_rises_to_one(run):
    assert run.fractions == sorted(run.fractions)
    assert run.fractions[-1] == 1


def test_odd_sentences_get_an_answer(run):
    odd = [[], ["."], ["is"], ["called"], ["😀", "$x y$", "a:b=c\\"], ["("] * 300]
    assert run.labeller.predict([]) == []
    found = run.labeller.predict([Example(sentence_from_words(words), None) for words in odd])
    assert len(found) == len(odd)
    assert found[0].labels == found[1].labels == Labels()


def test_unknown_names_list_the_known_ones():
    with pytest.raises(ValueError, match="rules, crf"):
        make_labeller("oracle")
    with pytest.raises(ValueError, match="FC1, FC2"):
        make_labeller("crf", without=["FC99"])
