"""What merges, what is set aside and what comes first. None of it needs the database."""

import pytest

from extraction.reports.glossary.acronyms import introduced_in
from extraction.reports.glossary.doubts import doubts_across
from extraction.reports.glossary.merging import acronyms_resolve, pair_read
from extraction.reports.glossary.models import Pair
from extraction.reports.glossary.ranking import pairs_rank
from extraction.reports.glossary.spellings import cleaned, key_of
from tests.support.glossary import line


def pairs_of(*marked, confidence=0.8, origin="suggested"):
    """Each sentence is a document of its own."""
    pairs = []
    for number, each in enumerate(marked):
        row = line(each, "")
        for link in row["links"]:
            pair = Pair(document_id=number, sentence_id=number, origin=origin, confidence=confidence)
            for half, index in link.items():
                start, end = row["spans"][index]["start"], row["spans"][index]["end"]
                vars(pair).update({half: row["text"][start:end], f"{half}_start": start, f"{half}_end": end})
            pair_read(pair, row["text"])
            pairs.append(pair)
    texts = [line(each, "")["text"] for each in marked]
    acronyms_resolve(pairs, [(*forms, n, n) for n, text in enumerate(texts) for forms in introduced_in(text)])
    doubts_across(pairs, texts)
    return pairs


def keys_of(*marked, **options):
    return [pair.found_key for pair in pairs_of(*marked, **options)]


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        # Decisions store these keys, so they must not change.
        ("contextfreegrammar", ["context-free grammar", "Context Free Grammars", "contextfree grammar"]),
        ("crf", ["CRF", "CRFs", "CRF's", "C.R.F.", "crf"]),
        ("partofspeech", ["part of speech", "parts-of-speech"]),
        ("corpus", ["corpus", "Corpora"]),
        ("tokenization", ["tokenisation", "Tokenization"]),
        ("cach", ["cache", "caches"]),
        ("godelnumber", ["Gödel number", "Go\u0308del numbers", "“the Godel number”"]),
    ],
)
def test_variants_share_a_key(key, spellings):
    assert {key_of(cleaned(each)) for each in spellings} == {key}


def test_other_terms_do_not():
    terms = ["n", "N", "C", "C++", "C#", "$x_1$", "$x^1$", "σ-algebra", "algebra", "环", "域", "LCS", "LC"]
    terms += ["Model 1", "Model 2", "a" * 70, "a" * 71]
    keys = [key_of(term) for term in terms]
    assert len(set(keys)) == len(terms)
    assert all(key.replace("-", "").isalnum() and key.isascii() and len(key) < 80 for key in keys)


@pytest.mark.parametrize(
    ("span", "spelling"),
    [
        ("Precision of", "Precision"),
        ("WordNet (Miller, 1990)", "WordNet"),
        ("hidden Markov model ( HMM", "hidden Markov model (HMM)"),
        ("grammar G", "grammar"),
        ("tree pair t", "tree pair"),
        ("vitamin C", "vitamin C"),
        ("Model 1", "Model 1"),
        ("...", "..."),
    ],
)
def test_a_models_span_loses_what_it_took_along(span, spelling):
    assert cleaned(span, is_suggested=True) == spelling


def test_acronyms_are_found_where_they_are_introduced():
    text = (
        "We use the parts of speech (POS), a large hidden Markov model (HMMs; see below), "
        "WSD (word sense disambiguation), the results (NLP) and a TreeBank (TB)."
    )
    assert dict(introduced_in(text)) == {
        "POS": "parts of speech",
        "HMM": "hidden Markov model",
        "WSD": "word sense disambiguation",
        "TB": "TreeBank",
    }


def test_an_acronym_joins_its_long_form():
    assert set(
        keys_of(
            "[Conditional random fields (CRFs)] are {undirected graphical models}.",
            "A [CRF] is {a sequence labeller}.",
            "A [conditional random field] is {a model of labels}.",
        )
    ) == {"conditionalrandomfield"}
    assert keys_of("[WER] is the {word error rate}.") == ["worderrorrate"]
    assert keys_of("Named [entity recognition] (NER) is {a task}.") == ["namedentityrecognition"]


def test_initials_alone_merge_only_what_something_else_connects():
    unrelated = ("A [CRF] is {a sequence labeller}.", "[Conditional random fields] are {graphical models}.")
    assert len(set(keys_of(*unrelated))) == 2
    assert len(set(keys_of(*unrelated, origin="curated"))) == 1
    assert len(set(keys_of(unrelated[1], "A [CRF] is {a graphical model of labels}."))) == 1


def test_an_acronym_with_two_long_forms_does_not_fuse_them():
    assert keys_of(
        "[Latent Dirichlet allocation (LDA)] is {a topic model}.",
        "Linear discriminant analysis ([LDA]) is {a projection of features}.",
        "[LDA] is {a popular method}.",
        origin="curated",
    ) == ["latentdirichletallocation", "lineardiscriminantanalysis", "lda"]


@pytest.mark.parametrize(
    ("marked", "doubts"),
    [
        ("A [ring] is {a set}.", [""]),
        ("A [function] is {a relation with one value for each argument}.", [""]),
        ("Here [N] is {the number of words}.", ["symbol"]),
        ("Here [P(w|c)] is {the chance of a word}.", ["symbol"]),
        ("It is n/cef, where [cef] is {the count of a feature}.", ["symbol"]),
        ("[NP] is {a node of the tree}.", ["symbol"]),
        ("The [algorithm] is {a variant of beam search}.", ["vague"]),
        ("Our [parser] is {a variant of beam search}.", ["vague"]),
        ("The [probability] of a tree is {the product of its rules}.", ["vague"]),
        ("[Kay] (1996) gave {a chart generator}, as did Kay (1997).", ["author"]),
        ("The [lexicon] consists {of 400 inflected forms}.", ["fragment"]),
        ("[WordNet] is {a lexical database} and we need {a faster disk}.", ["", "stray"]),
    ],
)
def test_junk_is_set_aside_unless_a_person_marked_it(marked, doubts):
    assert [pair.doubt for pair in pairs_of(marked)] == doubts
    assert {pair.doubt for pair in pairs_of(marked, origin="curated")} == {""}


def test_the_rules_conditions_and_equations_are_definitions():
    marked = (
        "It is [stable] if {for every input it ends}.",
        "The [trace] is {$t = a$}.",
        r"The [arc] is {$\cal I$}.",
    )
    assert [pair.doubt for pair in pairs_of(*marked, confidence=None)] == ["", "", "fragment"]


def test_definitions_are_ranked_and_a_lone_one_has_another_sense():
    pairs = pairs_of(
        "[Precision] is {an important measure that we report}.",
        "[Precision] is {the number of decimal digits stored in a float}.",
        "[Precision] is {the fraction of retrieved documents that are relevant}.",
        "[Precision] is {the share of relevant items among those in a retrieval}.",
    )
    pairs_rank(pairs)
    assert [(pair.rank, pair.sense) for pair in pairs] == [(3, None), (2, 1), (0, 0), (1, 0)]
    pairs[0].origin = "curated"
    pairs_rank(pairs)
    assert pairs[0].rank == 0
