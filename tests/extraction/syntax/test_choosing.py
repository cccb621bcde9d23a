"""Every download here goes to a server on loopback, or to a stand-in program."""

import http.server
import json
import shutil
import socket
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from annotation.text.tokenising import sentence_from_words
from extraction.syntax import ParserUnavailable, downloads, load_parser, obtain_parser
from extraction.syntax import spacy_parser as spacy_module
from extraction.syntax import stanza_parser as stanza_module

# Not the real name, so that a model installed on this machine does not end the search early.
MODEL = "en_stand_in"
VERSION = f"{spacy_module._series()}.0"
CONDA = f"""#!{sys.executable}
import pathlib, sys
with open(sys.argv[0] + ".log", "a") as log:
    print(*sys.argv[1:], file=log)
model = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "lib", "{MODEL}", "{MODEL}-{VERSION}")
model.mkdir(parents=True)
(model / "config.cfg").touch()
"""


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """An empty machine whose downloads all go to this folder's server."""
    folder = tmp_path / "site"
    folder.mkdir()
    server = http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    (tmp_path / "bin").mkdir()
    monkeypatch.delenv("STANZA_RESOURCES_DIR", raising=False)
    for name, value in {
        "DEFREVIEW_CACHE": tmp_path / "cache",
        "PATH": tmp_path / "bin",
        "STANZA_RESOURCES_URL": url,
        "STANZA_MODEL_URL": url + "/{lang}/{filename}",
        "STAND_IN_URL": url,
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *names: tmp_path / "stanza's own")
    monkeypatch.setattr("spacy.about.__compatibility__", f"{url}/compatibility.json")
    monkeypatch.setattr(spacy_module, "MODEL", MODEL)
    yield folder
    server.shutdown()
    server.server_close()


def install_conda(tmp_path, name="micromamba", script=CONDA):
    program = tmp_path / "bin" / name
    program.write_text(script)
    program.chmod(0o755)
    return program.with_suffix(".log")


def test_with_nothing_to_be_had_there_is_no_parser_and_it_says_why():
    choice = obtain_parser()
    assert choice.name == "none"
    assert "Stanza's download: 127.0.0.1 answered with status 404" in choice.reason
    assert "spacy download: 127.0.0.1 answered with status 404" in choice.reason


def test_stanza_is_downloaded_once_and_then_parses(served, tiny_stanza):
    shutil.copytree(tiny_stanza / "en", served / "en")
    shutil.copy(
        tiny_stanza / "resources.json", served / f"resources_{stanza_module._resources_version()}.json"
    )
    reports = []
    assert [obtain_parser(report=reports.append).name for _ in range(2)] == ["stanza", "stanza"]
    assert len(reports) == 1
    assert load_parser("stanza") is load_parser("stanza")
    [parse] = load_parser("stanza").parse([sentence_from_words(["Dogs", "bark", "."])])
    assert parse.relations == ("nsubj", "root", "punct")


def test_a_model_in_stanzas_own_folder_is_used(tmp_path, tiny_stanza):
    shutil.copytree(tiny_stanza, tmp_path / "stanza's own" / "resources")
    assert obtain_parser().name == "stanza"


def test_half_a_stanza_model_does_not_count(tmp_path, tiny_stanza, monkeypatch):
    folder = shutil.copytree(tiny_stanza, tmp_path / "half")
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(folder))
    assert obtain_parser().name == "stanza"
    index = json.loads((folder / "resources.json").read_text())
    index["en"]["pos"]["tiny"]["dependencies"] = [{"model": "pretrain", "package": "vectors"}]
    (folder / "resources.json").write_text(json.dumps(index))
    assert obtain_parser().name == "none"


def test_spacy_download_fills_the_cache(tmp_path, served, monkeypatch):
    release = f"{MODEL}-{VERSION}"
    (served / "compatibility.json").write_text(
        json.dumps({"spacy": {spacy_module._series(): {MODEL: [VERSION]}}})
    )
    (served / release).mkdir()
    with zipfile.ZipFile(served / release / f"{release}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{MODEL}/{release}/config.cfg", "")
        wheel.writestr(
            f"{release}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {MODEL}\nVersion: {VERSION}"
        )
        wheel.writestr(f"{release}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{release}.dist-info/RECORD", "")
    # spaCy has no setting for its addresses, so the child process is redirected as it starts.
    (tmp_path / "bin" / "sitecustomize.py").write_text(
        "import os, sys\n"
        "if 'spacy' in sys.orig_argv:\n"
        "    from spacy import about\n"
        "    about.__download_url__ = os.environ['STAND_IN_URL']\n"
        "    about.__compatibility__ = about.__download_url__ + '/compatibility.json'\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    conda_log = install_conda(tmp_path)
    assert obtain_parser("spacy").name == "spacy"
    assert not conda_log.exists()


@pytest.mark.parametrize("program", ["micromamba", "mamba", "conda"])
def test_conda_forge_is_the_last_resort(tmp_path, program):
    log = install_conda(tmp_path, program)
    reports = []
    choice = obtain_parser(report=reports.append)
    assert choice.name == "spacy"
    assert choice.reason.startswith("Stanza's English model could not be fetched")
    assert [report.split(": ")[1] for report in reports] == [
        "Stanza's download",
        "spacy download",
        "conda-forge",
    ]
    assert "--no-deps" in log.read_text()


def test_an_installed_spacy_model_needs_no_download(tmp_path, monkeypatch):
    model = tmp_path / "packages" / MODEL / f"{MODEL}-{VERSION}"
    model.mkdir(parents=True)
    (model / "config.cfg").touch()
    (model.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "packages")
    assert obtain_parser("spacy", report=pytest.fail).name == "spacy"


def test_workers_that_start_together_download_once(tmp_path):
    log = install_conda(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        assert {choice.name for choice in pool.map(obtain_parser, ["spacy"] * 4)} == {"spacy"}
    assert len(log.read_text().splitlines()) == 1


def test_a_failed_download_is_explained_and_leaves_no_model(tmp_path):
    install_conda(tmp_path, script=CONDA + "sys.exit('The disk is full.')")
    with pytest.raises(ParserUnavailable, match="conda-forge: The disk is full"):
        obtain_parser("spacy")
    assert not list((tmp_path / "cache" / "spacy").iterdir())


def test_a_named_parser_has_no_fallback(tmp_path):
    install_conda(tmp_path)
    with pytest.raises(ParserUnavailable, match="STANZA_RESOURCES_DIR"):
        obtain_parser("stanza")
    assert obtain_parser("none").name == "none"


def test_a_silent_host_is_given_up(monkeypatch):
    monkeypatch.setattr(downloads, "PROBE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("STANZA_RESOURCES_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(ParserUnavailable, match="could not be reached"):
            obtain_parser("stanza")


@pytest.mark.parametrize("name", ["stanza", "spacy", "none", "other"])
def test_loading_never_downloads(tmp_path, name):
    log = install_conda(tmp_path)
    with pytest.raises(ParserUnavailable):
        load_parser(name)
    assert not log.exists()


def test_a_damaged_model_names_its_folder(tmp_path):
    install_conda(tmp_path)
    obtain_parser("spacy")
    with pytest.raises(ParserUnavailable, match=rf"{MODEL}.* cannot be loaded"):
        load_parser("spacy")
