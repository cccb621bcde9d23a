import os
import re
import subprocess
import sys
import threading

import httpx
import pytest
import waitress
import yaml
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.utils import timezone

from annotation.exchange.services import source_bytes, source_store
from defreview import environment
from defreview.accounts.throttling import LIMITS, attempt_admit
from defreview.backups.saving import backup_write
from defreview.cli import COMMANDS
from defreview.console.services import project_purge
from defreview.console.web import proxy_options
from defreview.jobs.models import Worker
from defreview.jobs.progress import Progress
from tests.support.needs import ROOT


def test_one_address_satisfies_djangos_deployment_checks():
    given = {"DEFREVIEW_URL": "https://glossary.example.org", "DJANGO_SETTINGS_MODULE": "defreview.settings"}
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    given["DJANGO_ALLOW_ASYNC_UNSAFE"] = ""
    printed = subprocess.check_output(command, env=os.environ | given, text=True)
    assert "no issues (0 silenced)" in printed


@pytest.mark.parametrize(
    ("proxy", "seen"),
    [("", "https 127.0.0.1"), ("192.0.2.1", "https 127.0.0.1"), ("127.0.0.1", "http 192.0.2.7")],
)
def test_only_the_trusted_proxy_says_who_the_client_is(settings, proxy, seen):
    def echo(environ, start_response):
        start_response("200 OK", [])
        return [f"{environ['wsgi.url_scheme']} {environ['REMOTE_ADDR']}".encode()]

    settings.BEHIND_HTTPS, settings.TRUSTED_PROXY = True, proxy
    server = waitress.create_server(echo, host="127.0.0.1", port=0, threads=1, **proxy_options())
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    # The first address is what the client claimed; the last is what the proxy saw.
    headers = {"X-Forwarded-For": "192.0.2.99, 192.0.2.7", "X-Forwarded-Proto": "http"}
    answer = httpx.get(
        f"http://127.0.0.1:{server.effective_port}/", headers=headers, timeout=60, trust_env=False
    )
    server.trigger.pull_trigger(server.close)
    thread.join(60)
    server.task_dispatcher.shutdown()
    assert answer.text == seen


@pytest.mark.one_database
def test_an_ipv6_network_is_one_client_to_the_throttle(db):
    admitted = [attempt_admit(name="ada", address=f"2001:db8::{n}") for n in range(LIMITS["both"] + 1)]
    assert admitted == [True] * LIMITS["both"] + [False]
    assert attempt_admit(name="ada", address="2001:db8:0:1::1")


@pytest.mark.one_database
def test_health_needs_no_sign_in_and_tells_no_cause(client, db):
    Worker.objects.create(name="secret-host:1", lane="quick", seen_at=timezone.now())
    assert client.get("/health/").json() == {"status": "ok", "workers": {"quick": True, "slow": False}}

    def down(*query):
        raise OperationalError("no answer from secret-host")

    with connection.execute_wrapper(down):
        response = client.get("/health/")
    assert (response.status_code, response.json()) == (503, {"status": "down"})


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("DEFREVIEW_URL", "glossary.example.org", environment.public_address),
        ("DEFREVIEW_URL", "https://example.org/glossary", environment.public_address),
        ("DEFREVIEW_PROXY", "10.0.0.0/8", lambda: environment.trusted_proxy("")),
        ("DEFREVIEW_FILES", "ftp://files", environment.storage),
        ("DEFREVIEW_LOG_LEVEL", "loud", environment.log_level),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=f"{name} must"):
        read()


@pytest.fixture
def bucket(monkeypatch, settings):
    """In a stand-in for S3, which is the only place that the client can reach."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    given = {
        "DEFREVIEW_FILES": "s3://glossary/site/",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    settings.STORAGES = settings.STORAGES | {"default": environment.storage()}
    yield default_storage.bucket
    server.stop()


@pytest.mark.one_database
def test_files_can_live_in_a_bucket(tmp_path, bucket, project):
    with pytest.raises(OSError, match="The bucket in DEFREVIEW_FILES cannot be used"):
        source_store(project=project, name="a.txt", data=b"text")
    bucket.create()
    source = source_store(project=project, name="a.txt", data=b"text")
    assert [stored.key for stored in bucket.objects.all()] == [f"site/{source.file.name}"]
    assert source_bytes(source) == b"text"
    assert backup_write(tmp_path / "out.zip", Progress()).files == [source.file.name]
    project_purge(project=project, progress=Progress())
    assert list(bucket.objects.all()) == []


def test_the_containers_use_only_commands_and_settings_that_exist():
    compose, image = (ROOT / "compose.yaml").read_text(), (ROOT / "Dockerfile").read_text()
    services = yaml.safe_load(compose)["services"]
    assert {services[name]["command"][0] for name in ("web", "worker")} <= COMMANDS.keys()
    documented = set(re.findall(r"DEFREVIEW_\w+", (ROOT / "docs" / "running.md").read_text(encoding="utf-8")))
    assert set(re.findall(r"DEFREVIEW_\w+", compose + image)) - {"DEFREVIEW_PORT"} <= documented
