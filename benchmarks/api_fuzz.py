"""Runs schemathesis against a site of its own, and fails on a server error or an answer outside the schema.

python benchmarks/api_fuzz.py [--examples 100] [--seed 0]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

Json = dict[str, Any]
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
DEFREVIEW = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]
PATIENCE_SECONDS = 600


def real_values(client: httpx.Client, project: str) -> dict[str, list[Any]]:
    """By the name of a parameter or field, some values that lead past 404 and past the first checks."""

    def listed(path: str) -> list[Json]:
        return list(
            client.get(f"/api/v1/projects/{project}/{path}?limit=3").raise_for_status().json()["items"]
        )

    def made(path: str, **body: Any) -> Any:
        return client.post(f"/api/v1/projects/{project}/{path}", **body).raise_for_status().json()["id"]

    sentences, formula = listed("sentences"), listed("gold/formulae")[0]
    # With an answer, the import of the text can no longer be undone.
    made("answers", json={"id": str(uuid.uuid4()), "sentence": sentences[0]["id"], "labels": {"spans": []}})
    made("imports", files={"files": ("ring.txt", b"A ring is a set.")})
    starts, ends = zip(*sentences[0]["tokens"], strict=True)
    lists = {"document": "documents", "job": "jobs", "id": "imports", "evaluation": "evaluations"}
    return {name: [each["id"] for each in listed(path)] for name, path in lists.items()} | {
        "sentence": [each["id"] for each in sentences],
        "formula": [formula["id"]],
        "extraction": [made("extractions", json={"text": "A ring is a set."})],
        "identifier": [each["identifier"] for each in formula["identifiers"]],
        "start": list(starts[:2]),
        "end": list(ends[1:]),
    }


def schema_for(client: httpx.Client, project: str) -> Json:
    """The API's schema, narrowed to one project's real ids. Tests of invalid input still try others."""
    schema: Json = client.get("/api/v1/openapi.json").json()
    real = real_values(client, project)
    schema["paths"] = {path.replace("{project}", project): each for path, each in schema["paths"].items()}
    for operation in (each for methods in schema["paths"].values() for each in methods.values()):
        operation["parameters"] = [each for each in operation["parameters"] if each["name"] != "project"]
        for parameter in operation["parameters"]:
            if parameter["name"] in real:
                parameter["schema"]["enum"] = real[parameter["name"]]

    def narrow(shape: str, **fields: list[Any]) -> None:
        for name, values in fields.items():
            usual = schema["components"]["schemas"][shape]["properties"]
            usual[name] = {"anyOf": [{"enum": values}, usual[name]]}

    narrow("Span", start=real["start"], end=real["end"])
    narrow("GoldEdit", identifier=real["identifier"])
    for shape in ("NewAnswer", "Skip"):
        schema["components"]["schemas"][shape]["properties"]["sentence"]["enum"] = real["sentence"]
    return schema


@contextmanager
def own_site(folder: Path) -> Iterator[httpx.Client]:
    """With its demo project, on a free loopback port. It downloads nothing and calls no service."""
    unset = (
        "DATABASE_URL",
        "REDIS_URL",
        *(f"DEFREVIEW_{each}_URL" for each in ("WIKIDATA", "WIKI", "CORPORA")),
    )
    own = {
        "DEFREVIEW_HOME": str(folder / "home"),
        "DEFREVIEW_PARSER": "none",
        "DEFREVIEW_ENCODER": str(folder),
    }
    environment = os.environ | dict.fromkeys(unset, "") | own
    serve = [*DEFREVIEW, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://[^/]+", server.stdout.readline() if server.stdout else "")
            if not address:
                sys.exit("The server did not start.")
            token = subprocess.check_output(
                [*DEFREVIEW, "token", "admin", "fuzz"], env=environment, text=True
            )
            headers = {"Authorization": f"Bearer {token.strip()}"}
            with httpx.Client(base_url=address[0], headers=headers, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def evaluate_demo(client: httpx.Client) -> None:
    evaluations = "/api/v1/projects/demo/evaluations"
    client.post(evaluations, json={"model": "rules", "folds": 2}).raise_for_status()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not client.get(evaluations).json()["items"]:
        if time.monotonic() > deadline:
            sys.exit("The demo was not evaluated.")
        time.sleep(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", default="100", help="for each operation")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, own_site(folder := Path(name)) as client:
        evaluate_demo(client)
        (folder / "schema.json").write_text(json.dumps(schema_for(client, "demo")))
        command = [
            *(str(Path(sys.executable).with_name("schemathesis")), "run", "schema.json"),
            *("--url", str(client.base_url), "--header", f"Authorization: {client.headers['Authorization']}"),
            *("--checks", CHECKS, "--phases", "coverage,fuzzing", "--continue-on-failure"),
            *("--max-examples", options.examples, "--seed", options.seed, "--suppress-health-check", "all"),
            *("--report-har-path", "requests.har"),
        ]
        status = subprocess.call(command, cwd=folder)
        entries = json.loads((folder / "requests.har").read_text(encoding="utf-8"))["log"]["entries"]
    statuses = Counter(entry["response"]["status"] for entry in entries)
    print(f"{len(entries):,} requests, by status: {dict(sorted(statuses.items()))}")
    sys.exit(status)


if __name__ == "__main__":
    main()
