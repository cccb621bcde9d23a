import os
import signal
import socket
import subprocess
import sys
import zipfile

import httpx
import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support.needs import ROOT
from tests.support.site import wait_for

HEAVY = ("torch", "stanza", "spacy", "transformers", "sklearn", "scipy", "ninja")


@pytest.mark.one_database
def test_the_wheel_serves_outside_the_checkout_and_restarts_its_worker(site):
    wheel = next(WheelBuilder(str(ROOT)).build(directory=str(site.folder), versions=["standard"]))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site.folder / "installed")
    (site.folder / "installed/defreview/static/only-in-the-wheel.txt").write_text("here")
    site.environment |= {"PYTHONPATH": str(site.folder / "installed"), "DEFREVIEW_PARSER": "none"}

    link = site.serve()
    with httpx.Client(base_url=link.split("/join/")[0], timeout=120, trust_env=False) as client:
        assert "Welcome to DefReview" in client.get(link).text
        assert client.get("/static/only-in-the-wheel.txt").text == "here"
        assert client.get("/static/vendor/katex/LICENSE").status_code == 200
    assert site.query("SELECT slug FROM accounts_project") == [("demo",)]

    def slow_workers():
        return {name for (name,) in site.query("SELECT name FROM jobs_worker WHERE lane = 'slow'")}

    [first] = wait_for(slow_workers, "the slow lane")
    os.kill(int(first.rpartition(":")[2]), signal.SIGKILL)
    wait_for(lambda: slow_workers() - {first}, "a new worker")

    site.processes[0].terminate()
    assert site.processes[0].wait(60) == 0
    assert site.query("SELECT title FROM jobs_job WHERE status = 'running'") == []
    assert "Traceback" not in site.log


@pytest.mark.one_database
def test_a_busy_port_is_a_message(site):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = site.run("serve", "--port", busy.getsockname()[1], "--no-browser", status=1)
    assert "Try another --port" in result.stderr


def test_the_web_process_loads_no_learning_library_and_leaves_the_api_for_later():
    program = (
        "import django, sys; django.setup(); import defreview.urls, defreview.console.web;"
        f"print([name for name in {HEAVY} if name in sys.modules])"
    )
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "defreview.settings"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "[]\n"


@pytest.mark.parametrize(
    ("name", "value"),
    [("DEFREVIEW_LEASE_SECONDS", "1m"), ("REDIS_URL", "localhost"), ("DATABASE_URL", "mysql://db")],
)
@pytest.mark.one_database
def test_a_bad_setting_is_a_message(site, name, value):
    site.environment[name] = value
    assert f"{name} must" in site.run("export", "demo", status=1).stderr
