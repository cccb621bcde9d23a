"""Real parsers for tests."""

import functools

from extraction.syntax import ParserUnavailable, load_parser, obtain_parser
from tests.support.needs import lacking


@functools.cache
def _obtain_spacy():
    try:
        obtain_parser("spacy")
    except ParserUnavailable as error:
        return str(error)
    return ""


def spacy_parser():
    """spaCy with its English model, which is fetched into the user's cache on first use."""
    if failure := _obtain_spacy():
        lacking(failure)
    return load_parser("spacy")
