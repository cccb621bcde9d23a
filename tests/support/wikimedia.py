"""A local server that answers as Wikidata's and Wikipedia's APIs do, or replays their recorded replies.

Import the fixture `wikimedia` into a test module; it points WIKIDATA_URL and WIKI_URL at the server.
"""

import json
import re
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.cache import cache

from annotation.gold.wikimedia import api
from tests.support.needs import shared_path

MOST_IDS = 50


def recorded(name):
    """The body of a recorded reply."""
    reply = json.loads(shared_path(f"data/wikimedia-replies/{name}").read_text(encoding="utf-8"))
    return reply.get("body", reply)


class Wikimedia:
    """Tests fill `items`, `merged`, `pages` and `redirects`, and read `requests`."""

    def __init__(self):
        self.items, self.merged, self.pages, self.redirects = {}, {}, {}, {}
        self.requests, self.user_agents = [], []
        self.queued = deque()
        self.standing = None
        self.released = threading.Event()
        self.released.set()
        self.add_item("Q11423", "mass", "property of matter to resist acceleration", ["inertial mass"])
        self.add_item("Q11379", "energy", "capacity of a system to do work")
        self.add_item("Q2111", "speed of light", "speed of massless particles in a vacuum", ["light speed"])
        self.add_item("Q19033", "arithmetic mean", "sum divided by the count", ["mean", "average"])

    def add_item(self, qid, label, description="", aliases=(), language="en"):
        self.items[qid] = {
            "label": label,
            "description": description,
            "aliases": aliases,
            "language": language,
        }

    def add_page(self, title, wikitext="", item=None, **properties):
        self.pages[title] = (wikitext, {**({"wikibase_item": item} if item else {}), **properties})

    def reply_once(self, body, status=200, **headers):
        self.queued.append((status, headers, body))

    def fail(self, status, **headers):
        """Answer every request so, in HTML as Wikimedia's proxies do."""
        self.standing = (status, headers, "<html><body>Wikimedia Error</body></html>")

    def hang(self):
        self.released.clear()

    def recover(self):
        self.standing = None
        self.released.set()
        api._paused_until.clear()

    def answer(self, query):
        self.requests.append(query)
        self.released.wait()
        if self.queued or self.standing:
            return self.queued.popleft() if self.queued else self.standing
        actions = {"wbsearchentities": self._search, "wbgetentities": self._entities, "query": self._query}
        return 200, {}, actions[query["action"]](query)

    def _search(self, query):
        hits = []
        for qid, item in self.items.items():
            names = [item["label"], *item["aliases"]]
            if matched := [name for name in names if name.lower().startswith(query["search"].lower())]:
                hit = {"id": qid, "label": item["label"], "description": item["description"]}
                hits.append(hit | ({} if matched[0] == item["label"] else {"aliases": matched[:1]}))
        return {"search": hits[: int(query["limit"])], "success": 1}

    def _entity(self, qid, languages):
        qid = self.merged.get(qid, qid)
        if qid not in self.items:
            return {"id": qid, "missing": ""}
        item = self.items[qid]
        language = item["language"]

        def terms(value):
            return {language: value} if language in languages and value else {}

        def term(value):
            return value and {"language": language, "value": value}

        return {
            "id": qid,
            "labels": terms(term(item["label"])),
            "descriptions": terms(term(item["description"])),
            "aliases": terms([term(alias) for alias in item["aliases"]]),
        }

    def _entities(self, query):
        ids = query["ids"].split("|")
        if len(ids) > MOST_IDS:
            return {"error": {"code": "toomanyvalues", "info": "Too many values supplied for ids"}}
        for qid in ids:
            if not re.fullmatch(r"Q[1-9]\d*", qid) or int(qid[1:]) >= 2**31:
                return {"error": {"code": "no-such-entity", "info": f"Invalid id: {qid}"}}
        return {"entities": {qid: self._entity(qid, query["languages"].split("|")) for qid in ids}}

    def _query(self, query):
        found = {"normalized": [], "redirects": [], "pages": []}
        for asked in query["titles"].split("|"):
            title = asked[0].upper() + asked[1:]
            if title != asked:
                found["normalized"].append({"from": asked, "to": title})
            if title in self.redirects:
                target, _, section = self.redirects[title].partition("#")
                found["redirects"].append(
                    {"from": title, "to": target} | ({"tofragment": section} if section else {})
                )
                title = target
            found["pages"].append({"title": title} | self._page(title, query["prop"]))
        return {"query": {key: value for key, value in found.items() if value}}

    def _page(self, title, prop):
        if title not in self.pages:
            return {"missing": True}
        wikitext, properties = self.pages[title]
        if prop == "revisions":
            return {"revisions": [{"revid": 1001, "slots": {"main": {"content": wikitext}}}]}
        return {"pageprops": properties} if properties else {}


def serve(service):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            service.user_agents.append(self.headers["User-Agent"])
            status, headers, body = service.answer(dict(parse_qsl(urlsplit(self.path).query)))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    # A client that has given up leaves a broken pipe.
    server.handle_error = lambda request, address: None
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server


@pytest.fixture
def wikimedia(settings):
    service = Wikimedia()
    server = serve(service)
    settings.WIKIDATA_URL = f"http://127.0.0.1:{server.server_port}/wikidata/api.php"
    settings.WIKI_URL = f"http://127.0.0.1:{server.server_port}/w/api.php"
    yield service
    service.recover()
    server.shutdown()
    server.server_close()
    cache.clear()
