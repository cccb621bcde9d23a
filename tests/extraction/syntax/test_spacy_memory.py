from annotation.text.tokenising import sentence_from_words
from extraction.syntax import spacy_parser as module
from tests.support.parsers import spacy_parser


def test_words_are_forgotten_and_parses_stay_the_same(monkeypatch):
    monkeypatch.setattr(module, "SENTENCES_REMEMBERED", 1)
    parser, plain = (
        spacy_parser(),
        [sentence_from_words(["The", "sheaves", "were", "glued", "together", "."])],
    )
    first, sizes = parser.parse(plain), set()
    for turn in range(3):
        parser.parse([sentence_from_words([f"ring{turn}x{number}s" for number in range(50)])])
        assert parser.parse(plain) == first
        sizes.add(len(parser._nlp.vocab.strings))
    assert len(sizes) == 1
