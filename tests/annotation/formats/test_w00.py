import io
import zipfile
from collections import Counter

import pytest

from annotation.formats import w00
from annotation.formats.problems import InputError
from annotation.text.labels import Link
from tests.support.marked import marked
from tests.support.needs import shared_path

FILES = {
    "word": "Café means coffee , but now tea is a leaf\nNothing here\n",
    "tag": "TERM O DEF O O O TERM O DEF DEF\nO O\n",
    "meta": "1 $ Costs_in_$ $ 2 $ 18 $ 3\n0 $ OUT $ -1 $ 2 $ 2\n",
}


def read(encoding="utf-8", **changes):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (FILES | changes).items():
            if text is not None:
                archive.writestr(f"W00_dataset/annotated.{name}", text.encode(encoding))
    return w00.read(data.getvalue(), "w00.zip", lambda note: None)


def test_the_public_corpus_has_its_known_counts():
    record = w00.read(shared_path("data/w00/W00_dataset.zip").read_bytes(), "w00.zip", pytest.fail)
    labels = [record.labellings[index].labels for index in range(len(record.document.sentences))]
    tags = Counter(
        t for s, own in zip(record.document.sentences, labels, strict=True) for t in own.tags(s.tokens)
    )
    assert (record.document.title, record.document.collection, len(labels)) == ("W00", True, 2184)
    assert sum(own.has_pair for own in labels) == 729
    assert sum(bool(own.spans) and not own.has_pair for own in labels) == 25
    assert tags == {"T": 1999, "D": 11871, "O": 53639}


def test_each_definition_gets_the_nearest_term():
    record = read()
    sentence, labels = record.document.sentences[0], record.labellings[0].labels
    assert marked(sentence, labels) == "[Café] means {coffee} , but now [tea] is {a leaf}"
    assert labels.links == (Link(0, 1), Link(2, 3))
    assert sentence.metadata == {
        "section_name": "Costs in $",
        "section_number": 2,
        "position": 18,
        "position_in_section": 3,
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_the_same(encoding):
    assert read(encoding, **{name: text.replace("\n", "\r\n\r\n") for name, text in FILES.items()}) == read()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tag": None}, "w00.zip: the archive has no annotated.tag"),
        ({"tag": FILES["tag"].replace("\nO O", "")}, "annotated.tag, line 2: 0 tags for 2 words"),
        ({"tag": FILES["tag"].replace("DEF", "GLOSS")}, "annotated.tag, line 1: the tag GLOSS"),
        ({"meta": "1 $ Abstract"}, "annotated.meta, line 1: expected"),
        (dict.fromkeys(FILES, ""), "holds no sentence"),
        ({"word": " " * (w00.LARGEST_MEMBER + 1)}, "annotated.word is larger than"),
    ],
)
def test_a_bad_archive_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        read(**changes)


def test_another_kind_of_file_is_refused():
    with pytest.raises(InputError, match=r"page\.html: not a zip"):
        w00.read(b"<html>Not found</html>", "page.html", pytest.fail)
