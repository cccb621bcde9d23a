import json
from dataclasses import replace
from unittest import mock

import pytest

from annotation.text.documents import Sentence
from annotation.text.labels import Labels
from annotation.text.tokenising import sentence_from_words, tokenise
from extraction.terms import (
    CheckpointUnavailable,
    Example,
    NotEnoughLabels,
    UnusableModel,
    load_labeller,
    make_labeller,
)
from extraction.terms.encoder import _set_apart
from extraction.terms.explaining import reasons_for
from tests.support.corpus import labelled_rows
from tests.support.marked import marked


def examples(definitions):
    return [
        Example(Sentence(row["text"], tokenise(row["text"])), None, Labels.from_json({"links": []} | row))
        for row in labelled_rows(definitions)
    ]


def trained(checkpoint):
    # A network that starts from nothing needs more steps than a pretrained one.
    with mock.patch("extraction.terms.finetuning.STEPS_TO_STOP_AT", (400,)):
        return make_labeller("encoder", checkpoint=checkpoint).fit(examples(100))


@pytest.fixture(scope="module")
def encoder(tiny_checkpoint):
    return trained(tiny_checkpoint)


def test_it_learns_wordings_that_it_has_not_seen_together(encoder):
    unseen = examples(200)[-20:]
    found = encoder.predict(unseen)
    assert [marked(e.sentence, p.labels) for e, p in zip(unseen, found, strict=True)] == [
        marked(e.sentence, e.labels) for e in unseen
    ]


def test_one_seed_gives_one_model(encoder, tiny_checkpoint):
    assert trained(tiny_checkpoint).predict(examples(5)) == encoder.predict(examples(5))


def test_every_word_of_a_long_sentence_is_read_once(encoder):
    network = encoder._fitted[0]
    windows = network.windows([[], ["ring", "\u200b", "[SEP]", "$" + "x+" * 500 + "$"] * 200])
    assert [w.offset + n for w in windows for n in range(len(w.firsts))] == list(range(800))
    assert all(len(w.ids) <= 194 and w.ids.count(network.tokeniser.sep_token_id) == 1 for w in windows)
    assert len(encoder.predict([Example(sentence_from_words(["ring"] * 2000), None)])) == 1


def test_no_repeat_of_a_calibration_sentence_is_trained_on():
    repeated = examples(100) * 2 + [replace(example, document="copy") for example in examples(100)]
    training, calibration = ({each.sentence.text for each in part} for part in _set_apart(repeated, 0))
    assert (len(training), len(calibration), training & calibration) == (180, 20, set())


def test_too_few_labels_are_refused_before_any_download():
    with pytest.raises(NotEnoughLabels, match="it has 9 and 9"):
        make_labeller("encoder", checkpoint="/nowhere").fit(examples(9))


def test_an_unusable_checkpoint_names_the_setting(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"}))
    for checkpoint in (tmp_path, tmp_path / "no" / "such" / "folder"):
        monkeypatch.setenv("DEFREVIEW_ENCODER", str(checkpoint))
        with pytest.raises(CheckpointUnavailable, match=f"{checkpoint}.*DEFREVIEW_ENCODER"):
            make_labeller("encoder").fit(examples(10))


def test_damaged_weights_are_refused(encoder, tmp_path):
    encoder.save(tmp_path)
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(UnusableModel, match="Train it again"):
        load_labeller("encoder", tmp_path)


def test_it_is_explained_by_each_words_probabilities(encoder):
    example = examples(1)[0]
    [reasons] = reasons_for(encoder, example, example.labels)
    assert [row[0] for row in reasons.rows] == list(example.sentence.words)
    assert max(reasons.rows, key=lambda row: row[1])[0] == "ring"
    assert "no features that can be named" in reasons.note
