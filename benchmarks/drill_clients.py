"""The drill's people: annotators who keep sending a save until it is acknowledged, and a lead who imports."""

import random
import secrets
import threading
import time
import uuid
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import httpx

SLUG = "drill"
SECONDS_BETWEEN_TRIES = 1
# As if the reply had been lost on its way.
SHARE_SENT_TWICE = 0.1
FILES_PER_IMPORT, SENTENCES_PER_FILE = 20, 15
# In tokens, for “Here ring ~ any closed set.”
DEFINITION: dict[str, Any] = {
    "spans": [{"label": "term", "pieces": [[1, 2]]}, {"label": "definition", "pieces": [[3, 6]]}],
    "links": [[0, 1]],
}
NO_DEFINITION: dict[str, Any] = {"spans": [], "links": []}


@dataclass(frozen=True)
class Acknowledged:
    id: str
    sentence: int
    username: str
    spans: int


class Person:
    def __init__(self, http: httpx.Client, ended: threading.Event) -> None:
        self.http, self.ended = http, ended
        # By status; 0 stands for no reply.
        self.replies = Counter[int]()

    def insist(self, address: str, **content: Any) -> Any:
        """As the page's outbox does. None if the server refuses for good."""
        while True:
            try:
                reply = self.http.post(address, **content)
            except httpx.TransportError:
                self.replies[0] += 1
            else:
                self.replies[reply.status_code] += 1
                if reply.status_code < 500:
                    return reply.json() if reply.is_success else None
            time.sleep(SECONDS_BETWEEN_TRIES)


def _client(address: str, **options: Any) -> httpx.Client:
    return httpx.Client(base_url=address, timeout=60, trust_env=False, **options)


class Annotator(Person):
    def __init__(
        self, address: str, session: str, user: Any, definitions: Collection[int], ended: threading.Event
    ) -> None:
        token = secrets.token_hex(16)
        cookies = {"defreview_session": session, "defreview_csrf": token}
        headers = {"X-CSRFToken": token, "Accept": "application/json"}
        super().__init__(_client(address, cookies=cookies, headers=headers), ended)
        self.user, self.definitions = user, definitions
        self.acknowledged: list[Acknowledged] = []

    def start(self, seconds_to_think: float) -> threading.Thread:
        thread = threading.Thread(target=self._label, args=(seconds_to_think,), daemon=True)
        thread.start()
        return thread

    def _label(self, seconds_to_think: float) -> None:
        chance = random.Random(self.user.username)
        while not self.ended.wait(chance.uniform(0, 2 * seconds_to_think)):
            offered = self.insist(f"/p/{SLUG}/label/next/", json={"count": 1})
            for sentence in offered["sentences"] if offered else ():
                labels = DEFINITION if sentence in self.definitions else NO_DEFINITION
                save: dict[str, Any] = {"id": str(uuid.uuid4()), "user": str(self.user.key), "labels": labels}
                address, body = f"/p/{SLUG}/sentences/{sentence}/save/", save | {"guidelines_version": 0}
                if self.insist(address, json=body) is not None:
                    spans = len(labels["spans"])
                    self.acknowledged.append(Acknowledged(save["id"], sentence, self.user.username, spans))
                if chance.random() < SHARE_SENT_TWICE:
                    self.insist(address, json=body)


class Lead(Person):
    def __init__(self, address: str, token: str, ended: threading.Event) -> None:
        super().__init__(_client(address, headers={"Authorization": f"Bearer {token}"}), ended)
        # The titles of each acknowledged import's documents, in order.
        self.imports: list[list[str]] = []

    def upload(self) -> None:
        titles = [f"n{secrets.token_hex(4)}" for _ in range(FILES_PER_IMPORT)]
        files = [("files", (f"{title}.txt", _text(title))) for title in titles]
        if self.insist(f"/api/v1/projects/{SLUG}/imports", files=files) is not None:
            self.imports.append(titles)


def _text(title: str) -> str:
    return "\n\n".join(f"We count {number} pages in {title}." for number in range(SENTENCES_PER_FILE))
