"""The feature classes that come from chunks and from the tree."""

import re

from extraction.syntax.parses import ROOT
from extraction.terms.evidence import Evidence, Found, everywhere, window

LONGEST_PATH = 4
CHUNK_PATTERNS = {
    name: re.compile(pattern)
    for name, pattern in {
        "NP : NP": r"NP : NP",
        "NP is NP": r"NP is(?: \S+){0,2} NP",
        "NP is NP that": r"NP is(?: \S+){0,2} NP (?:that|of|which)",
        "NP or NP": r"NP or NP",
        "known as NP": r"known as NP",
        "NP ( NP )": r"NP \((?: \S+){0,3} NP \)",
        "NP defined NP": r"NP (?:\S+ )?defined (?:by|as)(?: \S+){0,2} NP",
    }.items()
}
_SIGNALS = {"are": "is"} | {
    word: word for word in ("is", "that", "of", "which", "known", "defined", "as", "by")
}


def chunk_tags(evidence: Evidence) -> Found:
    tags = ["O"] * evidence.size
    for start, end, kind in evidence.chunks:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return window("chunk", tags, (-1, 0, 1))


def chunk_patterns(evidence: Evidence) -> Found:
    symbols = [
        word if kind in ("PUNCT", "CCONJ") else ""
        for word, kind in zip(evidence.lower, evidence.classes, strict=True)
    ]
    for start, _, kind in evidence.chunks:
        symbols[start] = kind
    line = " ".join(filter(None, map(_SIGNALS.get, evidence.lower, symbols)))
    for name, pattern in CHUNK_PATTERNS.items():
        if pattern.search(line):
            yield from everywhere(evidence, name)


def governors(evidence: Evidence) -> Found:
    if parse := evidence.parse:
        for index, head in enumerate(parse.heads):
            yield index, f"governor={evidence.word(head)}"


def depths(evidence: Evidence) -> Found:
    if tree := evidence.tree:
        for index, depth in enumerate(tree.depths):
            yield index, f"depth={min(depth, 8)}"


def paths(evidence: Evidence) -> Found:
    if not (evidence.parse and evidence.tree):
        return
    heads, relations = evidence.parse.heads, evidence.parse.relations
    # From the root down: a path's top says which part of the clause a word is in, however deep it lies.
    paths: dict[int, tuple[str, ...]] = {}
    roots: dict[int, int] = {}
    for index in sorted(range(evidence.size), key=evidence.tree.depths.__getitem__):
        head = heads[index]
        paths[index] = () if head == ROOT else (*paths[head], relations[index])[:LONGEST_PATH]
        roots[index] = roots.get(head, index)
        verb = evidence.lemmas[roots[index]]
        yield index, f"relation={relations[index]}"
        yield index, f"path={' '.join(paths[index])}"
        yield index, f"branch={' '.join(paths[index][:1])}"
        yield index, f"branch={' '.join(paths[index][:1])} of {verb}"


def noun_phrases(evidence: Evidence) -> Found:
    """Each word of a noun phrase learns what stands round the phrase, and its role in the clause."""
    word, parse = evidence.word, evidence.parse
    for start, end in evidence.phrases:
        head = end - 1
        names = [f"NP follows {word(start - 1)}", f"NP precedes {word(end)}"]
        names.append(f"NP precedes {word(end)} {word(end + 1)}")
        if parse:
            head = max(index for index in range(start, end) if not start <= parse.heads[index] < end)
            role, governor = parse.relations[head], parse.heads[head]
            names += (
                f"NP is {role}",
                f"NP is {role} of {'' if governor == ROOT else evidence.lemmas[governor]}",
            )
        opener = word(start) if evidence.classes[start] in ("DET", "PRON") else ""
        names.append(f"NP has {opener} {evidence.tags[head]}")
        for index in range(start, end):
            if evidence.classes[index] != "DET":
                yield from ((index, name) for name in names)


def landmarks(evidence: Evidence) -> Found:
    """The nearest verb on either side, and the nearest thing that could end a phrase."""
    for side, order in (("last", range(evidence.size)), ("next", reversed(range(evidence.size)))):
        verb, stop = f"{side} verb=", f"{side} stop="
        for index in order:
            yield index, verb
            yield index, stop
            if evidence.classes[index] in ("VERB", "AUX"):
                verb, stop = f"{side} verb={evidence.lemmas[index]}", f"{side} stop=verb"
            elif evidence.classes[index] in ("PUNCT", "CCONJ", "SCONJ") and evidence.lower[index] != "-":
                stop = f"{side} stop={evidence.lower[index]}"
