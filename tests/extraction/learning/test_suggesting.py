import pytest

from annotation.corpora.models import Sentence
from annotation.corpora.selectors import DocumentText
from annotation.labels.models import Phrases, Suggestion
from annotation.labels.services import sentence_split
from annotation.text.labels import Labels
from defreview.accounts.services import project_create
from defreview.jobs.progress import Progress
from defreview.jobs.sharing import sharing
from extraction.learning.models import ParserPin, StoredParse
from extraction.learning.parsing import syntax_of
from extraction.learning.suggesting import FIRST_CHUNK, sentences_suggest
from tests.support.candidates import document_candidates
from tests.support.corpus import unlabelled_rows
from tests.support.documents import add_lines, add_text
from tests.support.jobs import run_queued_jobs
from tests.support.parsers import spacy_parser

RING = "A ring is defined as a set with two operations."


@pytest.fixture(autouse=True)
def parser():
    spacy_parser()


def suggested(sentence):
    labels = Labels.from_json(Suggestion.objects.get(sentence=sentence).labels)
    return [span.text_in(sentence.text) for span in labels.spans]


def test_the_rules_suggest_before_any_parser_is_here(project):
    sentence = add_text(project, RING).sentences.get()
    run_queued_jobs(only="prelabel")
    assert suggested(sentence) == ["ring", "a set with two operations"]
    assert not StoredParse.objects.exists()

    run_queued_jobs()
    assert ParserPin.objects.get().name == "spacy"
    assert Phrases.objects.get().ranges
    assert Suggestion.objects.get().stamp == project.suggester.stamp > 1


def test_the_head_of_the_queue_is_ready_while_the_rest_is_unparsed(project):
    class Busy(Progress):
        should_make_way = True

    [document] = add_lines(project, *unlabelled_rows(40))
    with sharing(project.jobs.get(kind="prelabel"), Busy()) as share:
        assert not sentences_suggest(project=project, syntax=syntax_of(project, Progress()), share=share)
    head = list(document.sentences.order_by("start")[:FIRST_CHUNK])
    assert set(Sentence.objects.filter(suggestion__isnull=False)) == set(head)
    assert StoredParse.objects.count() == FIRST_CHUNK


def test_identifiers_get_candidates_with_their_evidence(project):
    text = DocumentText(add_text(project, "The energy is $E = m c^2$, where $m$ is the mass."))
    run_queued_jobs()
    best = next(found for found in document_candidates(text) if found.identifier == "m")
    assert (best.definiens, best.answer) == ("mass", True)
    assert text.sentences[best.place.sentence].text[best.place.start : best.place.end] == "mass"


def test_the_halves_of_a_split_sentence_get_suggestions_of_their_own(project):
    sentence = add_text(project, f"We begin: {RING}").sentences.get()
    run_queued_jobs()
    sentence_split(sentence=sentence, token=3)
    run_queued_jobs()
    assert suggested(Sentence.objects.get(text=RING))[0] == "ring"


def test_a_second_project_waits_for_no_parser(project):
    add_text(project, RING)
    run_queued_jobs()
    sentence = add_text(project_create(name="Second"), RING).sentences.get()
    run_queued_jobs(only="prelabel")
    assert sentence.parses.exists()


def test_a_parser_that_is_not_known_is_a_readable_failure(project, settings):
    settings.PARSER = "stanford"
    add_text(project, RING)
    run_queued_jobs(may_fail=True)
    assert "DEFREVIEW_PARSER must be one of" in project.jobs.get(status="failed").message
