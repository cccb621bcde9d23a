"""Stanza's English model: where it is, how it is fetched, and the parser over it."""

import importlib.metadata
import json
import os
import runpy
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import platformdirs

from annotation.text.documents import Sentence
from extraction.syntax.downloads import require_reachable, run_download
from extraction.syntax.parses import Parse
from extraction.syntax.pieces import Analysis, parse_in_pieces

PROCESSORS = ("pos", "lemma", "depparse")
INDEX_URL = "https://raw.githubusercontent.com/stanfordnlp/stanza-resources/main"
DOWNLOAD = "import stanza, sys; stanza.download('en', model_dir=sys.argv[1], processors=sys.argv[2])"


class StanzaParser:
    name = "stanza"

    def __init__(self, directory: Path) -> None:
        import stanza

        self._pipeline = stanza.Pipeline(
            "en",
            dir=str(directory),
            processors=",".join(("tokenize", *PROCESSORS)),
            tokenize_pretokenized=True,
            download_method=None,
            logging_level="ERROR",
        )
        packages = dict.fromkeys(path.stem for path in _model_files(directory)[: len(PROCESSORS)])
        self.version = f"Stanza {stanza.__version__}, {'/'.join(packages)}"

    def parse(self, sentences: Sequence[Sentence]) -> list[Parse]:
        return parse_in_pieces(sentences, "ud", self._analyse)

    def _analyse(self, pieces: list[list[str]]) -> Iterator[list[Analysis]]:
        for sentence in self._pipeline(pieces).sentences:
            yield [
                Analysis(word.lemma or word.text, word.xpos or "", word.upos, word.head - 1, word.deprel)
                for word in sentence.words
            ]


def find_model(cache: Path) -> Path | None:
    """The first folder with a whole model: a download that was cut short does not count."""
    for directory in _directories(cache):
        try:
            if all(path.is_file() for path in _model_files(directory)):
                return directory
        except (OSError, ValueError, KeyError):
            continue
    return None


def downloads(cache: Path) -> list[tuple[str, Callable[[], None]]]:
    return [("Stanza's download", partial(_download, _directories(cache)[0]))]


def _download(directory: Path) -> None:
    index = os.environ.get("STANZA_RESOURCES_URL", INDEX_URL)
    require_reachable(f"{index}/resources_{_resources_version()}.json")
    run_download([sys.executable, "-c", DOWNLOAD, str(directory), ",".join(PROCESSORS)])


def _directories(cache: Path) -> list[Path]:
    """The folder that the user names; or else ours, then the one that Stanza itself downloads to."""
    if named := os.environ.get("STANZA_RESOURCES_DIR"):
        return [Path(named)]
    version = _resources_version()
    return [
        cache / "stanza" / version,
        platformdirs.user_cache_path("stanza", "StanfordNLP", version) / "resources",
    ]


def _resources_version() -> str:
    # Importing the module would import torch, which takes seconds and may turn out not to be needed.
    module = importlib.metadata.distribution("stanza").locate_file("stanza/_version.py")
    return str(runpy.run_path(str(module))["__resources_version__"])


def _model_files(directory: Path) -> list[Path]:
    """The processors' files, then those of the word vectors and language models that they need."""
    english = json.loads((directory / "resources.json").read_bytes())["en"]
    models = [(processor, english["packages"]["default"][processor]) for processor in PROCESSORS]
    needed = [
        (dependency["model"], dependency["package"])
        for processor, package in models
        for dependency in english[processor][package].get("dependencies", ())
    ]
    return [directory / "en" / kind / f"{package}.pt" for kind, package in models + needed]
