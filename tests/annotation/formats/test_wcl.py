import pytest

from annotation.formats import wcl
from annotation.formats.problems import InputError
from tests.support.marked import marked
from tests.support.needs import shared_path

GOOD = """# ignored
Fire clay:<RGET>\tNP_DT_A\tNP_NN_TARGET\t<VERB>\tVP_VBZ_is\t<GENUS>\tNP_DT_a\t<HYPER>\tNP_NN_clay\t</HYPER>\t\
<REST>\tVP_VVN_set\t_<PRT>\tRP_up\t_</PRT>\tPP_IN_by\tPP_NN_fire\t,_,\tPP_IN_as\tNP_NN_TARGET\tSENT_.
# ignored
Mouse:<RGET>\tNP_NN_TARGET\t<VERB>\tVP_VVZ_squeaks\t<GENUS>
"""
BAD = "# ignored\n!Oslo:NP_NN_file_name\tPP_IN_in\tPP_NP_pre-TARGET\t:_:\tNP_CD_1\n"


def read(good=GOOD, bad=BAD, encoding="utf-8"):
    notes = []
    record = wcl.read(good.encode(encoding), bad.encode(encoding), notes.append)
    shown = [marked(s, record.labellings[n].labels) for n, s in enumerate(record.document.sentences)]
    return shown, [str(note) for note in notes]


def test_the_public_corpus_has_its_known_counts():
    notes = []
    files = (shared_path(f"data/wcl/wiki_{name}.txt").read_bytes() for name in ("good", "bad"))
    record = wcl.read(*files, notes.append)
    pairs = [labelling.labels.has_pair for labelling in record.labellings.values()]
    assert (record.document.title, record.document.collection) == ("WCL", True)
    assert (len(notes), pairs.count(True), pairs.count(False)) == (6, 1772 - 6, 2847)
    assert not [s.text for s in record.document.sentences if "TARGET" in s.text or "HYPER" in s.text]


def test_the_term_is_put_back_and_a_flawed_definition_is_reported():
    assert read() == (
        ["A [fire clay] is {a clay set up by fire , as fire clay} .", "file_name in pre-Oslo : 1"],
        ["wiki_good.txt, line 4: left out the definition of Mouse: it has no <GENUS> with words after it"],
    )


def test_windows_line_ends_utf_16_and_spaces_for_tabs_read_the_same():
    good, bad = (text.replace("\n", "\r\n").replace("\t", "    ") for text in (GOOD, BAD))
    assert read(good, bad, "utf-16") == read()


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        (BAD, GOOD, "are the two files swapped"),
        (GOOD, "", "wiki_bad.txt: the file holds no tagged sentence"),
        (GOOD, BAD + "404: Not Found", "wiki_bad.txt, line 3: expected a term"),
    ],
)
def test_bad_files_are_refused(good, bad, message):
    with pytest.raises(InputError, match=message):
        read(good, bad)
