import pytest

from annotation.formats import deft
from annotation.formats.problems import InputError, ignore
from annotation.text.labels import FarLink, Link


def block(start, *stretches):
    """Each stretch is its words, then perhaps a tag, an id, a root and a relation."""
    lines = []
    for words, *marks in stretches:
        tag, entity, root, relation = marks or ("O", "-1", "-1", "0")
        for number, word in enumerate(words.split()):
            start -= word in ",."
            bio = tag if tag == "O" else f"{'I' if number else 'B'}-{tag}"
            cells = [word, "source", start, start + len(word), bio, entity, root, relation]
            lines.append("\t ".join(map(str, cells)))
            start += len(word) + 1
    return "\n".join(lines) + "\n\n"


def read(files, notify=ignore):
    return list(deft.read_files({path: text.encode() for path, text in files.items()}, notify))


def marked(record, index):
    text = record.document.sentences[index].text
    return [(span.label, span.text_in(text)) for span in record.labellings[index].labels.spans]


PUMPS = block(
    100,
    ("Carriers", "Definition", "T1", "T2", "Direct-Defines"),
    (", called",),
    ("pumps", "Term", "T2", "0", "0"),
    ("or",),
    ("ports", "Alias-Term", "T3", "T2", "AKA"),
    (",",),
    ("move ions", "Definition-frag", "T1-frag", "T1", "fragment"),
    (".",),
)


def test_a_fragment_is_a_piece_of_its_span_and_other_labels_are_nothing():
    (record,) = read({"train/cells.deft": PUMPS})
    assert record.document.sentences[0].text == "Carriers, called pumps or ports, move ions."
    assert marked(record, 0) == [("definition", "Carriers move ions"), ("term", "pumps")]
    assert record.labellings[0].labels.links == (Link(term=1, definition=0),)


def test_train_and_dev_merge_in_the_excerpts_order_and_the_most_labelled_copy_stays():
    notes = []
    bare = block(100, ("Carriers , called pumps or ports , move ions .",))
    files = {"dev/cells.deft": block(97, ("5 .",)) + bare, "train/cells.deft": PUMPS + block(0, ("Hello .",))}
    (record,) = read(files | {"train/more.deft": bare}, notes.append)
    assert [sentence.words[0] for sentence in record.document.sentences] == ["Hello", "Carriers"]
    assert [len(marked(record, index)) for index in (0, 1)] == [0, 2]
    assert [note.message for note in notes] == ["left out 1 numbering stubs and 2 repeats"]


def test_a_link_through_a_reference_becomes_a_far_link_on_each_side():
    def naming(root, relation):
        reference = ("These", "Referential-Definition", "T2", root, relation)
        return block(20, reference, ("are",), ("loams", "Term", "T3", "0", "0"))

    text = block(0, ("Some soils mix", "Definition", "T1", "0", "0"))
    (record,) = read({"soil.deft": text + naming("T1", "Refers-To") + naming("T3", "Indirect-Defines")})
    first, second = record.document.sentences
    assert record.labellings[0].labels.far_links == (FarLink(0, second.id, 10, 15),)
    assert record.labellings[1].labels.far_links == (FarLink(0, first.id, 0, 14),)


def test_a_broken_row_is_named():
    with pytest.raises(InputError, match=r"train/cells\.deft, line 12: expected a word"):
        read({"train/cells.deft": PUMPS + "word\tsource\n"})
