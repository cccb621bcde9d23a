"""Which parser to use: load one that is here, or fetch the best one that can be had."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from extraction.syntax import spacy_parser, stanza_parser
from extraction.syntax.downloads import ParserUnavailable
from extraction.syntax.parses import Parser

PARSERS = ("stanza", "spacy", "none")


@dataclass(frozen=True, slots=True)
class ParserChoice:
    """`name` is one of PARSERS; `reason` tells the user why it is in use."""

    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class _Library:
    title: str
    find_model: Callable[[Path], Path | None]
    downloads: Callable[[Path], list[tuple[str, Callable[[], None]]]]
    load: Callable[[Path], Parser]
    remedy: str


_LIBRARIES = {
    "stanza": _Library(
        "Stanza",
        stanza_parser.find_model,
        stanza_parser.downloads,
        stanza_parser.StanzaParser,
        "Set STANZA_RESOURCES_DIR to a folder that holds it, or choose spaCy.",
    ),
    "spacy": _Library(
        "spaCy",
        spacy_parser.find_model,
        spacy_parser.downloads,
        spacy_parser.SpacyParser,
        f"Install the {spacy_parser.MODEL} package, or choose another parser.",
    ),
}


def load_parser(name: str, cache: Path | None = None) -> Parser:
    """Load a parser whose model is on this machine, once per process. It never downloads."""
    library = _library(name)
    directory = library.find_model(cache or _default_cache())
    if directory is None:
        raise ParserUnavailable(f"{library.title}'s English model is not on this machine. {library.remedy}")
    return _loaded(name, directory)


def obtain_parser(
    name: str | None = None, cache: Path | None = None, report: Callable[[str], None] = lambda message: None
) -> ParserChoice:
    """Make sure that a parser's model is here, and tell `report` of each download.

    With no name, take Stanza, else spaCy, else none. With a name, take that one or raise ParserUnavailable.
    """
    cache = cache or _default_cache()
    if name == "none":
        return ParserChoice(name, "No parser was asked for, so suggestions use words alone.")
    if name is not None:
        library = _library(name)
        if failure := _obtain(library, cache, report):
            raise ParserUnavailable(f"{failure}. {library.remedy}")
        return ParserChoice(name, f"{library.title} is in use because it was asked for.")
    if not (no_stanza := _obtain(_LIBRARIES["stanza"], cache, report)):
        return ParserChoice("stanza", "Stanza, the default parser, is in use.")
    if not (no_spacy := _obtain(_LIBRARIES["spacy"], cache, report)):
        return ParserChoice("spacy", f"{no_stanza}, so spaCy is in use.")
    return ParserChoice(
        "none", f"No parser is in use, so suggestions use words alone. {no_stanza}; {no_spacy}."
    )


def _default_cache() -> Path:
    return Path(os.environ.get("DEFREVIEW_CACHE") or platformdirs.user_cache_dir("defreview"))


def _library(name: str) -> _Library:
    if name not in _LIBRARIES:
        raise ParserUnavailable(f"There is no parser named '{name}' to load. Choose stanza or spacy.")
    return _LIBRARIES[name]


@functools.cache
def _loaded(name: str, directory: Path) -> Parser:
    library = _LIBRARIES[name]
    try:
        return library.load(directory)
    except Exception as error:  # A damaged model fails in torch, msgpack, a config reader or the library.
        raise ParserUnavailable(
            f"{library.title}'s model in {directory} cannot be loaded ({error}). "
            "Remove or replace that folder, and try again."
        ) from error


def _obtain(library: _Library, cache: Path, report: Callable[[str], None]) -> str:
    """Return why the model cannot be had, or nothing once it is here."""
    if library.find_model(cache):
        return ""
    failures = []
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{library.title.lower()}.lock"):
            for way, download in library.downloads(cache):
                # Another process may have fetched it while this one waited for the lock.
                if library.find_model(cache):
                    break
                report(f"Fetching {library.title}'s English model: {way}")
                try:
                    download()
                except ParserUnavailable as error:
                    failures.append(f"{way}: {error}")
    except OSError as error:
        failures.append(f"{cache} cannot be written: {error.strerror}")
    if library.find_model(cache):
        return ""
    return (
        f"{library.title}'s English model could not be fetched ({'; '.join(failures) or 'it is incomplete'})"
    )
