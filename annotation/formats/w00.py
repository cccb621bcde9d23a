"""The W00 corpus of Jin et al. (2013): parallel files of words and tags, with one sentence a line."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import PurePosixPath

from annotation.formats.conll import tagged_text
from annotation.formats.decoding import decode
from annotation.formats.foreign import ForeignDocument, Tally
from annotation.formats.foreign_records import foreign_records
from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError, Notify
from annotation.formats.records import Labelling, Record
from annotation.formats.sources import Format, Source
from annotation.text.documents import Document, Sentence
from annotation.text.labels import Labels
from annotation.text.rows import labels_over, nearest, runs
from annotation.text.tokenising import sentence_from_words

WORDS, TAGS, META = "annotated.word", "annotated.tag", "annotated.meta"
LARGEST_MEMBER = 20_000_000


def read(data: bytes, source: str, notify: Notify) -> Record:
    """The published zip, as one collection. It has no links, so each definition gets the nearest term."""
    columns = [text.rstrip().split("\n") for text in _members(data, source, notify)]
    sentences: list[Sentence] = []
    labellings = {}
    for number, (words, tags, meta) in enumerate(zip_longest(*columns, fillvalue=""), 1):
        if not (words + tags + meta).strip():
            continue
        sentence = sentence_from_words(words.split())
        labels = _labels(sentence, tags.upper().split(), f"{source}, {TAGS}", number)
        metadata = _position(meta, f"{source}, {META}", number)
        labellings[len(sentences)] = Labelling(labels)
        sentences.append(replace(sentence, paragraph=len(sentences), metadata=metadata))
    if not sentences:
        raise InputError(source, None, f"{WORDS} holds no sentence")
    return Record(Document("W00", tuple(sentences), collection=True), labellings)


def _members(data: bytes, source: str, notify: Notify) -> list[str]:
    texts = []
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {PurePosixPath(member.filename).name.lower(): member for member in archive.infolist()}
            for name in (WORDS, TAGS, META):
                if name not in members:
                    raise InputError(source, None, f"the archive has no {name}, so it is not W00")
                if members[name].file_size > LARGEST_MEMBER:
                    raise InputError(source, None, f"{name} is larger than {LARGEST_MEMBER:,} bytes")
                with archive.open(members[name]) as member:
                    texts.append(decode(member.read(LARGEST_MEMBER), f"{source}, {name}", notify))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(source, None, f"not a zip archive that can be read ({error})") from error
    return texts


def _labels(sentence: Sentence, tags: list[str], source: str, line: int) -> Labels:
    if not tags or len(tags) != len(sentence.tokens):
        raise InputError(source, line, f"{len(tags)} tags for {len(sentence.tokens)} words")
    if unknown := set(tags) - {"TERM", "DEF", "O"}:
        raise InputError(source, line, f"the tag {min(unknown)} is not TERM, DEF or O")
    terms, definitions = runs(tag == "TERM" for tag in tags), runs(tag == "DEF" for tag in tags)
    pairs = [(nearest(definition, terms), definition) for definition in definitions if terms]
    return labels_over(sentence, terms, definitions, pairs)


def _position(meta: str, source: str, line: int) -> dict[str, str | int]:
    try:
        head, section, in_paper, in_section = meta.rsplit("$", 3)
        return {
            "section_name": head.split("$", 1)[1].replace("_", " ").strip(),
            "section_number": int(section),
            "position": int(in_paper),
            "position_in_section": int(in_section),
        }
    except (ValueError, IndexError) as error:
        raise InputError(
            source, line, "expected a flag, a section name and three numbers, with $ between"
        ) from error


def read_files(source: Source) -> Iterator[Record]:
    """A `.word` file with the `.tag` file beside it, and the `.meta` file if there is one."""
    title = title_and_suffix(source.name)[0]
    tag_file, meta_file = source.sibling(f"{title}.tag"), source.sibling(f"{title}.meta")
    if tag_file is None:
        raise InputError(source.name, None, f"its tags are missing; give {title}.tag together with it")
    files = [source, tag_file, *filter(None, [meta_file])]
    document = ForeignDocument(title, collection=True)
    for number, lines in enumerate(zip_longest(*(file.lines() for file in files), fillvalue=(0, "")), 1):
        words, tags = lines[0][1].split(), lines[1][1].split()
        if len(tags) != len(words):
            raise InputError(tag_file.name, number, f"{len(tags)} tags for {len(words)} words")
        if words:
            document.texts.append(tagged_text(words, tags, [number] * len(words)))
            if meta_file:
                document.texts[-1].metadata = _position(lines[2][1], meta_file.name, number)
    return foreign_records(source, [document], Tally(source))


FORMAT = Format("w00", "W00 words and tags", read_files, (".word",))
