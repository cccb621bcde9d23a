"""The CRF's features in plain words. Features that say much the same get the same words."""

import re
from collections.abc import Callable, Mapping

from extraction.terms.features import IDF_LEVELS
from extraction.terms.grammar_words import EDGE, chunk_words, relation_words, tag_words
from extraction.terms.parse_features import CHUNK_PATTERNS

PATTERN_WORDS = {
    "defined as": "TERM is defined as …",
    "defined by": "TERM is defined by …",
    "define as": "define TERM as …",
    "definition of": "the definition of TERM is …",
    "we mean": "by TERM we mean …",
    "use the term": "use the term TERM for …",
    "is called": "… is called TERM",
    "said to be": "is said to be TERM if …",
    "called": "a … called TERM",
    "refers to": "TERM refers to …",
    "denotes": "TERM denotes …",
    "indicates": "TERM indicates …",
    "measure of": "TERM is a measure of …",
    "consists of": "TERM consists of …",
    "is a": "TERM is a …",
    "is if": "is TERM if …",
    "is": "TERM is …",
    "colon": "TERM: …",
}
_PATTERN = "|".join(PATTERN_WORDS)
_SIDES = {"-1": "after", "+1": "before", "last": "after", "next": "before"}
_ENDS = {"after": "start", "before": "end"}
_FIXED = {
    "signal suffix": "a word with an ending that is common in terms",
    "capitalised": "a word with a capital",
    "capitals": "a word in capitals",
    "mixed case": "a word in mixed case",
    "hyphen": "a hyphen",
    "digit": "a word with a digit",
    "single letter": "a single letter",
    "emphasised": "a word in bold or italics",
    "acronym": "an acronym in brackets",
    "long form": "the long form of an acronym",
    "keyphrase, first use": "the first use of a keyphrase",
    "governor=": "the main word of the sentence",
    "rules: cue": "a cue that the rules accept",
}

Wordings = Mapping[str, Callable[..., str]]


def _quoted(words: str) -> str:
    return " ".join(f"“{word}”" if word != "$" else "a formula" for word in words.split()) or EDGE


def _in_path(path: str, verb: str = "") -> str:
    steps = " in ".join(map(relation_words, reversed(path.split())))
    return (f"a word in {steps}" if steps else "the main word") + (
        f", where the main word is “{verb}”" * bool(verb)
    )


def _rarity(level: str) -> str:
    return f"a {('very common', 'common', 'rare', 'very rare')[4 * int(level) // IDF_LEVELS]} word"


def _beside(side: str, stop: str) -> str:
    if not stop:
        return f"a word with no verb or punctuation {'before' if side == 'last' else 'after'} it"
    return f"a word in the stretch {_SIDES[side]} {'a verb' if stop == 'verb' else _quoted(stop)}"


