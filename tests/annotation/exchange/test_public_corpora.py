import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotation.exchange.catalogue import CORPORA
from annotation.exchange.public import files_from_folder
from annotation.gold.selectors import gold_counts, versions_of
from annotation.labels.selectors import label_counts
from defreview.accounts.models import Project
from defreview.errors import Refusal
from tests.support.commands import command
from tests.support.jobs import run_queued_jobs
from tests.support.needs import shared_path

W00_ADDRESS = "/YipingNUS/DefMiner/75d3fdd843478d91f963daf6d65e31f8306fa9b6/W00_dataset.zip"


@pytest.fixture
def served(settings):
    """A stand-in for GitHub's raw files: what it serves, by path."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b"404: Not Found"))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings.CORPORA_URL = f"http://127.0.0.1:{server.server_port}"
        yield files
        server.shutdown()


@pytest.mark.parametrize("name", CORPORA)
def test_the_pinned_hashes_are_those_of_the_published_files(name):
    files = files_from_folder(CORPORA[name], shared_path("data"))
    assert set(files) == {pinned.name for pinned in CORPORA[name].files}


def test_w00_is_downloaded_once_with_its_credit(db, served):
    served[W00_ADDRESS] = shared_path("data/w00/W00_dataset.zip").read_bytes()
    assert "By Jin, Kan, Ng and He 2013" in command("corpora", "add", "w00")[0]
    counts = label_counts(Project.objects.get(slug="w00"))
    assert (counts.sentences, counts.curated, counts.open) == (2184, 2184, 0)
    served.clear()
    assert "Nothing new" in command("corpora", "add", "W00")[0]


@pytest.mark.parametrize(
    ("files", "message"), [({}, r"status 404\).*--from"), ({W00_ADDRESS: b"other"}, "SHA-256 differs")]
)
def test_a_failed_download_says_why_and_makes_no_project(db, served, files, message):
    served.update(files)
    with pytest.raises(CommandError, match=message):
        command("corpora", "add", "w00")
    assert not Project.objects.exists()


@pytest.mark.one_database
def test_without_a_network_the_button_fails_readably_and_an_upload_does_the_job(client, lead, served):
    client.force_login(lead)
    assert "GPL-2.0" in client.get("/corpora/").text
    client.post("/corpora/", {"corpus": "w00"})
    run_queued_jobs(may_fail=True)
    assert "then upload them" in client.get("/p/w00/").text

    wrong = SimpleUploadedFile("notes.zip", b"other")
    assert (
        "needs W00_dataset.zip"
        in client.post("/corpora/", {"corpus": "w00", "files": wrong}, follow=True).text
    )
    renamed = SimpleUploadedFile("W00 (1).zip", shared_path("data/w00/W00_dataset.zip").read_bytes())
    assert client.post("/corpora/", {"corpus": "w00", "files": renamed}).url == "/p/w00/"
    run_queued_jobs(only="add-corpus")
    assert label_counts(Project.objects.get(slug="w00")).curated == 2184


@pytest.mark.one_database
def test_the_identifier_gold_comes_with_its_articles_and_exports_as_it_came(db):
    command("corpora", "add", "identifier-gold", "--from", shared_path("data"))
    project = Project.objects.get(slug="identifier-gold")
    counts = gold_counts(project)
    assert (project.documents.count(), counts.complete, counts.decided) == (100, 100, 310)
    assert [version.name for version in versions_of(project)] == ["imported"]
    published = json.loads(shared_path("data/identifier-gold/gold.json").read_bytes())
    assert json.loads(command("export", "identifier-gold", "--format", "gold-json")[0]) == published


def test_deft_is_found_in_a_clone_where_train_and_dev_share_names_and_a_changed_file_is_named(tmp_path):
    corpus = CORPORA["deft"]
    files = files_from_folder(corpus, shared_path("data"))
    for name, data in files.items():
        path = tmp_path / "data/deft_files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    assert files_from_folder(corpus, tmp_path) == files
    (tmp_path / "data/deft_files/dev/t3_physics_0_0.deft").write_bytes(b"other")
    with pytest.raises(Refusal, match=r"dev/t3_physics_0_0\.deft in .* SHA-256 differs"):
        files_from_folder(corpus, tmp_path)

    physics = {name: data for name, data in files.items() if "t3_physics_0_0" in name}
    (record,) = corpus.read(physics, print)
    pairs = {
        (labels.spans[link.term].text_in(sentence.text), labels.spans[link.definition].text_in(sentence.text))
        for index, sentence in enumerate(record.document.sentences)
        for labels in [record.labellings[index].labels]
        for link in labels.links
    }
    assert ("a nonconservative force", "adds or removes mechanical energy from a system") in pairs
