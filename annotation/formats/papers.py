"""Reads JSON Lines with one paper a line: its title, and sections that list their sentences."""

import re
from collections.abc import Iterator
from itertools import count

from annotation.formats.bibliographic import listed, metadata
from annotation.formats.json_fields import Fields
from annotation.formats.json_rows import streamed_rows
from annotation.formats.naming import MAX_TITLE_LENGTH
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.walking import END_MATTER
from annotation.text.composing import Passage
from annotation.text.documents import Document, Formula, Range, Sentence
from annotation.text.splitting import SentenceTooLongError, check_length
from annotation.text.tokenising import find_formulae, tokenise

_KEYS = ("title", "sections", "year", "venue", "categories", "authors")
_STRING_OR_BRACKET = re.compile(r'"((?:[^"\\\n]|\\.)*+)"(\s*:)?|[][{}]|"')
_NO_FORMULA = re.compile(r'\$[ ,.)?]|[ (,]\$|\\[][]|"')
_ESCAPES = {"&quot;": '"', "&apos;": "'", "&lt;": "<", "&gt;": ">", "&amp;": "&"}
# Text that was once XML may still hold its escapes; a soft hyphen is what is left of a line's end.
_LEFTOVERS = re.compile("|".join(_ESCAPES) + "|\xad ")


def read(source: Source) -> Iterator[Record]:
    for fields, _ in streamed_rows(source):
        document = _document(fields)
        if document.sentences:
            yield Record(document)
        else:
            fields.note(f"skipped {document.title!r}, which has no sentences")


def _document(paper: Fields) -> Document:
    if "sections" not in paper:
        raise paper.error(f'"sections" is missing; the keys are {list(paper.data)[:10]}')
    titles: list[str] = []
    sentences: list[Sentence] = []
    formulae: list[Formula] = []
    fids = count()
    for section, title, texts in _sections(paper):
        for text in texts:
            places = _formulae(text)
            sentence = Sentence(text, tokenise(text, formulae=places), (), len(titles), len(titles))
            try:
                check_length(sentence)
            except SentenceTooLongError as error:
                section.note(f"skipped, because {error}")
                continue
            for start, end in places:
                token = sentence.tokens.index((start, end))
                formulae.append(Formula(next(fids), text[start + 1 : end - 1], len(sentences), token))
            sentences.append(sentence)
        titles.append(title)
    others = paper.cleaned({key: paper.data[key] for key in paper.data if key not in _KEYS and key in paper})
    known = metadata(
        date=str(paper.data.get("year")),
        venue=paper.text("venue", ""),
        categories=_names(paper, "categories"),
        authors=_names(paper, "authors"),
    )
    title = _clean(paper.text("title", "")) or str(others.get("id", f"Paper on line {paper.line}"))
    return Document(
        title[:MAX_TITLE_LENGTH], tuple(sentences), tuple(formulae), tuple(titles), metadata=others | known
    )


def _sections(paper: Fields) -> Iterator[tuple[Fields, str, list[str]]]:
    """Those that have sentences of their own."""
    earlier: set[tuple[str, ...]] = set()
    wordless = 0
    for section in paper.children("sections"):
        if "sentences" not in section:
            raise section.error(f'"sentences" is missing; the keys are {list(section.data)[:10]}')
        title = _clean(section.text("title", ""))[:MAX_TITLE_LENGTH]
        given = [_clean(text) for text in section.texts("sentences")]
        texts = [text for text in given if any(map(str.isalnum, text))]
        wordless += len(given) - len(texts)
        if END_MATTER.fullmatch(title):
            section.note(f"left out {title!r}")
        elif tuple(texts) in earlier:
            section.note(f"left out {title!r}, which repeats an earlier section")
        elif texts:
            earlier.add(tuple(texts))
            yield section, title, texts
    if wordless:
        paper.note(f"sentences without a letter or digit left out: {wordless}")


def _clean(text: str) -> str:
    passage = Passage()
    passage.write(_LEFTOVERS.sub(lambda found: _ESCAPES.get(found[0], ""), text))
    return passage.text.rstrip()


def _formulae(text: str) -> list[Range]:
    """Papers on language are full of other dollars, as in `PRP$` and `f($x,$y)`, which touch a word."""
    return [
        (start, end)
        for start, end in (find_formulae(text) if "$" in text else ())
        if not (text[start - 1 : start] + text[end : end + 1]).strip(" ()[],.;:?!-'’\"“”")
        and not _NO_FORMULA.search(text, start, end)
    ]


def _names(paper: Fields, key: str) -> list[str]:
    if isinstance(paper.data.get(key), str):
        return listed(paper.text(key))
    return [
        str(item.get("name", "") if isinstance(item, dict) else item)
        for item in paper.cleaned(paper.items(key))
    ]


def _recognises(head: str) -> bool:
    """The first object has `sections` and no `text` of its own. It may be longer than the head."""
    head = head.lstrip("\ufeff \t\r\n[")
    keys = set()
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(head):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth <= 0 or token[0] == '"':
            break
        if depth == 1 and token[2]:
            keys.add(token[1])
    return head.startswith("{") and "sections" in keys and "text" not in keys


FORMAT = Format("papers", "JSON Lines with sections", read, (), _recognises)
