"""CoNLL-U, with a BIO tag in MISC or, in CoNLL-U Plus, in a column of its own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, groupby

from annotation.formats.bio import spans_from_tags, tags_from_labels
from annotation.formats.foreign import Answer, ForeignDocument, ForeignText, Tally, Where
from annotation.formats.foreign_cutting import with_whole_formulae
from annotation.formats.foreign_records import foreign_records
from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.stretches import labellings_of, on_one_line, visible_tokens
from annotation.text.documents import Range

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
TAG_NAMES = ("ner", "ne", "name", "bio")
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")


@dataclass(slots=True)
class _Token:
    line: int
    form: str
    tag: str | None
    space: str


@dataclass(slots=True)
class _Growing:
    """A document's sentences as one text, so that its paragraphs survive."""

    title: str
    line: int
    parts: list[str] = field(default_factory=list)
    sentences: list[Range] = field(default_factory=list)
    tokens: list[Range] = field(default_factory=list)
    answer: Answer = field(default_factory=Answer)

    def add(self, text: str, ranges: list[Range], tokens: list[_Token], *, new_paragraph: bool) -> None:
        separator = "" if not self.parts else "\n\n" if new_paragraph else " "
        shift = (self.sentences[-1][1] if self.sentences else 0) + len(separator)
        self.parts += [separator, text]
        self.sentences.append((shift, shift + len(text)))
        self.tokens += [(start + shift, end + shift) for start, end in with_whole_formulae(text, ranges)]
        if all(token.tag is None for token in tokens):
            self.answer.unseen.append(self.sentences[-1])
        moved = [(start + shift, end + shift) for start, end in ranges]
        self.answer.spans += spans_from_tags(moved, [t.tag or "O" for t in tokens], [t.line for t in tokens])

    def document(self) -> ForeignDocument:
        text = ForeignText("".join(self.parts), Where(self.line), [self.answer])
        text.sentences, text.tokens = self.sentences, self.tokens
        return ForeignDocument(self.title, [text])


def read(source: Source) -> Iterator[Record]:
    title, tally = title_and_suffix(source.name)[0], Tally(source)
    columns: tuple[str, ...] = COLUMNS
    documents: list[_Growing] = []
    comments: dict[str, str] = {}
    declared = False
    for filled, group in groupby(source.lines(), key=lambda line: bool(line[1].strip())):
        rows = []
        for number, line in group if filled else ():
            if line.startswith("#"):
                key, _, value = line[1:].partition("=")
                comments[key.strip().lower()] = value.strip()
            else:
                rows.append((number, line))
        if names := comments.pop("global.columns", ""):
            columns = tuple(name.lower().rpartition(":")[2] for name in names.split())
        if not (tokens := list(_tokens(rows, columns, source, tally))):
            continue
        if comments.keys() & {"newdoc", "newdoc id"} or not documents:
            declared |= bool(comments.keys() & {"newdoc", "newdoc id"})
            unnamed = f"{title} {len(documents) + 1}" if documents else title
            documents.append(_Growing(comments.get("newdoc id") or unnamed, tokens[0].line))
        text, ranges = _aligned(comments.get("text"), tokens, source)
        documents[-1].add(text, ranges, tokens, new_paragraph=bool(comments.keys() & {"newpar", "newpar id"}))
        comments = {}
    whole = [document.document() for document in documents]
    for document in whole:
        document.collection = not declared
    return foreign_records(source, whole, tally)


def _tokens(
    rows: list[tuple[int, str]], columns: tuple[str, ...], source: Source, tally: Tally
) -> Iterator[_Token]:
    """Surface tokens: `don't` stands for the words that follow it, and takes the first tag among them."""
    covering, covered = _Token(0, "", None, ""), 0
    for number, line in rows:
        cells = line.rstrip().split("\t")
        row = dict(zip(columns, cells, strict=False))
        identity = _ID.fullmatch(row.get("id", "1").strip())
        if len(cells) != len(columns) or not identity or not row.get("form", "").strip():
            cause = f"expected a number, a token and {len(columns) - 2} more columns, with tabs between"
            raise InputError(source.name, number, cause)
        misc = {k.lower(): v for k, _, v in (item.partition("=") for item in row.get("misc", "").split("|"))}
        if "entity" in misc:
            tally.add(
                "skipped coreference brackets; spans are read from BIO tags, such as NER=B-term", number
            )
        tag = next((found[name] for found in (row, misc) for name in TAG_NAMES if name in found), None)
        if identity[2] == ".":
            continue
        if not identity[2] and int(identity[1]) <= covered:
            covering.tag = covering.tag if covering.tag not in (None, "O", "_") else tag or covering.tag
            continue
        space = "" if misc.get("spaceafter", "").lower() == "no" else " "
        covering = _Token(number, row["form"].strip(), tag, space)
        covered = int(identity[3] or 0)
        yield covering


def _aligned(text: str | None, tokens: list[_Token], source: Source) -> tuple[str, list[Range]]:
    """The sentence's text, from its comment if that spells the tokens, and their places in it."""
    if text is not None:
        ranges, position = [], 0
        for token in tokens:
            start = text.find(token.form, position)
            if start < 0 or text[position:start].strip():
                break
            position = start + len(token.form)
            ranges.append((start, position))
        if len(ranges) == len(tokens) and position == len(text):
            return text, ranges
        Where(tokens[0].line).tell(source, "the tokens do not spell the text above them; kept the tokens")
    return _aligned("".join(token.form + token.space for token in tokens).rstrip(), tokens, source)


def recognises(head: str) -> bool:
    first = next((line for line in head.split("\n") if line.strip() and not line.startswith("#")), "")
    return head.startswith("# global.columns") or bool(re.match(r"1(?:-\d)?(?:\t[^\t]+){9}\s*$", first))


def write(records: Iterable[Record]) -> Iterator[str]:
    """A sentence that is not labelled has no tags."""
    numbers = count(1)
    for record in records:
        labellings = labellings_of(record)
        rows = [f"# newdoc id = {' '.join(record.document.title.split())}"]
        paragraph = None
        for index, sentence in enumerate(record.document.sentences):
            if not (tokens := visible_tokens(sentence)):
                continue
            rows += ["# newpar"] * (sentence.paragraph != paragraph)
            paragraph = sentence.paragraph
            rows += [f"# sent_id = {next(numbers)}", f"# text = {on_one_line(sentence.text).strip()}"]
            tags = tags_from_labels(labellings[index].labels, tokens) if index in labellings else []
            rows += [*_rows(sentence.text, tokens, tags), ""]
        yield "\n".join([*rows, ""])


def _rows(text: str, tokens: list[Range], tags: list[str]) -> Iterator[str]:
    starts = {start for start, _ in tokens}
    for index, (start, end) in enumerate(tokens):
        misc = [f"NER={tag}" for tag in tags[index : index + 1]] + ["SpaceAfter=No"] * (end in starts)
        yield "\t".join([str(index + 1), on_one_line(text[start:end]), *"_" * 7, "|".join(misc) or "_"])


FORMAT = Format("conllu", "CoNLL-U", read, (".conllu", ".conllup"), recognises)
