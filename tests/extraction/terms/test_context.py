from dataclasses import replace

from annotation.text.documents import Document, Sentence
from annotation.text.tokenising import tokenise
from extraction.terms import Example, contexts_in, make_labeller
from extraction.terms.evidence import KEYPHRASES, Frequencies
from extraction.terms.features import sentence_features


def sentence(text, **more):
    return Sentence(text, tokenise(text), **more)


FREQUENCIES = Frequencies.of([sentence(f"We study results, part {n}.") for n in range(20)])
PAPER = Document(
    "Sheaves",
    (
        sentence("We study results on a coherent sheaf."),
        *(sentence(f"The results need lemma{n} and tool{n}.", section=0) for n in range(20)),
        sentence("Coherent sheaf results follow.", section=1),
    ),
    sections=("Tools", "Main Results"),
)


def features(example, kind):
    rows = sentence_features(example, [kind], FREQUENCIES)
    return {word: set(row) - {"bias"} for word, row in zip(example.sentence.words, rows, strict=True)}


def test_keyphrases_recur_in_the_document_and_are_rare_elsewhere():
    contexts = contexts_in(PAPER)
    assert len(FREQUENCIES.keyphrases(contexts[0].phrases)) == KEYPHRASES
    first, last = (features(Example(PAPER.sentences[n], None, context=contexts[n]), "FC3") for n in (0, -1))
    assert {"keyphrase, first use"} < first["sheaf"]
    assert last["sheaf"] == first["sheaf"] - {"keyphrase, first use"}
    assert last["results"] == last["follow"] == set()


def test_position_is_off_unless_asked_for():
    assert "FC5" not in make_labeller("crf").settings["feature_classes"]
    assert "FC5" in make_labeller("crf", including=["FC5"]).settings["feature_classes"]
    last = Example(PAPER.sentences[-1], None, context=contexts_in(PAPER)[-1])
    assert features(last, "FC5")["follow"] == {"section_number=1", "section_name=main results", "tenth=9"}


def test_in_a_collection_position_comes_from_the_sentence():
    assert set(contexts_in(replace(PAPER, collection=True))) == {None}
    given = {"section_name": "Method", "section_number": 2, "position": 40, "position_in_section": "?"}
    assert features(Example(sentence("Yes", metadata=given), None), "FC5") == {
        "Yes": {"section_name=method", "section_number=2", "position=6"}
    }
