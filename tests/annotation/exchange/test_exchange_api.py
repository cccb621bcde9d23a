import json

import pytest

from annotation.exchange.exports import EXPORT_FORMATS, project_export
from annotation.exchange.models import Batch
from tests.support.api import Caller
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import RING, add_sentences, save, suggest

CONLL = b"A O\nring B-CONCEPT\nis O\na B-OTHER\nset I-OTHER\n. O\n"


@pytest.fixture
def me(lead, project):
    return Caller(lead, project)


def imported(caller, files, **options):
    started = caller.post("imports", {"files": files, **options}, 202)
    assert (started["state"], started["job"]["status"]) == ("importing", "queued")
    run_queued_jobs(only="import")
    return caller.get(f"imports/{started['id']}")


def test_a_bad_file_is_reported_and_the_rest_go_in_until_the_import_is_undone(me):
    done = imported(me, {"ring.txt": b"A ring\0 is a set.", "bad.jsonl": b'{"text": "A."}\n{'})
    assert (done["state"], done["files"], done["failed"], done["added"]["sentences"]) == ("done", 2, 1, 1)
    assert (done["job"]["status"], done["job"]["result"]) == ("done", done["id"])
    files = {each["name"]: each for each in me.items(f"imports/{done['id']}/files")}
    assert files["bad.jsonl"]["error"].startswith("bad.jsonl, line 2")
    assert files["ring.txt"]["notes"] == ["ring.txt, line 1: removed a NUL character"]
    assert me.post(f"imports/{done['id']}/undo")["state"] == "undone"
    assert me.items("documents") == [] and "undone already" in me.post(
        f"imports/{done['id']}/undo", status=400
    )


def test_the_options_are_the_commands(me):
    imported(me, {"tags": CONLL}, format="conll", map=["CONCEPT=term", "*=ignore"], **{"as": "Ada"})
    line = json.loads(me.get("export/jsonl", answers_of="Ada"))
    assert (line["origin"], line["spans"]) == ("answer", [{"start": 2, "end": 6, "label": "term"}])
    table = "Note;Satz\nA long remark that is not the text;Кольцо.\n".encode("cp1251")
    imported(me, {"table.csv": table}, encoding="cp1251", column=["text=Satz"])
    assert me.items("sentences")[-1]["text"] == "Кольцо."


def test_a_bad_option_keeps_no_file(me):
    for name, value in (
        ("format", "doc"),
        ("encoding", "hex"),
        ("map", "A=B"),
        ("column", "x=y"),
        ("as", "a" * 201),
    ):
        me.post("imports", {"files": {"ring.txt": b"A ring."}, name: value}, 400)
    assert not Batch.objects.exists()


def test_every_format_is_streamed_as_the_command_writes_it(me, project, lead):
    [ring] = add_sentences(project, RING)
    suggest(ring, "set")
    save(ring, lead, "ring", "a set")
    for format in EXPORT_FORMATS:
        download, response = project_export(project, format), me.send("GET", f"export/{format}")
        assert response.streaming and response.getvalue() == b"".join(download.parts)
        assert download.name in response["Content-Disposition"]
    assert json.loads(me.get("export/jsonl", suggestions="true"))["origin"] == "model"
    assert "Nobody called" in me.get("export/jsonl", 400, answers_of="Ada")