_OF_SENTENCE: Wordings = {
    "bias": lambda: "the model's general leaning",
    "rules: found": lambda: "the rules find a definition in the sentence",
    f"has ({_PATTERN})": lambda name: f"the sentence has the wording “{PATTERN_WORDS[name]}”",
    f"({'|'.join(map(re.escape, CHUNK_PATTERNS))})": lambda name: (
        f"the sentence has the shape “{name.replace('NP', 'PHRASE')}”"
    ),
    "(?:section_number|section_name|tenth|position|position_in_section)=.*": lambda: (
        "the sentence's place in its document"
    ),
}
_OF_WORD: Wordings = {
    r"word\+0=\$|stem=\$": lambda: "a formula",
    r"word\+0=(.*)": lambda word: f"the word “{word}”",
    "stem=(.*)": lambda stem: f"a word with the stem “{stem}”",
    "suffix=(.*)": lambda ending: f"a word that ends in “{ending}”",
    r"word([-+]1)=(.*)": lambda side, word: f"a word just {_SIDES[side]} {_quoted(word)}",
    r"tag\+0=(.*)": tag_words,
    r"tag([-+]1)=(.*)": lambda side, tag: f"a word just {_SIDES[side]} {tag_words(tag)}",
    r"tags\+0=(\S*) (.*)": lambda last, own: f"{tag_words(own)} just after {tag_words(last)}",
    r"tags\+1=(\S*) (.*)": lambda own, after: f"{tag_words(own)} just before {tag_words(after)}",
    r"tags\+1=": lambda: f"a word just before {EDGE}",
    r"place=(\d)": lambda index: f"word {int(index) + 1} of the sentence",
    "keyphrase, .*": lambda: "a keyphrase of the document",
    "keyphrase of the sentence, .*": lambda: "a keyphrase of the sentence",
    r"idf=(\d)": _rarity,
    "rules: (term|definition)(?: starts)?": lambda part: f"a word that the rules mark as {part}",
    "rules: (term|definition) has ended": lambda part: f"a word just after the rules' {part}",
    f"({_PATTERN}): cue": lambda name: f"the cue of the wording “{PATTERN_WORDS[name]}”",
    f"({_PATTERN}): (term|definition)": lambda name, part: (
        f"a word in the {part}'s place in “{PATTERN_WORDS[name]}”"
    ),
    "(explicit|likely|weak) cue: .*": lambda strength: f"a cue of the {strength} kind",
    "(explicit|likely|weak) (term|definition): .*": lambda strength, part: (
        f"a word in the {part}'s place by a cue of the {strength} kind"
    ),
    r"chunk\+0=(.*)": chunk_words,
    r"chunk([-+]1)=(.*)": lambda side, tag: f"a word just {_SIDES[side]} {chunk_words(tag)}",
    "governor=(.*)": lambda word: f"a word that depends on {_quoted(word)}",
    r"depth=(\d)": lambda depth: f"a word at depth {depth} of the sentence's tree",
    "relation=(.*)": lambda relation: f"a word that serves as {relation_words(relation)}",
    r"branch=(\S*) of (.*)": _in_path,
    "(?:branch|path)=(.*)": _in_path,
    "NP follows (.*)": lambda word: f"a noun phrase after {_quoted(word)}",
    "NP precedes (.*)": lambda words: f"a noun phrase before {_quoted(words)}",
    r"NP is (\S+)(?: of )?": lambda role: f"a noun phrase that is {relation_words(role)}",
    r"NP is (\S+) of (.+)": lambda role, word: f"a noun phrase that is {relation_words(role)} of “{word}”",
    r"NP has  (.*)": lambda tag: f"a noun phrase with no article round {tag_words(tag)}",
    r"NP has (\S+) (.*)": lambda opener, tag: f"a noun phrase with “{opener}” and {tag_words(tag)}",
    "(last|next) verb=": lambda side: f"a word with no verb {'before' if side == 'last' else 'after'} it",
    "(last|next) verb=(.+)": lambda side, verb: f"a word {_SIDES[side]} the verb “{verb}”",
    "(last|next) stop=(.*)": _beside,
}


def _first(wordings: Wordings, name: str) -> str:
    matches = ((re.fullmatch(pattern, name), wording) for pattern, wording in wordings.items())
    return next((wording(*match.groups()) for match, wording in matches if match), "")


def sentence_feature_words(name: str) -> str:
    """Empty unless the feature holds for a whole sentence."""
    return _first(_OF_SENTENCE, name)


def feature_words(name: str, earlier: str) -> str:
    """`earlier` is what the model's first stage finds: "term" or "definition"."""
    if match := re.fullmatch(r"earlier: ([a-z ]+)(?:, \d)?", name):
        return f"a word {match[1].replace('first', 'inside')} the {earlier} that the model found first"
    words = _FIXED.get(name) or sentence_feature_words(name) or _first(_OF_WORD, name) or name
    return re.sub(f"(?:just )?(after|before) {EDGE}", lambda match: f"at the {_ENDS[match[1]]}", words)
