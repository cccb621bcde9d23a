"""The parsers' tags and relations in plain words."""


def _by_label(wordings: dict[str, str]) -> dict[str, str]:
    return {label: words for words, labels in wordings.items() for label in labels.split()}


# Penn Treebank tags, and the classes that are guessed without a parser.
_TAGS = _by_label(
    {
        "a noun": "NN NOUN",
        "a plural noun": "NNS",
        "a name": "NNP NNPS PROPN",
        "an adjective": "JJ JJR JJS ADJ AFX",
        "an adverb": "RB RBR RBS ADV",
        "a verb": "VB VBP VERB",
        "a verb in -s": "VBZ",
        "a verb in the past tense": "VBD",
        "a past participle": "VBN",
        "a verb in -ing": "VBG",
        "an auxiliary verb": "MD AUX",
        "an article or the like": "DT PDT DET",
        "a preposition": "IN ADP RP",
        "a conjunction": "CC CCONJ SCONJ",
        "a pronoun": "PRP PRP$ PRON EX",
        "a word like “which”": "WDT WP WP$ WRB",
        "“to”": "TO PART",
        "a possessive ending": "POS",
        "a number": "CD NUM LS",
        "a comma": ",",
        "a full stop": ".",
        "a colon or dash": ":",
        "a hyphen": "HYPH",
        "an opening bracket": "-LRB-",
        "a closing bracket": "-RRB-",
        "a quotation mark": "`` ''",
        "a punctuation mark": "PUNCT NFP",
        "a symbol or foreign word": "SYM FW XX X ADD GW UH $ #",
    }
)
# Universal Dependencies, and spaCy's own labels.
_RELATIONS = _by_label(
    {
        "the subject": "nsubj csubj expl",
        "the passive subject": "nsubjpass nsubj:pass csubjpass csubj:pass",
        "the object": "obj dobj iobj dative",
        "the complement": "attr acomp oprd",
        "a complement clause": "ccomp xcomp pcomp",
        "a prepositional phrase": "prep obl nmod agent",
        "a preposition's object": "pobj",
        "a preposition": "case prt",
        "a relative clause": "relcl acl:relcl",
        "a clause on a noun": "acl",
        "an adverbial clause": "advcl",
        "an adverbial": "advmod npadvmod neg",
        "an adjective": "amod",
        "a part of a compound": "compound flat fixed",
        "a determiner": "det predet poss",
        "a number": "nummod quantmod",
        "an apposition": "appos",
        "a later item of a list": "conj list",
        "a conjunction": "cc preconj mark",
        "an auxiliary": "aux auxpass",
        "the verb “to be”": "cop",
        "punctuation": "punct",
        "an aside": "parataxis discourse intj meta",
        "the main word": "root ROOT",
        "a loose part": "dep",
    }
)
_CHUNKS = {
    "NP": "a noun phrase",
    "VP": "a verb group",
    "PP": "a prepositional phrase",
    "ADJP": "an adjective phrase",
    "ADVP": "an adverb phrase",
    "SBAR": "a subordinate clause",
}
EDGE = "the sentence's edge"


def tag_words(tag: str) -> str:
    return _TAGS.get(tag, f"a word tagged {tag}") if tag else EDGE


def relation_words(relation: str) -> str:
    return _RELATIONS.get(relation) or _RELATIONS.get(relation.partition(":")[0], f"the part “{relation}”")


def chunk_words(tag: str) -> str:
    if tag in ("", "O"):
        return "a word between phrases" if tag else EDGE
    place, _, kind = tag.partition("-")
    return f"{'the first' if place == 'B' else 'a later'} word of {_CHUNKS[kind]}"
