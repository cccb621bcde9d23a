"""One request to a MediaWiki API, made as Wikimedia's etiquette asks."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from time import monotonic, sleep, time
from typing import Any

import httpx
from django.conf import settings

from defreview.errors import Refusal

TITLES_OR_IDS_PER_REQUEST = 50
# A page holds 2 MB of wikitext at most, which JSON's escapes can swell.
MAX_REPLY_BYTES = 8_000_000
SECONDS_FOR_A_PERSON = 4.0
SECONDS_FOR_A_JOB = 30.0
SECONDS_FOR_A_SLOT = 0.3
SHORTEST_PAUSE = 5.0
LONGEST_PAUSE = 3600.0
LONGEST_WAIT_OF_A_JOB = 60.0
TRIES_OF_A_JOB = 4

# Wikimedia allows three requests at once. Two also leave the web server threads for saving.
_slots = threading.BoundedSemaphore(2)
# By address: until when, on the monotonic clock, the service has asked to be left alone.
_paused_until: dict[str, float] = {}


class Unavailable(Refusal):
    """The service gave no usable answer. This is never the same as "nothing found"."""


class Busy(Unavailable):
    def __init__(self, name: str, seconds: float) -> None:
        super().__init__(f"{name} is busy, and asks us to wait {max(1, round(seconds))} seconds.")
        self.seconds = seconds


@cache
def _client() -> httpx.Client:
    return httpx.Client()


def _user_agent() -> str:
    contact = settings.CONTACT.encode("ascii", "backslashreplace").decode()
    operator = f" ({' '.join(contact.split())})" if contact.strip() else ""
    return f"DefReview{operator} httpx/{httpx.__version__}"


def _pause_asked(response: httpx.Response) -> float:
    """Retry-After holds seconds or a date."""
    header = response.headers.get("Retry-After", "")
    try:
        seconds = int(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time()
    except ValueError:
        seconds = 0
    return float(min(max(seconds, SHORTEST_PAUSE), LONGEST_PAUSE))


@dataclass(frozen=True)
class Api:
    """In the `background` it gives way to lagging servers and tries again; for a person it fails fast."""

    name: str
    url: str
    background: bool = False

    def get(self, **parameters: str) -> dict[str, Any]:
        if not self.url:
            raise Unavailable(f"{self.name} is switched off on this site.")
        parameters |= {"format": "json", "formatversion": "2"}
        if self.background:
            parameters["maxlag"] = "5"
            for _ in range(TRIES_OF_A_JOB - 1):
                try:
                    return self._ask(parameters)
                except Busy as busy:
                    if busy.seconds > LONGEST_WAIT_OF_A_JOB:
                        raise
                    sleep(busy.seconds)
        return self._ask(parameters)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around code that takes an answer apart, which may be of any shape if the address is wrong."""
        try:
            yield
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
            raise Unavailable(f"{self.name} sent an answer that cannot be read.") from error

    def _ask(self, parameters: Mapping[str, str]) -> dict[str, Any]:
        if (left := _paused_until.get(self.url, 0) - monotonic()) > 0:
            raise Busy(self.name, left)
        response, content = self._download(parameters)
        if response.status_code in (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.SERVICE_UNAVAILABLE):
            raise self._pause(response)
        if response.status_code == httpx.codes.FORBIDDEN:
            raise Unavailable(
                f"{self.name} refused the request (403). It wants to know who runs this site: "
                "DEFREVIEW_CONTACT should hold an e-mail address."
            )
        if response.status_code != httpx.codes.OK:
            raise Unavailable(f"{self.name} answered with the status {response.status_code}.")
        with self.reading():
            # PostgreSQL stores no NUL.
            body: dict[str, Any] = json.loads(content.replace(rb"\u0000", rb"\ufffd"))
            # Errors arrive with the status 200.
            if error := body.get("error"):
                if error["code"] in ("maxlag", "ratelimited"):
                    raise self._pause(response)
                raise Unavailable(f"{self.name} reported an error: {error.get('info', error['code'])}")
        return body

    def _pause(self, response: httpx.Response) -> Busy:
        seconds = _pause_asked(response)
        _paused_until[self.url] = monotonic() + seconds
        return Busy(self.name, seconds)

    def _download(self, parameters: Mapping[str, str]) -> tuple[httpx.Response, bytes]:
        """HTTP redirects are not followed: they could lead away from the configured host."""
        seconds = SECONDS_FOR_A_JOB if self.background else SECONDS_FOR_A_PERSON
        if not _slots.acquire(timeout=seconds if self.background else SECONDS_FOR_A_SLOT):
            raise Unavailable(f"{self.name} has yet to answer earlier requests.")
        deadline = monotonic() + seconds
        headers = {"User-Agent": _user_agent()}
        content = bytearray()
        try:
            with _client().stream(
                "GET", self.url, params=parameters, headers=headers, timeout=seconds
            ) as response:
                for piece in response.iter_bytes():
                    content += piece
                    if len(content) > MAX_REPLY_BYTES:
                        raise Unavailable(f"{self.name} sent more than {MAX_REPLY_BYTES // 10**6} MB.")
                    if monotonic() > deadline:
                        raise httpx.ReadTimeout("The answer only trickles in.")
        except httpx.TimeoutException as error:
            raise Unavailable(f"{self.name} did not answer in time.") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(f"{self.name} cannot be reached.") from error
        finally:
            _slots.release()
        return response, bytes(content)


def wikidata(*, background: bool = False) -> Api:
    return Api("Wikidata", settings.WIKIDATA_URL, background)


def wiki(*, background: bool = False) -> Api:
    return Api("The wiki", settings.WIKI_URL, background)
