"""Reads the Symlink corpus (Lai et al. 2022): a document per paper, and its symbols' descriptions as gold."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from annotation.formats.archives import Entry, Unpacker, is_tar
from annotation.formats.decoding import decode
from annotation.formats.json_fields import Fields
from annotation.formats.litter import is_system_litter
from annotation.formats.problems import InputError, Note, Notify
from annotation.formats.records import Record
from annotation.formats.sources import Source
from annotation.formats.symlink_prose import Prose, render, repair_tex
from annotation.text.composing import Composition, compose
from annotation.text.meanings import Definiens, GoldFormula, Meaning
from annotation.text.splitting import SentenceTooLongError
from annotation.text.tex import find_identifiers, normalise_identifier

_ARTICLE = re.compile(r"^\s*(?:(?:an?|the)\s+)?", re.IGNORECASE)
_BIBLIOGRAPHY = re.compile(r"\\\s?bib(?:item|info|field)")
_KEPT = "kept"


@dataclass(frozen=True, slots=True)
class _Relation:
    """A kept relation, which is also the key of its description's place."""

    paragraph: str
    fid: int
    identifier: str
    start: int
    end: int


def read(data: bytes, source: str, notify: Notify) -> Iterator[Record]:
    """From a tar archive of the corpus's JSON files."""
    with Unpacker() as unpacker:
        archive = unpacker.decompressed(Entry.of(data, source))
        if not is_tar(archive.head()):
            raise InputError(source, None, "not a tar archive")
        files = {
            member.name: Source(member.name, member.open).data()
            for path, member in unpacker.members(archive, notify).items()
            if path.endswith(".json") and not is_system_litter(path)
        }
    return read_files(files, notify, source)


def read_files(files: Mapping[str, bytes], notify: Notify, source: str = "Symlink") -> Iterator[Record]:
    """From the JSON files by name; `source` names them as a whole."""
    papers: dict[str, list[Fields]] = defaultdict(list)
    for name in sorted(files):
        paragraphs = Fields.parse(decode(files[name], name, notify), name, None, notify)
        for paragraph in map(paragraphs.child, paragraphs.data):
            papers[paragraph.text("document")].append(paragraph)
    if not papers:
        raise InputError(source, None, "there are no Symlink paragraphs in it")
    outcomes: Counter[str] = Counter()
    for name in sorted(papers):
        try:
            record = _paper(name, sorted(papers[name], key=_position), outcomes)
        except SentenceTooLongError as error:
            raise InputError(source, None, f"in {name}, {error}") from error
        if record.document.sentences:
            yield record
    kept = outcomes.pop(_KEPT, 0)
    reasons = "".join(f"; {number:,} dropped because {reason}" for reason, number in outcomes.most_common())
    notify(Note(source, None, f"kept {kept:,} of {kept + outcomes.total():,} Direct relations{reasons}"))


def _position(paragraph: Fields) -> tuple[int, str]:
    """Sorts paragraph_9 before paragraph_10."""
    return len(paragraph.text("paragraph")), paragraph.text("paragraph")


def _paper(name: str, paragraphs: list[Fields], outcomes: Counter[str]) -> Record:
    fids = count()
    passages = []
    relations: list[_Relation] = []
    for paragraph in paragraphs:
        text = paragraph.text("text")
        pairs = list(_direct_pairs(paragraph, text))
        if not pairs and _BIBLIOGRAPHY.search(text):
            continue
        prose = render(text, (offset for pair in pairs for offset in pair), fids)
        passages.append(prose.passage)
        for start, end, symbol_start, symbol_end in pairs:
            identifier = _identifier(text[symbol_start:symbol_end])
            left, right = _description(prose, start, end)
            if identifier is None:
                outcomes["the symbol is not one identifier"] += 1
            elif symbol_start not in prose.fids:
                outcomes["the symbol stands outside any formula of the prose"] += 1
            elif left >= right:
                outcomes["the description is not in the prose"] += 1
            else:
                outcomes[_KEPT] += 1
                fid = prose.fids[symbol_start]
                relations.append(_Relation(paragraph.text("paragraph"), fid, identifier, left, right))
                prose.passage.anchors[relations[-1]] = (left, right)
    arxiv_id, title = re.split(r"(?<=v\d)\.|$", name, maxsplit=1)
    metadata = {"arxiv": arxiv_id, "topic": paragraphs[0].text("topic", "")}
    composition = compose(re.sub("_+", " ", title).strip() or name, passages, metadata=metadata)
    return Record(composition.document, gold=_gold(relations, composition, arxiv_id))


def _direct_pairs(paragraph: Fields, text: str) -> Iterator[tuple[int, int, int, int]]:
    """The offsets of each description and of its symbol. They rule where an entity's `text` disagrees."""
    entities, relations = paragraph.child("entity"), paragraph.child("relation")
    for relation in map(relations.child, relations.data):
        if relation.text("label") == "Direct":
            ends = [entities.child(relation.text(key)) for key in ("arg0", "arg1")]
            description, symbol = sorted(ends, key=lambda entity: entity.text("label") == "SYMBOL")
            offsets = (
                description.count("start"),
                description.count("end"),
                symbol.count("start"),
                symbol.count("end"),
            )
            if max(offsets) > len(text):
                raise relation.error("an entity's offsets lie outside the text")
            yield offsets


def _identifier(symbol: str) -> str | None:
    tex = repair_tex(symbol.strip().strip("$"))
    found = find_identifiers(tex)
    return found[0] if len(found) == 1 and normalise_identifier(tex) == found[0] else None


def _description(prose: Prose, start: int, end: int) -> tuple[int, int]:
    """Its offsets in the passage, without a leading article; they are equal if it begins inside a formula."""
    left, right = prose.offsets[start], prose.offsets[end]
    words = prose.passage.text[left:right].rstrip()
    if start in prose.in_formula or not any(character.isalnum() for character in words):
        return left, left
    return left + len(words) - len(_ARTICLE.sub("", words)), left + len(words)


def _gold(relations: list[_Relation], composition: Composition, arxiv_id: str) -> tuple[GoldFormula, ...]:
    """The unit is a paragraph and an identifier, so all its descriptions go to its first formula there."""
    document = composition.document
    homes: dict[tuple[str, str], int] = {}
    paragraphs = {}
    found: dict[int, dict[str, dict[str, Definiens]]] = defaultdict(lambda: defaultdict(dict))
    for relation in sorted(relations, key=lambda relation: (relation.fid, relation.start)):
        fid = homes.setdefault((relation.paragraph, relation.identifier), relation.fid)
        paragraphs[fid] = relation.paragraph
        place = composition.places[relation]
        words = document.sentences[place.sentence].text[place.start : place.end]
        found[fid][relation.identifier].setdefault(words, Definiens(words, evidence="located", place=place))
    return tuple(
        GoldFormula(
            f"{arxiv_id}-{formula.fid}",
            document.title,
            formula.fid,
            formula.tex,
            tuple(
                Meaning(name, "defined", tuple(each.values())) for name, each in found[formula.fid].items()
            ),
            extra={"paragraph": paragraphs[formula.fid]},
        )
        for formula in document.formulae
        if formula.fid in found
    )
