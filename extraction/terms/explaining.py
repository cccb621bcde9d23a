"""What stands behind a model's prediction for one sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from annotation.text.documents import Range, Sentence
from annotation.text.labels import Labels
from annotation.text.rows import runs
from extraction.terms.chains import Marginals, chain_weights
from extraction.terms.crf import CrfLabeller, Workings
from extraction.terms.encoder import EncoderLabeller
from extraction.terms.examples import Example, Labeller
from extraction.terms.feature_words import PATTERN_WORDS, feature_words, sentence_feature_words
from extraction.terms.gate import Summary, anchors
from extraction.terms.patterns import find_matches
from extraction.terms.reading import Reading
from extraction.terms.rules import accepted

SHOWN_ON_EACH_SIDE = 6
PLACES_SHOWN, LONGEST_QUOTE = 3, 40
PARTS = {"T": "term", "D": "definition"}
SURENESS = "how clearly a term and a definition stand out"
WEIGHT_HEADINGS = ("Evidence", "Where", "For", "Against")

Row = tuple[str | float | None, ...]
# Words for a feature, its weight, and the tokens at which it holds.
Weighed = tuple[str, float, Sequence[int]]


@dataclass(frozen=True, slots=True)
class Reasons:
    key: str
    title: str
    headings: Sequence[str]
    rows: Sequence[Row]
    note: str


def reasons_for(labeller: Labeller, example: Example, pairs: Labels) -> list[Reasons]:
    """`pairs` are those that the model suggests, or withholds."""
    if isinstance(labeller, EncoderLabeller):
        return [_of_encoder(example.sentence, labeller.marginals([example])[0])]
    if not isinstance(labeller, CrfLabeller):
        return [_of_rules(example)]
    workings, tags = labeller.workings(example), pairs.tags(example.sentence.tokens)
    marked = {tag: [index for index, own in enumerate(tags) if own == tag] for tag in PARTS}
    return [
        _of_gate(example.sentence, workings),
        *(_of_chain(example.sentence, workings, tag, tokens) for tag, tokens in marked.items() if tokens),
    ]


def _quote(sentence: Sentence, stretch: Range) -> str:
    return sentence.text[sentence.tokens[stretch[0]][0] : sentence.tokens[stretch[1] - 1][1]]


def _where(sentence: Sentence, tokens: set[int]) -> str:
    stretches = runs(index in tokens for index in range(len(sentence.tokens)))
    quotes = list(dict.fromkeys(_quote(sentence, stretch) for stretch in stretches))
    short = [text[:LONGEST_QUOTE] + "…" * (len(text) > LONGEST_QUOTE) for text in quotes[:PLACES_SHOWN]]
    return " · ".join(short + ["…"] * (len(quotes) > PLACES_SHOWN))


def _weightiest(sentence: Sentence, weighed: Iterable[Weighed]) -> list[Row]:
    """The weightiest for, the weightiest against, and the sums of the rest."""
    weights: dict[str, float] = defaultdict(float)
    places: dict[str, set[int]] = defaultdict(set)
    for words, weight, tokens in weighed:
        weights[words] += weight
        places[words].update(tokens)
    ordered = sorted(weights, key=lambda words: (-abs(weights[words]), words))
    pro, contra = ([words for words in ordered if sign * weights[words] > 0] for sign in (1, -1))
    shown = SHOWN_ON_EACH_SIDE
    rows: list[Row] = [
        (words, _where(sentence, places[words]), weights[words], None) for words in pro[:shown]
    ]
    rows += [(words, _where(sentence, places[words]), None, -weights[words]) for words in contra[:shown]]
    if others := len(pro[shown:] + contra[shown:]):
        sums = (float(sum(abs(weights[words]) for words in side[shown:])) for side in (pro, contra))
        rows.append((f"all other evidence ({others:,})", "", *sums))
    return rows


def _weighed(workings: Workings, name: str, weight: float, tokens: Sequence[int], lead: str = "") -> Weighed:
    if words := sentence_feature_words(name):
        return words, weight, ()
    return lead + feature_words(name, PARTS[workings.first_stage[0]]), weight, tokens


def _gate_evidence(workings: Workings) -> Iterator[Weighed]:
    summary, gate = Summary.of(workings.rows, workings.marginals), workings.gate
    yield SURENESS, summary.sureness, ()
    yield _weighed(workings, "bias", gate.intercept, ())
    leads = {"T": "the likeliest term has ", "D": "the likeliest definition starts with "}
    starts = anchors(workings.marginals)
    for name in sorted(summary.features.intersection(gate.weights)):
        tag, _, own = name.partition(": ")
        if "earlier" in (tag, own.partition(": ")[0]):
            yield SURENESS, gate.weights[name], ()
        elif tag in starts:
            yield _weighed(workings, own, gate.weights[name], [starts[tag]], leads[tag])
        else:
            tokens = [index for index, row in enumerate(workings.rows) if name in row]
            yield _weighed(workings, name, gate.weights[name], tokens)


def _of_gate(sentence: Sentence, workings: Workings) -> Reasons:
    return Reasons(
        "sentence",
        "Does the sentence define something?",
        WEIGHT_HEADINGS,
        _weightiest(sentence, _gate_evidence(workings)),
        "The weights were learnt from the labels, and add up to the log odds that the model starts from. "
        "The chance above also counts how sure it is of the words.",
    )


def _of_chain(sentence: Sentence, workings: Workings, tag: str, tokens: Sequence[int]) -> Reasons:
    weights = chain_weights(workings.chains[tag], tag)
    weighed = (
        _weighed(workings, name, weights[name] / len(tokens), [index])
        for index in tokens
        for name in workings.rows[index]
        if name in weights
    )
    return Reasons(
        PARTS[tag],
        f"Why these words for the {PARTS[tag]}?",
        WEIGHT_HEADINGS,
        _weightiest(sentence, weighed),
        f"Weights for marking a word as {PARTS[tag]} rather than leaving it, as a mean over the marked "
        "words. The model also prefers unbroken spans, which is not counted here.",
    )


def _of_rules(example: Example) -> Reasons:
    reading = Reading(example.sentence, example.parse)
    matches = find_matches(reading)
    kept = {match.cue: match for match in accepted(reading, matches)}
    rows: list[Row] = [
        (
            PATTERN_WORDS[match.pattern.name],
            match.pattern.strength,
            *(_quote(example.sentence, stretch) for stretch in (match.cue, match.term, match.definition)),
            "suggested" if match.cue in kept else "turned down",
        )
        for match in (kept.get(match.cue, match) for match in matches)
    ]
    note = (
        "An explicit wording is suggested if its term names a concept and its definition says something. "
        "The others must also state plainly what a term of the field is, or have it in bold or italics."
        if rows
        else "The sentence has none of the wordings that the rules know."
    )
    headings = ("Wording", "Kind", "Cue", "Term", "Definition", "Result")
    return Reasons("wordings", "The wordings that the rules found", headings, rows, note)


def _of_encoder(sentence: Sentence, marginals: Marginals) -> Reasons:
    return Reasons(
        "words",
        "What the encoder makes of each word",
        ("Word", "Term", "Definition"),
        list(zip(sentence.words, marginals["T"], marginals["D"], strict=True)),
        "The encoder is a neural network, and has no features that can be named. "
        "These are its probabilities for each word: they show where it hesitates, but not why.",
    )
