"""Servers that a benchmark starts for itself, on loopback ports of their own. Linux only."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import django
from django.core.management import call_command
from django.db import OperationalError, connection

Result = TypeVar("Result")
DEFREVIEW = (sys.executable, "-m", "defreview")
# PostgreSQL refuses to run as root.
POSTGRESQL_USER = "postgres" if os.geteuid() == 0 else None


def wait_for(condition: Callable[[], Result | None], what: str, seconds: float = 300) -> Result:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.2)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _family(pid: int) -> list[int]:
    family = [pid]
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            family += [each for child in listing.read_text().split() for each in _family(int(child))]
    return family


@dataclass
class Server:
    name: str
    command: Sequence[str]
    logs: Path
    user: str | None = None
    process: "subprocess.Popen[bytes] | None" = None

    @property
    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def start(self) -> None:
        with (self.logs / f"{self.name}.log").open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, user=self.user, cwd="/")

    def stop(self) -> None:
        if self.process and self.is_running:
            self.process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(10)
        self.kill()

    def kill(self) -> None:
        """With SIGKILL, and all its children with it."""
        if self.process and self.is_running:
            # Stopped first, so that it starts no child meanwhile.
            self.process.send_signal(signal.SIGSTOP)
            for pid in _family(self.process.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()


def redis(logs: Path) -> tuple[Server, str]:
    """It saves nothing, so killing it loses every message."""
    port = free_port()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", str(logs)]
    return Server("redis", ["redis-server", *options], logs), f"redis://127.0.0.1:{port}/0"


def postgresql(folder: Path, logs: Path) -> tuple[Server, str]:
    """With PostgreSQL's own defaults for durability. The folder is made if it is new."""
    installed = [
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
        *map(Path, filter(None, [shutil.which("initdb")])),
    ]
    if not installed:
        sys.exit("This needs PostgreSQL's initdb.")
    initdb, port = installed[0], free_port()
    if not folder.exists():
        folder.mkdir()
        if POSTGRESQL_USER:
            shutil.chown(folder, POSTGRESQL_USER)
        options = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale", "C.UTF-8", "--no-sync"]
        subprocess.run(
            [initdb, "-D", folder, *options], check=True, capture_output=True, user=POSTGRESQL_USER, cwd="/"
        )
    command = [
        str(initdb.with_name("postgres")),
        "-D",
        str(folder),
        "-h",
        "127.0.0.1",
        "-p",
        str(port),
        "-k",
        "",
    ]
    return Server(
        "postgresql", command, logs, POSTGRESQL_USER
    ), f"postgresql://postgres@127.0.0.1:{port}/postgres"


def _database_answers() -> bool:
    with suppress(OperationalError):
        connection.ensure_connection()
        return True
    return False


@contextmanager
def own_site(folder: Path, logs: Path, *, on_postgresql: bool, **settings: str) -> Iterator[list[Server]]:
    """Make this process and its children a site in the folder. The servers in the list end with it."""
    folder.chmod(0o755)
    for name in [name for name in os.environ if name.startswith("DEFREVIEW_") and name != "DEFREVIEW_CACHE"]:
        del os.environ[name]
    os.environ.update(
        DEFREVIEW_HOME=str(folder / "home"),
        DJANGO_SETTINGS_MODULE="defreview.settings",
        DATABASE_URL="",
        REDIS_URL="",
        OMP_NUM_THREADS="1",
        DEFREVIEW_CORPORA_URL="",
        DEFREVIEW_WIKIDATA_URL="",
        DEFREVIEW_WIKI_URL="",
        **settings,
    )
    servers: list[Server] = []
    try:
        if on_postgresql:
            database, os.environ["DATABASE_URL"] = postgresql(folder / "postgresql", logs)
            queue, os.environ["REDIS_URL"] = redis(logs)
            servers += [database, queue]
            for server in servers:
                server.start()
        django.setup()
        wait_for(_database_answers, "the database")
        call_command("migrate", verbosity=0)
        yield servers
    finally:
        for server in reversed(servers):
            server.stop()
