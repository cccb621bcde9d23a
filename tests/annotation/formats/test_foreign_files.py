"""Real exports of other tools."""

import pytest

from annotation.formats import brat, conll, conllu, doccano, label_studio, prodigy, read_records, w00, webanno
from annotation.formats.problems import InputError
from tests.support.foreign import read, shown
from tests.support.needs import shared_path
from tests.support.sources import source_of

MODULES = (brat, conll, conllu, doccano, label_studio, prodigy, webanno)
FILES = [
    ("wnut17_dev.conll", conll, 836, 0),
    ("sec_fin3.conll", conll, 318, 0),
    ("en_pud_excerpt.conllu", conllu, 0, 0),
    ("brat_tutorial_news.ann", brat, 7, 2),
    ("materials_adma200903953.ann", brat, 197, 140),
    ("bsner_admin.jsonl", doccano, 444, 0),
    ("legacy_annotations.jsonl", doccano, 16, 0),
    ("doccano_import_example.jsonl", doccano, 4, 3),
    ("bionet_full.json", label_studio, 8, 5),
    ("bionet_min.json", label_studio, 15, 0),
    ("kiji_predictions.json", label_studio, 5, 2),
    ("news_headlines_ner.jsonl", prodigy, 303, 0),
    ("rel_component_excerpt.jsonl", prodigy, 126, 72),
    ("inception_stacked_relation.tsv", webanno, 2, 2),
    ("letters_v33.tsv", webanno, 10, 0),
]


def read_file(name, module, label_map):
    path = shared_path(f"data/exchange/{name}")
    text = path.with_suffix(".txt")
    siblings = {text.name: text.read_bytes()} if module is brat else {}
    return read(module, path.read_bytes(), name, siblings=siblings, label_map=label_map)


@pytest.mark.parametrize(("name", "module", "spans", "relations"), FILES)
def test_every_span_is_kept_and_every_relation_is_accounted_for(name, module, spans, relations):
    records, notes = read_file(name, module, {"*": "term"})
    assert sum(len(each.labels.spans) for record in records for each in record.labellings.values()) == spans
    assert sum("because both are terms" in note for note in notes) == relations
    head = shared_path(f"data/exchange/{name}").read_bytes()[:65_536].decode(errors="replace")
    assert [each for each in MODULES if each.FORMAT.recognises(head)] == [module] * (module is not brat)


def test_relations_become_links_once_their_ends_are_mapped():
    [record], notes = read_file("kiji_predictions.json", label_studio, {"person": "term", "*": "definition"})
    assert shown(record) == [
        "[John Smith] met [Mary] at the park.",
        "{He} greeted {her} warmly.",
        "Email {john.smith@example.com}.",
    ]
    first, second, third = record.labellings.values()
    assert (len(first.labels.far_links), len(second.labels.far_links)) == (2, 2)
    assert (third.origin, third.author, third.confidence) == ("model", "coref-v1", 0.95)
    assert notes == [
        "kiji_predictions.json, line 2: in [0].predictions[0].result[4], the offsets 68–90 lie outside the "
        "text, which ends at 85; moved the span to where 'john.smith@example.com' stands"
    ]


def test_a_span_over_two_sentences_joins_them_and_one_inside_a_token_cuts_it():
    [record], notes = read_file("letters_v33.tsv", webanno, {"*": "term"})
    [sentence] = record.document.sentences
    words = [span.text_in(sentence.text) for span in record.labellings[0].labels.spans]
    assert {"10. März 1832", "Bernhard", "Bernhardischen Suidas"} <= set(words)
    assert "ischen" in sentence.words
    assert notes == ["letters_v33.tsv, line 12: joined the sentences that '10. März 1832' runs through"]


def test_all_unmapped_labels_are_named_and_counted():
    source = source_of(shared_path("data/exchange/sec_fin3.conll").read_bytes(), "sec.conll")
    with pytest.raises(InputError, match=r"sec\.conll, line 7: unknown labels: 'ORG', ") as error:
        list(conll.read(source))
    assert set(source.findings.labels) == {"ORG", "PER", "LOC", "MISC"}
    assert all(repr(label) in str(error.value) for label in source.findings.labels)
    assert sum(source.findings.labels.values()) == 318


def test_w00_as_an_upload_is_the_public_corpus():
    path = shared_path("data/w00/W00_dataset.zip")
    [upload] = read_records(path.read_bytes(), path.name)
    corpus = w00.read(path.read_bytes(), path.name, pytest.fail)
    assert upload.document.sentences == corpus.document.sentences
    assert upload.labellings == corpus.labellings
