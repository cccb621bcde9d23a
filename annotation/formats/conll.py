"""CoNLL BIO: one token and its tag on each line, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from annotation.formats.bio import OUTSIDE, is_tag, spans_from_tags, tags_from_labels
from annotation.formats.foreign import Answer, ForeignDocument, ForeignText, Tally, Where
from annotation.formats.foreign_records import foreign_records
from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.stretches import labellings_of, on_one_line, visible_tokens
from annotation.text.tokenising import sentence_from_words

DOCUMENT_START = "-DOCSTART-"
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id\s*=(.*))?")
_COMMENT = re.compile(r"#\s*newdoc\b|#\s*[\w.:]+(?: id)?\s*=")
_HEADER = re.compile(r"(?i)(?:word|token|form|text)s?")


def _cells(line: str) -> list[str]:
    # With tabs between the columns, a token may hold spaces, as a formula does.
    if "\t" in line.strip():
        return [cell.strip() for cell in line.strip().split("\t")]
    return re.split(" +", line.strip())


def _is_comment(line: str) -> bool:
    """`#` can be a token too, and then has a tag."""
    if not line.startswith("#") or "\t" in line.strip():
        return False
    cells = _cells(line)
    return bool(_COMMENT.match(line)) or not (len(cells) == 2 or is_tag(cells[-1]))


def _columns(rows: list[list[str]]) -> tuple[int, int, list[int]]:
    """The usual number of columns, which holds the token, and which hold tags."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    usual = [row for row in rows if len(row) == width]
    token = int(width > 2 and all(row[0].isdecimal() for row in usual[1:] or usual))
    tagged = [c for c in range(token + 1, width) if sum(is_tag(row[c]) for row in usual) * 2 > len(usual)]
    return width, token, tagged or [width - 1]


def read(source: Source) -> Iterator[Record]:
    title, tally = title_and_suffix(source.name)[0], Tally(source)
    lines = [(number, line.lstrip("\ufeff")) for number, line in source.lines()]
    rows = [_cells(line) for _, line in lines if line.strip() and not _is_comment(line)]
    rows = [row for row in rows if row[0] != DOCUMENT_START]
    if not rows:
        return iter(())
    width, token, (*others, tag) = _columns(rows)
    for other in others:
        if any(row[other] not in OUTSIDE for row in rows if len(row) == width):
            tally.add(f"skipped the tags in column {other + 1}, and read those in column {tag + 1}", None)
    documents = [ForeignDocument("")]
    sentence: list[tuple[int, str, str]] = []
    for number, line in [*lines, (0, "")]:
        cells = _cells(line)
        opening = _NEW_DOCUMENT.match(line)
        if opening or cells[0] == DOCUMENT_START or not line.strip():
            if sentence:
                documents[-1].texts.append(_text(sentence))
                sentence = []
            if line.strip():
                documents.append(ForeignDocument((opening[1] or "").strip() if opening else ""))
        elif _is_comment(line):
            tally.add("skipped a comment", number)
        elif line[0].isspace() and len(cells) == width - 1 and is_tag(cells[-1]):
            tally.add("skipped a token that is only white space", number)
        elif len(cells) != width or width < 2 or not cells[token]:
            expected = f"{width} columns, like most lines" if width > 1 else "a token and a tag"
            raise InputError(source.name, number, f"expected {expected}, but found {line.strip()[:60]!r}")
        elif cells == rows[0] and _HEADER.fullmatch(cells[token]) and _is_heading(cells[tag]):
            tally.add("skipped the names of the columns", number)
        else:
            sentence.append((number, cells[token], cells[tag]))
    documents = [document for document in documents if document.texts]
    for number, document in enumerate(documents, 1):
        document.collection = len(documents) == 1 and not document.title
        document.title = document.title or (title if len(documents) == 1 else f"{title} {number}")
    return foreign_records(source, documents, tally)


def _is_heading(cell: str) -> bool:
    return cell.lower().rstrip("s") in ("tag", "label", "ner", "ner_tag", "bio")


def _text(rows: list[tuple[int, str, str]]) -> ForeignText:
    lines, words, tags = zip(*rows, strict=True)
    return tagged_text(words, tags, lines)


def tagged_text(words: Iterable[str], tags: Iterable[str], lines: Iterable[int]) -> ForeignText:
    """A sentence from its tokens, with each one's tag and line."""
    sentence, numbers = sentence_from_words(list(words)), list(lines)
    answer = Answer(list(spans_from_tags(sentence.tokens, list(tags), numbers)))
    whole = [(0, len(sentence.text))]
    return ForeignText(sentence.text, Where(numbers[0]), [answer], sentences=whole, tokens=sentence.tokens)


def recognises(head: str) -> bool:
    lines = [line for line in head.split("\n")[:500] if line.strip() and not _is_comment(line)]
    rows = [_cells(line) for line in lines]
    # A table of sentences may have classes such as D and O. A token with spaces is a formula.
    if sum(any(cell.count(" ") > 1 and "$" not in cell for cell in row) for row in rows) * 2 >= len(rows):
        return False
    tagged = sum(len(row) < 10 and any(map(is_tag, row[1:])) for row in rows)
    return (
        len(rows) > 1 and tagged >= 0.9 * len(rows) - 1 and tagged > 1 and len(set(map(len, rows[1:-1]))) < 3
    )


def write(records: Iterable[Record]) -> Iterator[str]:
    """Only labelled sentences: the others would read as having no definition."""
    for record in records:
        rows = []
        for index, labelling in sorted(labellings_of(record).items()):
            sentence = record.document.sentences[index]
            tokens = visible_tokens(sentence)
            words = [sentence.text[start:end] for start, end in tokens]
            tags = tags_from_labels(labelling.labels, tokens)
            rows += [f"{on_one_line(word)}\t{tag}" for word, tag in zip(words, tags, strict=True)]
            rows.append("")
        if rows:
            yield "\n".join([f"{DOCUMENT_START}\tO", "", *rows, ""])


FORMAT = Format("conll", "CoNLL BIO", read, (".conll", ".bio", ".iob", ".iob2", ".bioes"), recognises)
