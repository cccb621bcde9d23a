"""Which sentences each chunk of a pre-label job gets."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.labels.models import QueueItem, Suggestion
from annotation.labels.services import queue_claim, suggester_set
from defreview.errors import Refusal
from defreview.jobs.models import Chunk
from defreview.jobs.progress import Progress, Stopped
from defreview.jobs.sharing import sharing
from extraction.learning import suggesting
from extraction.learning.models import ModelVersion, StoredParse
from extraction.learning.parsing import NO_SYNTAX, syntax_obtain
from tests.support.corpus import unlabelled_rows
from tests.support.documents import add_lines
from tests.support.jobs import helper_of, let_leases_run_out
from tests.support.parsers import spacy_parser


class OneChunk(Progress):
    should_make_way = True


@pytest.fixture
def rows(project, monkeypatch):
    for name, size in (("FIRST_CHUNK", 2), ("SENTENCES_PER_CHUNK", 4), ("FRONT", 1)):
        monkeypatch.setattr(suggesting, name, size)
    add_lines(project, *unlabelled_rows(10, "One"), *unlabelled_rows(11, "Two")[1:])
    return list(project.sentences.order_by("pk").values_list("pk", flat=True))


@pytest.fixture
def job(project, rows):
    return project.jobs.get(kind="prelabel")


@pytest.fixture
def turn(project, job, rows):
    """Do a chunk, or with `Progress()` all. Returns the numbers of the sentences that got a suggestion."""

    def run(progress=None):
        before = set(Suggestion.objects.values_list("pk", "stamp"))
        with sharing(job, progress or OneChunk()) as share:
            suggesting.sentences_suggest(project=project, syntax=NO_SYNTAX, share=share)
        return sorted(rows.index(pk) for pk, _ in set(Suggestion.objects.values_list("pk", "stamp")) - before)

    return run


def hold_a_chunk(project, job):
    return next(helper_of(job).chunks(lambda *seen: suggesting._stale_next(project, 1, *seen)))


def test_sentences_in_anothers_hands_are_left_until_its_lease_runs_out(project, job, turn):
    assert turn() == [0, 1]
    hold_a_chunk(project, job)
    assert (turn(), turn()) == ([6, 7, 8, 9], [10, 11, 12, 13])
    let_leases_run_out(Chunk.objects)
    assert (turn(), turn(Progress())) == ([2, 3, 4, 5], [14, 15, 16, 17, 18, 19])


def test_what_people_hold_and_the_head_of_the_queue_come_before_document_order(
    project, rows, turn, annotator
):
    turn()
    QueueItem.objects.filter(pk=rows[17]).update(priority=-1)
    queue_claim(project=project, contributor=annotator.contributor, count=1, held=[rows[19]])
    assert turn() == [2, 3, 17, 19]


def test_what_turns_stale_behind_the_last_chunk_is_not_missed(rows, turn):
    turn(), turn()
    Suggestion.objects.filter(pk__in=[rows[0], rows[3]]).delete()
    assert turn() == [0, 6, 7, 8]
    assert turn(Progress()) == [3, *range(9, 20)]


def test_a_new_model_begins_at_the_head_again_and_stops_those_who_have_the_old_one(project, job, turn):
    turn(), turn()
    suggester_set(project=project, model="rules", version=0)
    assert turn() == [0, 1]
    with pytest.raises(Stopped):
        hold_a_chunk(project, job)


def test_a_chunk_takes_the_same_queries_however_large(turn, monkeypatch):
    turn()
    counts = []
    for size in (2, 12):
        monkeypatch.setattr(suggesting, "SENTENCES_PER_CHUNK", size)
        with CaptureQueriesContext(connection) as captured:
            assert len(turn()) == size
        counts.append(len(captured))
    assert counts[0] == counts[1]


def test_a_helper_that_cannot_open_the_model_does_not_depose_it(project, job):
    numbers = dict.fromkeys(("number", "position", "examples", "seed", "score", "rival_score"), 1)
    project.model_versions.create(
        task="terms", name="crf", is_live=True, won=True, labels_read_at=job.created_at, **numbers
    )
    with pytest.raises(Refusal, match="cannot be used here"):
        suggesting.sentences_suggest(
            project=project, syntax=syntax_obtain("none", Progress()), share=helper_of(job)
        )
    assert ModelVersion.objects.get().is_live


def test_a_document_that_comes_into_use_behind_the_last_chunk_is_parsed(project, job, rows):
    spacy_parser()
    syntax, first = syntax_obtain("spacy", Progress()), project.documents.filter(title="One")
    for state, progress, parsed in (("archived", OneChunk(), 4), ("ready", Progress(), len(rows))):
        first.update(state=state)
        with sharing(job, progress) as share:
            suggesting.sentences_parse(project=project, syntax=syntax, share=share)
        assert StoredParse.objects.count() == parsed
