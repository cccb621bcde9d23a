import io
import json
import tarfile

import pytest

from annotation.formats import symlink
from annotation.formats.problems import InputError
from tests.support.needs import shared_path


def paragraph(number, text, *pairs):
    entities, relations = {}, {}
    for index, pair in enumerate(pairs):
        for label, words in zip(("PRIMARY", "SYMBOL"), pair, strict=True):
            start = text.rindex(words)
            entities[f"{label}{index}"] = {"label": label, "start": start, "end": start + len(words)}
        relations[f"R{index}"] = {"label": "Direct", "arg0": f"PRIMARY{index}", "arg1": f"SYMBOL{index}"}
    paper = {"document": "1234.5678v1.On_rest_mass", "paragraph": f"paragraph_{number}"}
    return paper | {"text": text, "entity": entities, "relation": relations}


def archive(*paragraphs):
    content = json.dumps(dict(enumerate(paragraphs))).encode()
    member = tarfile.TarInfo("train/physics.json")
    member.size = len(content)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_a_paper():
    data = archive(
        paragraph(
            10,
            "Here the \\emph{rest - frame} mass ~ \\ cite { a } gives\n"
            "\\begin{equation} E = m_0 c^2 \\label{e} \\end{equation} , an `` energy '' .",
            ("the \\emph{rest - frame} mass", "m_0"),
            ("energy", "m_0 c^2"),
        ),
        paragraph(9, "We begin ( slowly ) with $t$ ."),
    )
    notes = []
    (record,) = symlink.read(data, "train.tar.gz", notes.append)
    assert record.document.title == "On rest mass"
    assert [(sentence.paragraph, sentence.text) for sentence in record.document.sentences] == [
        (0, "We begin (slowly) with $t$."),
        (1, "Here the rest-frame mass [citation] gives $E = m_0 c^2$, an “energy”."),
    ]
    (gold,) = record.gold
    (meaning,) = gold.meanings
    assert (gold.fid, meaning.identifier, meaning.definientia[0].text) == (1, "m_{0}", "rest-frame mass")
    assert [note.message for note in notes] == [
        "kept 1 of 2 Direct relations; 1 dropped because the symbol is not one identifier"
    ]


@pytest.mark.parametrize(
    ("data", "cause"), [(b"Text.", "not a tar"), (archive(), "no Symlink")], ids=["text", "empty"]
)
def test_other_files_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        list(symlink.read(data, "train.tar.gz", print))


def test_the_corpus():
    notes = []
    records = list(symlink.read(shared_path("data/symlink/train.tar.gz").read_bytes(), "train", notes.append))
    assert len(records) == 95
    assert "of 8,200 Direct relations" in notes[-1].message
    qids = [gold.qid for record in records for gold in record.gold]
    assert len(set(qids)) == len(qids) > 3000
    for record in records:
        for gold in record.gold:
            for definiens in (each for meaning in gold.meanings for each in meaning.definientia):
                starts, ends = zip(*record.document.sentences[definiens.place.sentence].tokens, strict=True)
                assert definiens.place.start in starts
                assert definiens.place.end in ends
