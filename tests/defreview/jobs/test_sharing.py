"""Chunks, with each worker's share driven by hand."""

import pytest

from defreview.errors import Refusal
from defreview.jobs import runner
from defreview.jobs.helping import Helper
from defreview.jobs.kinds import HELPERS, Done, JobKind
from defreview.jobs.models import Chunk, Job
from defreview.jobs.progress import JobProgress, Stopped
from defreview.jobs.services import job_claim, job_enqueue, job_put_back, job_retry, jobs_cancel
from defreview.jobs.sharing import Share, sharing
from tests.support.jobs import helper_of, let_leases_run_out

KIND = JobKind("counting", "Count to three")


def count(last, in_hand):
    number = last["number"] + 1 if last else 1
    return {"number": number} if number <= 3 else None


def take(share, cut=count):
    return next(share.chunks(cut), {}).get("number")


@pytest.fixture
def job(project):
    return job_claim(job_enqueue(KIND, project=project).pk)


def test_two_workers_that_cut_at_one_place_get_different_chunks(job):
    taken = []

    def count_slowly(last, in_hand):
        if not taken:
            taken.append(take(helper_of(job)))
        return count(last, in_hand)

    assert (take(helper_of(job), count_slowly), taken) == (2, [1])


def test_a_dead_workers_chunk_is_taken_over_and_it_can_no_longer_write(job):
    silent, owner, done = helper_of(job), Share(job, JobProgress(job)), []
    take(silent)
    for work in owner.chunks(count):
        done.append(work["number"])
        owner.finish()
        if work["number"] == 3:
            let_leases_run_out(Chunk.objects)
    assert (done, Chunk.objects.count()) == ([2, 3, 1], 0)
    for write in (silent.confirm, silent.finish):
        with pytest.raises(Stopped):
            write()


def test_a_chunk_that_kills_every_worker_fails_the_job_but_one_given_back_does_not(job):
    for _ in range(4):
        with sharing(job, JobProgress(job)) as share:
            assert take(share) == 1
    for _ in range(3):
        assert take(helper_of(job)) == 1
        let_leases_run_out(Chunk.objects)
    with pytest.raises(Refusal, match="died 3 times"):
        take(helper_of(job))


def test_a_helper_goes_on_while_the_owner_makes_way_and_stops_at_a_cancel(job):
    helper = helper_of(job)
    take(helper)
    job_put_back(job)
    helper.finish()
    assert take(helper) == 2
    jobs_cancel(Job.objects.all())
    with pytest.raises(Stopped):
        take(helper_of(job))
    job_retry(job)
    assert take(helper_of(job)) == 1
    with pytest.raises(Stopped):
        helper.confirm()


def test_only_the_earliest_chunk_moves_the_bar(job):
    first, second = helper_of(job), helper_of(job)
    take(first), take(second)
    first.update(0.1, "First")
    second.update(0.5, "Second")
    assert Job.objects.values_list("fraction", "message").get() == (0.1, "First")


def test_a_process_helps_once_with_a_begun_job_that_is_not_its_own(job, monkeypatch):
    helped = []
    monkeypatch.setitem(HELPERS, KIND.name, lambda job, progress: helped.append(job) or Done())
    helper = Helper("quick")
    assert not helper.help_once()
    take(Share(job, JobProgress(job)))
    with monkeypatch.context() as patch:
        patch.setitem(runner._in_hand, job.pk, job)
        assert not helper.help_once()
    assert (helper.help_once(), helper.help_once(), helped) == (True, False, [job])


def test_a_helper_that_cannot_do_the_work_leaves_it_to_the_others(job, monkeypatch):
    def fail(job, progress):
        with sharing(job, progress) as share:
            raise Refusal(f"No parser here for chunk {take(share)}.")

    monkeypatch.setitem(HELPERS, KIND.name, fail)
    take(helper_of(job))
    assert Helper("quick").help_once()
    assert (Job.objects.get().status, take(helper_of(job))) == ("running", 2)
