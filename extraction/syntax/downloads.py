"""What the downloads of both parsers share: a quick look at the host, and a child process with a limit."""

import subprocess
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Sequence

PROBE_SECONDS = 5
DOWNLOAD_SECONDS = 3600


class ParserUnavailable(RuntimeError):
    """A parser's model is not on this machine, or cannot be fetched or loaded."""


def require_reachable(url: str) -> None:
    """The libraries download with no timeout, so behind a silent firewall they would wait for minutes."""
    try:
        urllib.request.urlopen(urllib.request.Request(url, method="HEAD"), timeout=PROBE_SECONDS).close()
    except (OSError, ValueError) as error:
        host = urllib.parse.urlsplit(url).hostname or url
        if isinstance(error, urllib.error.HTTPError):
            raise ParserUnavailable(f"{host} answered with status {error.code}") from error
        raise ParserUnavailable(f"{host} could not be reached") from error


def run_download(command: Sequence[str], seconds: int = DOWNLOAD_SECONDS) -> None:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired as error:
        raise ParserUnavailable(f"it did not finish in {seconds} seconds") from error
    except OSError as error:
        raise ParserUnavailable(f"it could not be started: {error.strerror}") from error
    if done.returncode:
        lines = (done.stderr.strip() or done.stdout.strip() or f"exit status {done.returncode}").splitlines()
        raise ParserUnavailable(lines[-1].strip()[:200].rstrip("."))
