"""A real Label Studio for the length of a benchmark: on loopback, with empty data, and calling nobody."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

PATIENCE_SECONDS = 1800
_QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


@dataclass(frozen=True)
class LabelStudio:
    """`api` knows the address, and has the token of the one user."""

    api: httpx.Client
    pid: int

    def version(self) -> str:
        return str(self.api.get("/api/version/").raise_for_status().json()["release"])

    def create_project(self, title: str, config: str) -> int:
        reply = self.api.post("/api/projects/", json={"title": title, "label_config": config})
        return int(reply.raise_for_status().json()["id"])

    def import_file(self, project: int, name: str, content: bytes) -> dict[str, int]:
        """Returns its counts of tasks, annotations and predictions."""
        reply = self.api.post(f"/api/projects/{project}/import", files={"file": (name, content)})
        counts = reply.raise_for_status().json()
        return {kind: counts[f"{kind}_count"] for kind in ("task", "annotation", "prediction")}

    def export(self, project: int, kind: str) -> bytes:
        query = {"exportType": kind, "download_all_tasks": "true"}
        return self.api.get(f"/api/projects/{project}/export", params=query).raise_for_status().content

    def snapshot(self, project: int) -> bytes:
        """JSON with whole predictions, of which `export` gives only the ids."""
        exports = f"/api/projects/{project}/exports/"
        options = {"serialization_options": {"predictions": {"only_id": False}}}
        made = self.api.post(exports, json=options).raise_for_status().json()
        return self.api.get(f"{exports}{made['id']}/download").raise_for_status().content


@contextmanager
def label_studio(program: Path) -> Iterator[LabelStudio]:
    """`program` is `bin/label-studio` in a virtual environment of its own."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(20)
    with TemporaryDirectory() as folder, (Path(folder) / "server.log").open("w") as log:
        command = [str(program), "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
        command += ["--data-dir", folder, "--username", "benchmark@example.org", "--enable-legacy-api-token"]
        # None of our own variables: it is a Django site too.
        environment = _QUIET | {"PATH": os.defpath, "HOME": folder, "LABEL_STUDIO_USER_TOKEN": token}
        environment |= {"LABEL_STUDIO_PASSWORD": secrets.token_hex(20), "PYTHONUNBUFFERED": "1"}
        server = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}",
                headers={"Authorization": f"Token {token}"},
                timeout=PATIENCE_SECONDS,
                trust_env=False,
            ) as api:
                _wait(server, api, Path(log.name), port)
                yield LabelStudio(api, server.pid)
        finally:
            server.kill()
            server.wait()


def _wait(server: subprocess.Popen[bytes], api: httpx.Client, log: Path, port: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        # It moves on if the port was taken meanwhile, so ask only once it says that it is there.
        if f"http://127.0.0.1:{port}/" in log.read_text():
            with suppress(httpx.TransportError):
                api.get("/health").raise_for_status()
                return
        time.sleep(0.5)
    sys.exit(f"Label Studio did not start:\n{log.read_text()[-2000:]}")
