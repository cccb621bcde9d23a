import errno
import threading

import pytest
from django.db import OperationalError, connection, transaction
from huey import RetryTask

from defreview.accounts.models import Project
from defreview.errors import Refusal
from defreview.jobs import worker
from defreview.jobs.kinds import HANDLERS, THREAD_KEEPERS, Done, JobKind, Unfinished, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import JobProgress, Stopped
from defreview.jobs.queues import lane_task
from defreview.jobs.runner import job_run
from defreview.jobs.services import job_claim, job_enqueue, job_finish, job_put_back, jobs_cancel
from tests.support.jobs import let_leases_run_out

KIND = JobKind("trial", "A trial", keeps_thread=True)


@pytest.fixture
def handle():
    yield handles(KIND)
    del HANDLERS[KIND.name]
    THREAD_KEEPERS.remove(KIND.name)


def state(job):
    job.refresh_from_db()
    return job.status, job.message


def lose_worker(job):
    let_leases_run_out(Job.objects.filter(pk=job.pk))


def test_the_same_work_waits_once_and_never_runs_beside_itself(project):
    first = job_enqueue(KIND, project=project)
    assert job_enqueue(KIND, project=project) == first
    running = job_claim(first.pk)
    second = job_enqueue(KIND, project=project)
    assert second != first
    assert (job_claim(first.pk), job_claim(second.pk)) == (None, None)
    job_finish(running, Job.Status.DONE, message="")
    assert job_claim(second.pk) == second


def test_a_job_that_makes_way_takes_over_the_request_of_its_waiting_twin(project, lead):
    running = job_claim(job_enqueue(KIND, project=project).pk)
    job_enqueue(KIND, project=project, started_by=lead)
    job_put_back(running)
    assert list(Job.objects.values_list("pk", "status", "started_by")) == [(running.pk, "queued", lead.pk)]


def test_the_queue_hears_of_a_job_only_once_it_is_stored(project, django_capture_on_commit_callbacks):
    queue = lane_task("quick").huey
    queue.flush()
    with django_capture_on_commit_callbacks(execute=True):
        job = job_enqueue(KIND, project=project)
        assert queue.pending() == []
    assert [task.args for task in queue.pending()] == [(job.pk,)]


def test_a_failure_is_readable_and_a_lead_can_retry(client, project, lead, handle):
    outcomes = [Refusal("The file is <empty>."), KeyError("x"), None]

    @handle
    def work(job, progress):
        if error := outcomes.pop(0):
            raise error
        return Done("All well.")

    client.force_login(lead)
    job = job_enqueue(KIND, project=project)
    job_run(job.pk)
    assert "The file is &lt;empty&gt;." in client.get("/p/algebra/").text
    for expected in [("failed", "Something unexpected went wrong. KeyError: 'x'"), ("done", "All well.")]:
        client.post(f"/p/algebra/jobs/{job.pk}/retry/")
        job_run(job.pk)
        assert state(job) == expected


def test_cancelling_stops_a_running_job_at_its_next_report(client, project, lead, handle):
    steps = []

    @handle
    def work(job, progress):
        client.post(f"/p/algebra/jobs/{job.pk}/cancel/")
        progress.update(0.5, "Half")
        steps.append("went on")

    client.force_login(lead)
    job = job_enqueue(KIND, project=project)
    job_run(job.pk)
    assert (state(job), steps) == (("cancelled", ""), [])


def test_a_cancelled_job_is_not_started(project):
    job = job_enqueue(KIND, project=project)
    jobs_cancel(project.jobs.all())
    assert job_claim(job.pk) is None


def test_a_long_job_makes_way_and_keeps_its_progress(project, handle):
    @handle
    def work(job, progress):
        progress.part(0.5, 1).update(0.5, "Nearly")
        job_enqueue(KIND, project=project)
        return Unfinished()

    job = job_enqueue(KIND, project=project)
    job_run(job.pk)
    assert (state(job), job.fraction, Job.objects.count()) == (("queued", "Nearly"), 0.75, 1)


def test_a_worker_whose_lease_ran_out_can_no_longer_write(project):
    job = job_enqueue(KIND, project=project)
    slow = job_claim(job.pk)
    lose_worker(job)
    job_claim(job.pk)
    with pytest.raises(Stopped):
        JobProgress(slow).confirm()
    job_finish(slow, Job.Status.DONE, message="Late")
    assert state(job) == ("running", "")


def test_a_job_that_kills_every_worker_is_given_up(project):
    job = job_enqueue(KIND, project=project)
    for _ in range(3):
        assert job_claim(job.pk)
        lose_worker(job)
    assert state(job) == ("failed", "Its worker died 3 times. The machine may have run out of memory.")


@pytest.mark.parametrize("outage", [OperationalError("gone away"), OSError(errno.ENOSPC, "No space left")])
def test_a_job_that_meets_an_outage_is_tried_again_but_not_for_ever(project, handle, outage):
    @handle
    def work(job, progress):
        raise outage

    job = job_enqueue(KIND, project=project)
    for _ in range(3):
        job_run(job.pk)
        assert state(job) == ("running", f"It will be tried again. {outage}")
        lose_worker(job)
    assert state(job) == ("failed", f"It was broken off 3 times. {outage}")


def test_long_jobs_leave_a_thread_free(transactional_db, project, handle):
    jobs = [job_enqueue(KIND, project=project, arguments={"number": number}) for number in range(3)]

    @handle
    def take_the_next_meanwhile(job, progress):
        try:
            worker.job_take(jobs[job.arguments["number"] + 1].pk)
        except RetryTask:
            return Done("The next must wait.")
        return Done()

    worker.job_take(jobs[0].pk)
    assert [state(job) for job in jobs] == [("done", ""), ("done", "The next must wait."), ("queued", "")]


def test_a_waiting_job_does_not_start_before_the_change_that_asked_for_it(transactional_db, project):
    job = job_enqueue(KIND, project=project)
    seen = []

    def work():
        seen.append(job_claim(job.pk).project.name)
        connection.close()

    claimer = threading.Thread(target=work)
    with transaction.atomic():
        job_enqueue(KIND, project=project)
        claimer.start()
        claimer.join(0.5)
        Project.objects.update(name="Changed")
    claimer.join()
    assert seen == ["Changed"]
