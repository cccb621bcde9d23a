"""Real parsers for tests."""

import functools
import os
from unittest import mock

from annotation.text.tokenising import sentence_from_words
from extraction.syntax import Parse, ParserUnavailable, load_parser, obtain_parser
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


def stanza_parser(directory):
    with mock.patch.dict(os.environ, STANZA_RESOURCES_DIR=str(directory)):
        return load_parser("stanza")


def written_parse(scheme, tokens):
    """A sentence and its parse, from `word/universal tag/head/relation` with heads counted from 1."""
    words, classes, heads, relations = zip(*(token.rsplit("/", 3) for token in tokens.split()), strict=True)
    parse = Parse(scheme, words, classes, classes, tuple(int(head) - 1 for head in heads), relations)
    return sentence_from_words(words), parse
