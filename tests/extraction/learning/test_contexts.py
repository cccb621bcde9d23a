from annotation.corpora.selectors import DocumentText, sentences_of
from annotation.labels.services import sentence_split
from defreview.jobs.progress import Progress
from extraction.learning.contexts import contexts_of
from extraction.learning.examples import curations_of, examples_of
from extraction.learning.parsing import NO_SYNTAX
from extraction.terms import contexts_in
from extraction.terms.crf import CrfLabeller
from tests.support.commands import command
from tests.support.corpus import labelled_rows
from tests.support.documents import add_lines, add_text
from tests.support.jobs import run_queued_jobs

TEXT = "We begin with sheaf theory. A coherent sheaf is a sheaf of finite type. Sheaf theory is old."


def test_a_batch_in_any_order_reads_each_document_once(project, django_assert_num_queries):
    documents = [add_text(project, f"{TEXT} Part {n} of the batch.", f"Part {n}") for n in range(3)]
    wanted = [contexts_in(DocumentText(document).pure)[2] for document in reversed(documents)]
    batch = [sentences_of(document)[2] for document in reversed(documents)]
    for queries in (2, 1):
        with django_assert_num_queries(queries):
            assert contexts_of(batch) == wanted


def test_a_split_renews_the_context(project):
    document = add_text(project, TEXT)
    [before] = contexts_of([sentences_of(document)[0]])
    sentence_split(sentence=sentences_of(document)[0], token=4)
    after = contexts_of(list(sentences_of(document)))
    assert after == contexts_in(DocumentText(document).pure)
    assert after[0].phrases != before.phrases


def test_a_collection_gives_none(project):
    [collection] = add_lines(project, {"text": "One sentence."}, {"text": "Another."})
    assert contexts_of(list(collection.sentences.all())) == [None, None]


def test_training_prelabelling_and_extract_see_the_same_context(project, settings, monkeypatch, tmp_path):
    settings.PARSER = "none"
    [notes] = add_lines(project, *labelled_rows(15))
    command("train", "algebra")
    seen = []
    predict = CrfLabeller.predict

    def watched(self, examples):
        seen.extend((example.sentence.text, example.context) for example in examples)
        return predict(self, examples)

    monkeypatch.setattr(CrfLabeller, "predict", watched)
    document = add_text(project, TEXT)
    run_queued_jobs()
    prelabelled, seen[:] = dict(seen), []
    (tmp_path / "Rings.txt").write_text(TEXT)
    command("extract", tmp_path / "Rings.txt", "--project", "algebra")
    assert prelabelled == dict(seen)
    assert [context for _, context in seen] == contexts_in(DocumentText(document).pure)
    learnt = examples_of(curations_of(project), NO_SYNTAX, Progress(), min_documents=1)
    assert {example.context for example in learnt} == set(contexts_in(DocumentText(notes).pure))
