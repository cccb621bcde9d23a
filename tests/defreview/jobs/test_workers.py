"""Real worker processes, on each real queue."""

import uuid

import pytest

from defreview.jobs.queues import lane_task
from extraction.learning.suggesting import SENTENCES_PER_CHUNK
from tests.support.site import redis_url, wait_for

SENTENCES = 4000


@pytest.mark.parametrize("queue", ["sqlite", "redis"])
def test_a_second_worker_helps_with_a_job_and_takes_over_what_a_killed_one_held(site, queue):
    site.environment |= {"DEFREVIEW_LEASE_SECONDS": "3600", "DEFREVIEW_PARSER": "none"}
    if queue == "redis":
        site.environment["REDIS_URL"] = redis_url()
    text = site.folder / "rings.txt"
    text.write_text(
        "\n\n".join(f"A ring is a set that has {number} elements." for number in range(SENTENCES))
    )
    site.run("import", "rings", text)
    site.query("INSERT INTO learning_parserpin (project_id, name, reason) VALUES (1, 'none', '')")

    def fresh():
        return site.query("SELECT COUNT(*) FROM labels_suggestion")[0][0]

    site.start("worker", "--lane", "quick")
    [(job,)] = wait_for(lambda: site.query("SELECT job_id FROM jobs_chunk"), "pre-labelling to begin")
    site.kill()
    state = f"SELECT status, attempt FROM jobs_job WHERE id = {job}"
    [(_, attempt)] = site.query(state)
    assert fresh() < SENTENCES - SENTENCES_PER_CHUNK

    site.environment["DEFREVIEW_LEASE_SECONDS"] = "6"
    site.start("worker", "--lane", "quick")
    wait_for(lambda: fresh() >= SENTENCES - SENTENCES_PER_CHUNK, "all but the dead worker's chunk")
    assert site.query(state) == [("running", attempt)]
    for table in ("jobs_job", "jobs_chunk"):
        site.query(f"UPDATE {table} SET lease_until = '2000-01-01 00:00:00' WHERE lease_until IS NOT NULL")
    site.wait_until_idle()
    assert (site.query(state)[0][0], fresh()) == ("done", SENTENCES)


def test_sites_that_share_a_redis_keep_their_messages_apart(settings):
    settings.REDIS_URL, tasks = redis_url(), []
    for _ in range(2):
        settings.SECRET_KEY = uuid.uuid4().hex
        tasks.append(lane_task.__wrapped__("quick"))
    tasks[0](7)
    assert (tasks[1].huey.dequeue(), tasks[0].huey.dequeue().args) == (None, (7,))
