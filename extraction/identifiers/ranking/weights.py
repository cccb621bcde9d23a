"""The weights that the ranker starts from, in log-odds. Training moves them as far as the gold bears out.

A feature's name begins with the idea that it belongs to. One that is not listed starts at 0.
"""

from collections.abc import Mapping

_SET = {
    "tie": {
        "is": 3.0, "denotes": 3.5, "is called": 3.5, "as": 0.5, "colon": 3.0, "comma": 0.5, "bracket": 1.5,
        "noun follows": 1.0, "noun precedes": 3.0, "comma before": 2.0, "bracket before": 2.5,
        "colon before": 1.0, "is denoted": 3.0, "is given": 2.5, "by": 0.5, "of": 1.0, "far is denoted": 3.5,
        "far is given": 3.0, "far comma": 1.5, "we denote": 2.0, "introduced": 0.8,
        "mention is not the subject": -1.0, "distance": -0.7, "mathematics between": -0.5,
        "another phrase is tied": -0.5, "mention modifies a noun": -1.0,
    },
    "mention": {
        "inside": -2.0, "inside, defined": -2.0, "leading": -1.0, "leading, defined": -1.0, "listed": -0.5,
        "listed, defined": -0.5, "result": -0.5, "applied, defined": -0.3,
    },
    "phrase": {
        "link": 0.5, "part": -1.7, "part of several words": 0.7, "extended": -0.5, "described": -1.5,
        "unparsed": -1.3, "after the": 0.4, "after a": 0.6, "governed by of": -0.3, "not the subject": -1.5,
        "before of": -0.5, "head is ADJ": -1.5, "head is VERB": -1.0, "head is ADV": -2.0,
        "begins with VERB": -0.5, "lacks VERB": 1.0, "lacks ADJ": 0.2, "lacks NOUN": -0.3,
        "begins inside a word": -1.0, "possessor": -1.5,
    },
    "lists": {
        "respective": 3.5, "respective and tied": 0.5, "another's place": -1.5, "tied to another": -1.0,
    },
    "form": {"plural": -1.0, "linked words": -0.5, "fuller term": -2.0},
    "owners": {"other letters": -0.7},
    "scope": {
        "distance": -0.4, "the formula itself": 1.5, "its clause": 1.2, "its sentence": 0.6,
        "just after": 0.5, "later": -0.2, "same paragraph": 0.5, "same section": 0.3, "first definition": 0.3,
        "redefined between": -0.8,
    },
    "kin": {"defined itself": -3.5, "undefined itself": -1.8, "other index": 1.0},
    "formula": {
        "here": 0.3, "elsewhere": -1.2, "rank": -0.7, "agrees": 0.5, "constant": 4.0, "index": 2.0,
        "subscript": 1.2, "function": 1.0, "map": 2.5, "real": 2.5, "complex": 2.5, "whole": 2.5,
        "natural": 2.5, "tuple": 2.0, "array": 2.0, "angle": 1.5, "random": 1.5, "exponential": 2.5,
        "imaginary": 2.5, "coefficient": 1.5, "factorial": 1.0, "modulus": 1.0, "set": 0.5, "container": 0.3,
    },
    "notation": {
        "offered": -1.2, "rank": -0.7, "field": 1.0, "dressed": -0.7, "agrees": 0.7, "head agrees": 0.7,
    },
    "presence": {"absent": -0.7, "nearness": 1.5},
    "topic": {
        "title": 0.0, "heading": -1.0, "nearby": -0.7, "subject": 0.3, "depth": -0.3, "distance": -0.3,
    },
    "initials": {
        "Latin head": 1.0, "Latin modifier": 0.7, "Greek head": 0.3, "subscript": 1.0, "frequent term": -2.0,
    },
    "wording": {
        "discourse": -1.5, "vague": -1.0, "linked somewhere": 0.3, "as a whole phrase": 0.1, "length 1": -0.3,
        "length 3": -0.2, "length 4": -0.4, "length 5": -0.7,
    },
    "memory": {
        "by letter": 1.3, "by family": 1.3, "by role": 1.8, "share": 1.0, "once": -1.0, "known wording": 0.3,
        "letter agrees": 0.3, "role agrees": 1.0,
    },
    "silence": {"always": 3.2, "remarks": 0.3},
}  # fmt: skip
SET_THRESHOLD = 0.2
SET_WEIGHTS = {
    f"{idea}: {name}": weight for idea, weights in _SET.items() for name, weight in weights.items()
}


def set_score(features: Mapping[str, float]) -> float:
    return sum(SET_WEIGHTS.get(name, 0.0) * value for name, value in features.items())
