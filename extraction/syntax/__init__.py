"""Stanza and spaCy behind one interface, and the chunks and phrases of their parses."""

from extraction.syntax.choosing import PARSERS, ParserChoice, load_parser, obtain_parser
from extraction.syntax.chunking import Chunk, chunks, noun_phrases
from extraction.syntax.downloads import ParserUnavailable
from extraction.syntax.parses import Parse, Parser
from extraction.syntax.phrases import phrase_ranges

__all__ = [
    "PARSERS",
    "Chunk",
    "Parse",
    "Parser",
    "ParserChoice",
    "ParserUnavailable",
    "chunks",
    "load_parser",
    "noun_phrases",
    "obtain_parser",
    "phrase_ranges",
]
