"""Scripted annotators, who accept each suggestion and go on."""

import secrets
import uuid
from typing import Any

import httpx
from team_site import SLUG, Member, Site

PATIENCE_SECONDS = 300


def browser_of(site: Site, member: Member) -> httpx.Client:
    token = secrets.token_hex(16)
    return httpx.Client(
        base_url=site.address,
        cookies={"defreview_session": member.session, "defreview_csrf": token},
        headers={"X-CSRFToken": token},
        timeout=PATIENCE_SECONDS,
        trust_env=False,
    )


class DefReviewAnnotator:
    """Makes the requests of static/js/label/label_screen.js, but one after the other."""

    HELD, FEWEST_AHEAD, TRAIL = 6, 3, 200

    def __init__(self, site: Site, member: Member) -> None:
        self.http, self.key = browser_of(site, member), member.key
        self.cards: dict[int, Any] = {}
        self.editions: dict[str, str] = {}
        self.held: list[int] = []
        self.done: list[int] = []
        self.suggester = 0

    def _post(self, address: str, body: dict[str, Any]) -> Any:
        reply = self.http.post(address, json=body, headers={"Accept": "application/json"})
        return reply.raise_for_status().json()

    def fetch(self) -> None:
        editions = [self.editions[str(sentence)] for sentence in self.held]
        wanted = {
            "count": self.HELD,
            "held": self.held,
            "editions": editions,
            "done": self.done[-self.TRAIL :],
        }
        reply = self._post(f"/p/{SLUG}/label/next/", wanted)
        self.cards |= {card["id"]: card for card in reply["cards"]}
        self.held, self.editions = reply["sentences"], reply["editions"]

    def save(self) -> int:
        card = self.cards[self.held.pop(0)]
        body = {"id": str(uuid.uuid4()), "user": self.key, "base": None, "settles": [], "decides": False}
        body |= {"labels": card["suggestion"]["labels"], "suggestion": card["suggestion"], "seconds": 1}
        body |= {"guidelines_version": 0, "queue_reason": card["reason"]}
        self.suggester = self._post(f"{card['url']}save/", body)["suggester"]
        self.done.append(card["id"])
        return int(card["id"])

    def go_on(self) -> None:
        versions = {self.cards[sentence]["suggestion"]["version"] for sentence in self.held[1:]}
        if len(self.held) <= self.FEWEST_AHEAD or versions != {self.suggester}:
            self.fetch()


class EagerAnnotator(DefReviewAnnotator):
    """Fetches after every save, as the page does for somebody who takes twenty seconds for a sentence."""

    def go_on(self) -> None:
        self.fetch()


class LabelStudioAnnotator:
    """Signs up, and then makes the two requests that a step cannot do without."""

    def __init__(self, address: httpx.URL, project: int) -> None:
        self.http = httpx.Client(base_url=address, timeout=PATIENCE_SECONDS, trust_env=False)
        self.project = project
        self.http.get("/user/signup/").raise_for_status()
        account = {"email": f"{secrets.token_hex(6)}@example.org", "password": secrets.token_hex(12)}
        account |= {"how_find_us": "Other", "csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        if not self.http.post("/user/signup/", data=account).is_redirect:
            raise RuntimeError("Label Studio refused the account.")
        self.http.headers["X-CSRFToken"] = self.http.cookies["csrftoken"]

    def fetch(self) -> None:
        self.task = self.http.get(f"/api/projects/{self.project}/next/").raise_for_status().json()

    go_on = fetch

    def save(self) -> int:
        answer = {"result": self.task["predictions"][0]["result"], "lead_time": 1}
        self.http.post(f"/api/tasks/{self.task['id']}/annotations/", json=answer).raise_for_status()
        return int(self.task["id"])
