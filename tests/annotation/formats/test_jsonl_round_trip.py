import json
import random
from dataclasses import replace

from annotation.formats.jsonl import write_record
from annotation.formats.reading import read_records
from annotation.formats.records import Labelling, Record
from annotation.text.documents import Document, Formula, Mark, is_formula
from annotation.text.labels import FarLink, Labels, Link, Span
from annotation.text.meanings import Candidate, Definiens, GoldFormula, Meaning, Place
from annotation.text.tokenising import sentence_from_words

WORDS = ["𝔽", "ring", "Gödel", ".", "The", "$x_i$", "$a + 𝛂$", '"', "\\", "a\u2028b", "😀", "$", "x\r\ny"]


def some(chance, make, most=2):
    return tuple(make() for _ in range(chance.randint(0, most)))


def metadata(chance):
    return chance.choice([{}, {"year": 2013, "tags": ["𝔽", None, {"weight": 0.5}]}])


def random_sentence(chance, index):
    sentence = sentence_from_words(chance.choices(WORDS, k=chance.randint(3, 8)))

    def mark():
        start = chance.randrange(len(sentence.text))
        return Mark(start, start + 1, *chance.choice([("italic",), ("subscript",), ("link", "Ring 𝔽")]))

    return replace(
        sentence,
        marks=some(chance, mark),
        paragraph=index // 2,
        section=chance.choice([None, 0, 1, 2]),
        id=chance.choice(["", f"s_{index}", str(index + 1)]),
        excluded=chance.random() < 0.2,
        metadata=metadata(chance),
    )


def random_labelling(chance, sentence, others):
    def span():
        pieces = chance.sample(sentence.tokens, chance.randint(1, 2))
        return Span.over(pieces, chance.choice(["term", "definition"]))

    spans = some(chance, span, 4)
    links = [
        Link(term, definition)
        for term, first in enumerate(spans)
        for definition, second in enumerate(spans)
        if (first.label, second.label) == ("term", "definition") and chance.random() < 0.7
    ]
    far_links = [FarLink(0, other.id, *other.tokens[0]) for other in others if spans and other.id]
    return Labelling(
        Labels(spans, tuple(links), tuple(far_links[:2])),
        chance.choice(["curated", "answer", "model"]),
        chance.choice(["", "crf 3"]),
        chance.choice([None, 0.0, chance.random()]),
    )


def random_record(chance):
    sentences = tuple(random_sentence(chance, index) for index in range(chance.randint(1, 5)))
    formulae = []
    for index, sentence in enumerate(sentences):
        tokens = [n for n, word in enumerate(sentence.words) if is_formula(word) and chance.random() < 0.9]
        for token in [*tokens, *some(chance, lambda: None, 1)]:
            tex = "y" if token is None else sentence.words[token][1:-1]
            external_id = chance.choice(["", "eq:1"])
            formulae.append(Formula(2 * len(formulae), tex, index, token, chance.random() < 0.5, external_id))

    def place():
        index = chance.randrange(len(sentences))
        return chance.choice([None, Place(index, *chance.choice(sentences[index].tokens))])

    def definiens():
        return Definiens(
            chance.choice(["", " mass ", "𝔽"]),
            chance.choice(["", "Q11423"]),
            chance.choice(["located", "inferred", "unrecorded"]),
            place(),
            some(chance, lambda: "weight"),
            chance.random() < 0.3,
        )

    def meanings():
        return tuple(
            Meaning(
                name, chance.choice(["open", "defined", "meaningless", "struck"]), some(chance, definiens)
            )
            for name in chance.sample(["x_{i}", "\\alpha", "m"], chance.randint(0, 3))
        )

    def candidate():
        fid = chance.choice([None, *(formula.fid for formula in formulae)])
        link, item, source = chance.choice([("", "", "the title"), ("Mass", "Q11423", "")])
        return Candidate("m", "mass", chance.random(), True, fid, place(), place(), link, item, source)

    gold = tuple(
        GoldFormula(
            chance.choice(["", "7"]),
            chance.choice(["Rings", "Rings_"]),
            formula.fid,
            chance.choice([formula.tex, " z "]),
            meanings(),
            chance.random() < 0.5,
            metadata(chance),
        )
        for formula in formulae
        if chance.random() < 0.5
    )
    labellings = {
        index: random_labelling(chance, sentence, sentences[:index] + sentences[index + 1 :])
        for index, sentence in enumerate(sentences)
        if chance.random() < 0.7
    }
    sections = ("Examples", "Laws", "Examples", "Empty")
    document = Document(
        "Rings", sentences, tuple(formulae), sections, chance.random() < 0.5, metadata(chance)
    )
    return Record(document, labellings, gold, meanings(), some(chance, candidate, 4))


def by_score(record):
    return replace(record, candidates=tuple(sorted(record.candidates, key=lambda item: item.score)))


def test_nothing_is_lost_and_namesakes_stay_apart():
    chance = random.Random(7)
    records = [random_record(chance) for _ in range(400)]
    written = "".join(line for record in records for line in write_record(record))
    notes = []

    read = list(read_records(written.encode(), "export.jsonl", notify=notes.append))

    assert len(written.splitlines()) == sum(len(record.document.sentences) for record in records)
    for before, after in zip(records, read, strict=True):
        assert by_score(after) == by_score(before)
    assert "".join(line for record in read for line in write_record(record)) == written
    assert not notes


def test_an_ordinary_line_is_short_and_holds_only_the_answers():
    sentence = replace(sentence_from_words(["$m$", "is", "mass"]), id="s_1")
    record = Record(
        Document("Rings", (sentence,), (Formula(0, "m", 0, 0),)),
        {0: Labelling(Labels(), "model")},
        candidates=(Candidate("m", "mass", 0.93, fid=0), Candidate("m", "is", 0.1, answer=False, fid=0)),
    )
    assert [json.loads(line) for line in write_record(record)] == [
        {
            "id": "s_1",
            "document": "Rings",
            "origin": "model",
            "text": "$m$ is mass",
            "spans": [],
            "links": [],
            "identifiers": [{"identifier": "m", "fid": 0, "definiens": "mass", "score": 0.93}],
            "tokens": [[0, 3], [4, 6], [7, 11]],
            "paragraph": 0,
            "formulae": [{"fid": 0, "tex": "m", "token": 0}],
            "document_start": {},
        }
    ]
