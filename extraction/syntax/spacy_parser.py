"""spaCy's small English model: where it is, how it is fetched, and the parser over it."""

import importlib.metadata
import importlib.util
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from annotation.text.documents import Sentence
from extraction.syntax.downloads import ParserUnavailable, require_reachable, run_download
from extraction.syntax.parses import ROOT, Parse
from extraction.syntax.pieces import Analysis, parse_in_pieces

MODEL = "en_core_web_sm"
CONDA_PROGRAMS = ("micromamba", "mamba", "conda")
DOWNLOAD_SECONDS = 300
# Larger batches are no faster, and set the process's peak of memory.
PIECES_PER_BATCH = 64
# spaCy keeps every word that it has seen. Forgetting them after each call would cost a tenth of its speed.
SENTENCES_REMEMBERED = 5000


class SpacyParser:
    name = "spacy"

    def __init__(self, directory: Path) -> None:
        import spacy

        self._nlp = spacy.load(directory, exclude=["ner", "senter"])
        self.version = f"spaCy {spacy.__version__}, {MODEL} {self._nlp.meta['version']}"
        self._zone, self._parsed_in_zone = ExitStack(), SENTENCES_REMEMBERED
        self._in_use = threading.Lock()

    def parse(self, sentences: Sequence[Sentence]) -> list[Parse]:
        with self._in_use:
            if self._parsed_in_zone >= SENTENCES_REMEMBERED:
                self._forget_words()
            self._parsed_in_zone += len(sentences)
            return parse_in_pieces(sentences, "spacy", self._analyse)

    def _forget_words(self) -> None:
        self._zone.close()
        self._nlp.get_pipe("lemmatizer").cache.clear()
        self._zone.enter_context(self._nlp.memory_zone())
        self._parsed_in_zone = 0

    def _analyse(self, pieces: list[list[str]]) -> Iterator[list[Analysis]]:
        from spacy.tokens import Doc

        # Only an explicit False keeps the parser from splitting a sentence.
        docs = (
            Doc(self._nlp.vocab, words=words, sent_starts=[True] + [False] * (len(words) - 1))
            for words in pieces
        )
        for doc in self._nlp.pipe(docs, batch_size=PIECES_PER_BATCH):
            yield [
                Analysis(
                    token.lemma_ or token.text,
                    token.tag_,
                    token.pos_,
                    ROOT if token.head.i == token.i else token.head.i,
                    token.dep_,
                )
                for token in doc
            ]


def find_model(cache: Path) -> Path | None:
    """The model that pip installed, or else the one in the cache."""
    package = importlib.util.find_spec(MODEL)
    installed = _model_under(Path(package.origin).parent) if package and package.origin else None
    return installed or (_cached(cache) if _cached(cache).is_dir() else None)


def downloads(cache: Path) -> list[tuple[str, Callable[[], None]]]:
    """The ways to fetch the model, by name, in the order to try them."""
    ways = [("spacy download", _spacy_download)]
    if program := next(filter(None, map(shutil.which, CONDA_PROGRAMS)), None):
        ways.append(("conda-forge", partial(_conda_download, program)))
    return [(name, partial(_fetch, download, cache)) for name, download in ways]


def _series() -> str:
    """A model fits the spaCy releases that share its first two numbers."""
    return ".".join(importlib.metadata.version("spacy").split(".")[:2])


def _cached(cache: Path) -> Path:
    return cache / "spacy" / f"{MODEL}-{_series()}"


def _model_under(folder: Path) -> Path | None:
    return next((path.parent for path in folder.glob(f"**/{MODEL}-{_series()}.*/config.cfg")), None)


def _fetch(download: Callable[[Path], None], cache: Path) -> None:
    target = _cached(cache)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as staging:
        download(Path(staging) / "model")
        model = _model_under(Path(staging))
        if model is None:
            raise ParserUnavailable(f"it brought no {MODEL} for spaCy {_series()}")
        model.rename(target)


def _spacy_download(folder: Path) -> None:
    from spacy import about

    require_reachable(about.__compatibility__)
    command = [sys.executable, "-m", "spacy", "download", MODEL, "--no-deps", "--target", str(folder)]
    run_download(command, DOWNLOAD_SECONDS)


def _conda_download(program: str, folder: Path) -> None:
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    package = f"spacy-model-{MODEL}={_series()}"
    run_download([program, "create", *options, "--prefix", str(folder), package], DOWNLOAD_SECONDS)
