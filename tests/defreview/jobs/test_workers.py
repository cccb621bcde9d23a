"""Real worker processes, on each real queue."""

import pytest

from tests.support.site import redis_url, wait_for

SENTENCES = 3000


@pytest.mark.parametrize("queue", ["sqlite", "redis"])
def test_a_killed_workers_job_is_finished_by_the_next(site, queue):
    site.environment |= {"DEFREVIEW_LEASE_SECONDS": "4", "DEFREVIEW_PARSER": "none"}
    if queue == "redis":
        site.environment["REDIS_URL"] = redis_url()
    text = site.folder / "rings.txt"
    text.write_text(
        "\n\n".join(f"A ring is a set that has {number} elements." for number in range(SENTENCES))
    )
    site.run("import", "rings", text)
    running = (
        "SELECT id FROM jobs_job WHERE kind = 'prelabel' AND status = 'running' AND fraction < 0.6 "
        "AND EXISTS (SELECT 1 FROM learning_parserpin)"
    )

    site.start("worker", "--lane", "quick")
    [(job,)] = wait_for(lambda: site.query(running), "pre-labelling to begin")
    site.kill()
    assert site.query("SELECT COUNT(*) FROM labels_suggestion")[0][0] < SENTENCES

    site.start("worker", "--lane", "quick")
    site.wait_until_idle()
    assert site.query(f"SELECT status, attempt > 1 FROM jobs_job WHERE id = {job}") == [("done", True)]
    assert site.query("SELECT COUNT(*) FROM labels_suggestion") == [(SENTENCES,)]
