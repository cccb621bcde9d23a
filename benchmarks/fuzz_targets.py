"""What fuzz_parsers.py runs: each parser with its seeds, and what must hold of whatever it returns."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import PurePath

from annotation.formats import (
    InputError,
    Record,
    read_gold,
    read_records,
    read_run,
    write_gold,
    write_records,
    write_run,
)
from annotation.formats.registry import READERS
from annotation.formats.sources import Source
from annotation.formats.writing import WRITERS
from annotation.text.tex import find_identifiers, locate_identifiers, normalise_identifier

# Stands between the two files of a format that has two.
BETWEEN = b"\n<<<>>>\n"
TWO_FILES = {"brat": (".ann", ".txt"), "w00": (".word", ".tag")}
FORMULAE = [
    r"\sum_{i=1}^{n} \dot{q_{i}} \mathbf{x}^{\mu} S' E_{\mathrm{k}}",
    r"\int_0^\infty f(x)\,\mathrm{d}x = \frac{\partial u}{\partial t} \text{ if } n \in \mathbb{N}",
    r"\begin{pmatrix} a & {\rm b} \\ \hat\alpha_1 & \operatorname{tr}\left( T_{\mu\nu} \right) \end{pmatrix}",
    "x₁ α² \\sqrt[3]{\\boldsymbol{\\theta}} % comment",
]
LINES = [
    {
        "id": "a",
        "document": "Rings",
        "text": "Over 𝔽, a ring is a set $R$ with sums. It has a unit.",
        "spans": [
            {"start": 10, "end": 14, "label": "term"},
            {"start": 18, "end": 37, "label": "definition", "pieces": [[18, 23], [28, 37]]},
        ],
        "links": [{"term": 0, "definition": 1}],
        "far_links": [{"span": 0, "sentence": "b", "start": 0, "end": 6}],
        "marks": [{"start": 10, "end": 14, "kind": "link", "target": "Ring"}],
        "identifiers": [{"identifier": "R", "fid": 0, "definiens": "set", "wikidata": "Q36161"}],
    },
    {
        "id": "b",
        "document": "Rings",
        "text": "Unital rings.",
        "spans": [],
        "origin": "model",
        "confidence": 0.5,
    },
]
GOLD = [
    {
        "definitions": {"m": [{"Q11423": "mass (physics)"}, "weight"]},
        "formula": {"qID": "1", "oldId": "2", "fid": "0", "math_inputtex": "E=m", "title": "Mass"},
    }
]


@dataclass(frozen=True)
class Target:
    check: Callable[[bytes], None]
    seeds: Sequence[bytes]


def check_tex(data: bytes) -> None:
    tex = data.decode(errors="replace")
    places = sorted(place for _, place in locate_identifiers(tex))
    assert all(0 <= start < end <= len(tex) for start, end in places), "a place outside the formula"
    assert all(before[1] <= after[0] for before, after in pairwise(places)), "places overlap"
    assert all(name.strip() for name in find_identifiers(tex)), "an empty identifier"
    normal = normalise_identifier(tex)
    assert normalise_identifier(normal) == normal, "normalising twice differs from once"


def check_record(record: Record) -> None:
    sentences = record.document.sentences
    assert sentences, "no sentence"
    for index, sentence in enumerate(sentences):
        edges = [edge for token in sentence.tokens for edge in token]
        assert edges and edges == sorted(edges) and edges[0] >= 0 and edges[-1] <= len(sentence.text), (
            "tokens"
        )
        assert all(start < end for start, end in sentence.tokens), "an empty token"
        assert "\0" not in sentence.text and sentence.text.encode(), "text that no database takes"
        if labelling := record.labellings.get(index):
            spans, (starts, ends) = labelling.labels.spans, zip(*sentence.tokens, strict=True)
            pieces = [piece for span in spans for piece in span.ranges]
            assert all(start in starts and end in ends and start < end for start, end in pieces), "spans"
            kinds = {
                (spans[link.term].label, spans[link.definition].label) for link in labelling.labels.links
            }
            assert kinds <= {("term", "definition")}, "links"


def check_labels(format: str, data: bytes) -> None:
    """A file is refused, or gives sound records, which any format can write and read back."""
    own, _, other = data.partition(BETWEEN) if format in TWO_FILES else (data, b"", b"")
    suffix, other_suffix = TWO_FILES.get(format, (".txt", None))

    def sibling(path: str) -> Source | None:
        return Source(path, partial(io.BytesIO, other)) if PurePath(path).suffix == other_suffix else None

    try:
        # The reader itself, since `read_records` would pass off a crash as bad input.
        records = list(
            READERS[format].read(Source(f"file{suffix}", partial(io.BytesIO, own), sibling=sibling))
        )
    except InputError:
        return
    for record in records:
        check_record(record)
    if records:
        other_format = list(WRITERS)[zlib.crc32(data) % len(WRITERS)]
        written = b"".join(write_records(records, other_format))
        has_content = any(record.labellings for record in records) or other_format != "conll"
        if has_content and not any(each.excluded for record in records for each in record.document.sentences):
            name = f"file{WRITERS[other_format].ending}"
            assert list(read_records(written, name, format=other_format)), f"{other_format} came back empty"


def check_gold(data: bytes) -> None:
    with suppress(InputError):
        gold = read_gold(data, "gold.json")
        written = write_gold(gold)
        assert write_gold(read_gold(written.encode(), "gold.json")) == written, "gold changes on a round trip"


def check_run(data: bytes) -> None:
    with suppress(InputError):
        written = write_run(read_run(data, "run.csv"))
        assert write_run(read_run(written.encode(), "run.csv")) == written, "a run changes on a round trip"


def _seed(records: Sequence[Record], format: str) -> bytes:
    written = b"".join(write_records(records, format))
    if not zipfile.is_zipfile(io.BytesIO(written)):
        return written
    archive = zipfile.ZipFile(io.BytesIO(written))
    return BETWEEN.join(archive.read(name) for name in sorted(archive.namelist()) if name.startswith("Rings"))


def targets() -> dict[str, Target]:
    lines = "\n".join(map(json.dumps, LINES)).encode()
    records = list(read_records(lines, "seed.jsonl"))
    seeds = {format: [_seed(records, format)] for format in WRITERS}
    seeds["jsonl"].append(lines)
    seeds["w00"] = [b"A ring is a set .\nNo .\n" + BETWEEN + b"O TERM O DEF DEF O\nO O\n"]
    seeds["csv"] = [b'Sentence;Term;Definition;Year\n"A ring is a set, $R$.";ring;a set;2001\nNo.;;;\n']
    return {
        "tex": Target(check_tex, [tex.encode() for tex in FORMULAE]),
        **{format: Target(partial(check_labels, format), own) for format, own in seeds.items()},
        "gold": Target(check_gold, [json.dumps(GOLD).encode()]),
        "run": Target(
            check_run, [b'qId,title,identifier,definiens\n1,Mass,m,"mass, at rest"\n1,Mass,E,=x\n']
        ),
    }
