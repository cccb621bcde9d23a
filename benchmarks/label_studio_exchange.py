"""Sends our export to a real Label Studio, reads its exports back, and fails if spans or links differ.

python benchmarks/label_studio_exchange.py VENV/bin/label-studio W00_dataset.zip
"""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from label_studio_server import LabelStudio, label_studio

from annotation.formats import Record, read_records
from annotation.formats.label_studio import LABELLING_CONFIG
from annotation.formats.stretches import pairs_of
from annotation.formats.writing import write_records

# Each text with its terms and definitions, which are linked in turn. None means not labelled.
AWKWARD = [
    ("Over 𝔽 and 𝕂 , a field is a commutative division ring .", [("field", "a commutative division ring")]),
    (r"The ratio of 𝑎 to 𝑏 is $\frac{a}{b}  \cdot 1$ .", [("ratio", r"$\frac{a}{b}  \cdot 1$")]),
    ("Take 😀 a monoid . It is a semigroup\r\nwith a unit .", [("monoid", "a semigroup\r\nwith a unit")]),
    (
        "Call 𝑥 prime if it generates an ideal that is <b>proper</b> .",
        [("prime", "an ideal"), ("ideal", "proper")],
    ),
    ("We thank the referees .", []),
    ("Nobody has opened this .", None),
]


def awkward_records() -> list[Record]:
    lines = []
    for text, pairs in AWKWARD:
        row: dict[str, object] = {"document": "Awkward text", "text": text}
        if pairs is not None:
            row["spans"] = [
                {"start": text.index(words), "end": text.index(words) + len(words), "label": label}
                for pair in pairs
                for words, label in zip(pair, ("term", "definition"), strict=True)
            ]
            row["links"] = [{"term": 2 * n, "definition": 2 * n + 1} for n in range(len(pairs))]
        lines.append(json.dumps(row))
    return list(read_records("\n".join(lines).encode(), "awkward.jsonl"))


def as_suggestions(record: Record) -> Record:
    labellings = {
        index: replace(labelling, origin="model", author="rules", confidence=0.5)
        for index, labelling in record.labellings.items()
    }
    return replace(record, labellings=labellings)


def facts(records: Sequence[Record]) -> dict[str, set[object]]:
    found: dict[str, set[object]] = {"sentences": set(), "labelled": set(), "spans": set(), "links": set()}
    for record in records:
        title = record.document.title
        found["sentences"] |= {(title, n, s.text, s.tokens) for n, s in enumerate(record.document.sentences)}
        for index, labelling in record.labellings.items():
            found["labelled"].add((title, index, labelling.origin, labelling.confidence))
            found["spans"] |= {(title, index, span) for span in labelling.labels.spans}
        found["links"] |= {(title, pair) for pair in pairs_of(record)[0]}
    return found


def terms(records: Sequence[Record]) -> dict[str, set[object]]:
    return {
        "terms": {
            span.text_in(record.document.sentences[index].text)
            for record in records
            for index, labelling in record.labellings.items()
            for span in labelling.labels.spans
            if span.label == "term"
        }
    }


def compare(title: str, sent: dict[str, set[object]], back: dict[str, set[object]]) -> bool:
    print(f"  {title}: " + ", ".join(f"{len(sent[k] & back[k]):,} of {len(sent[k]):,} {k}" for k in sent))
    for kind in sent:
        for difference in list(sent[kind] ^ back[kind])[:5]:
            print(f"    {'lost' if difference in sent[kind] else 'gained'}: {difference}")
    return all(sent[kind] == back[kind] for kind in sent)


def send(server: LabelStudio, title: str, records: Sequence[Record]) -> int:
    project = server.create_project(title, LABELLING_CONFIG)
    counts = server.import_file(project, "tasks.json", b"".join(write_records(records, "label-studio")))
    print(f"{title}: it took " + ", ".join(f"{count:,} {kind}s" for kind, count in counts.items()))
    return project


def fetch(server: LabelStudio, project: int, kind: str) -> list[Record]:
    name = "export.conll" if kind == "CONLL2003" else "export.json"
    return list(read_records(server.export(project, kind), name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("w00", type=Path)
    arguments = parser.parse_args()
    awkward = awkward_records()
    answers = [*read_records(arguments.w00.read_bytes(), arguments.w00.name), *awkward]
    suggestions = list(map(as_suggestions, awkward))
    without_links = {kind: found for kind, found in facts(answers).items() if kind != "links"}
    # Its CoNLL has one tag for a token, so the text whose spans overlap stays out of that comparison.
    flat = [replace(r, labellings={n: r.labellings[n] for n in range(4)}) for r in awkward]
    with label_studio(arguments.program) as server:
        print(f"Label Studio {server.version()}")
        project = send(server, "W00 and awkward text", answers)
        same = [
            compare("JSON", facts(answers), facts(fetch(server, project, "JSON"))),
            compare("JSON-MIN", without_links, facts(fetch(server, project, "JSON_MIN"))),
        ]
        project = send(server, "Suggestions", suggestions)
        snapshot = list(read_records(server.snapshot(project), "snapshot.json"))
        same.append(compare("snapshot", facts(suggestions), facts(snapshot)))
        # Its JSON only repeats our offsets. To write CoNLL it has to count them itself.
        project = send(server, "Terms after astral letters", flat)
        same.append(compare("CoNLL", terms(flat), terms(fetch(server, project, "CONLL2003"))))
    if not all(same):
        sys.exit("What came back differs.")
    print("Everything came back the same.")


if __name__ == "__main__":
    main()
