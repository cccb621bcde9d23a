"""Simulates labelling DEFT in each order of the queue. Run `defreview corpora add deft` first."""

import argparse
import random
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean

from deft_examples import deft_documents

from defreview.charts import Curve, curve_chart
from extraction.scoring.tokens import TermScores, compare
from extraction.terms import Example, Labeller, NotEnoughLabels, make_labeller
from extraction.terms.ordering import (
    DOCUMENT,
    LIKELY,
    RANDOM,
    UNCERTAIN,
    Ordering,
    Waiting,
    chance_of_definition,
)

TITLES = {
    UNCERTAIN: "Most uncertain first",
    LIKELY: "Likely definitions first",
    DOCUMENT: "As in the document",
    RANDOM: "At random",
}
# The model is trained and scored when so many sentences are labelled.
STEPS = (100, 200, 400, 600, 800)
HELD_OUT, POOL = 10, 20
RANDOM_SHARE = 10
STYLES = Path(__file__).parent.parent / "static" / "css"
SVG = 'xmlns="http://www.w3.org/2000/svg"'


@dataclass(frozen=True)
class Point:
    """After a step: macro F1 on the held-out documents, and the share of definitions among the labelled."""

    f1: float
    definitions: float


def simulate(
    order: str, pool: Sequence[Example], held_out: Sequence[Example], *, model: str, seed: int
) -> list[Point]:
    """The corpus's labels stand in for a person's. As in a new project, the rules suggest at first."""
    texts = {number: example.sentence.text for number, example in enumerate(pool)}
    labeller: Labeller = make_labeller("rules")
    labelled: list[int] = []
    examples: list[Example] = []
    points = []
    for step in STEPS:
        left = sorted(texts.keys() - labelled)
        waiting = [Waiting(number, 0, number) for number in left]
        if order in (LIKELY, UNCERTAIN):
            found = labeller.predict([pool[number] for number in left])
            is_measured = bool(labeller.settings)
            chances = (
                chance_of_definition(p.labels.has_pair, p.confidence if is_measured else None) for p in found
            )
            waiting = [
                Waiting(number, 0, number, chance) for number, chance in zip(left, chances, strict=True)
            ]
        name, share = (DOCUMENT, 100) if order == RANDOM else (order, RANDOM_SHARE)
        ordering = Ordering(name, share, step - len(labelled), seed)
        recent = [texts[number] for number in labelled[-ordering.size :]]
        for place in ordering.places(waiting, texts, served=len(labelled), recent=recent):
            labelled.append(place.id)
            examples.append(replace(pool[place.id], picked=place.reason == UNCERTAIN))

        with suppress(NotEnoughLabels):
            labeller = make_labeller(model, seed).fit(examples)
        pairs = zip(held_out, labeller.predict(held_out), strict=True)
        scores = TermScores.pool(compare(each.sentence, each.labels, found.labels) for each, found in pairs)
        points.append(Point(scores.macro_f1, fmean(example.labels.has_pair for example in examples)))
    return points


def labels_to_reach(target: float, curve: Sequence[float]) -> float | None:
    """Where the curve, straight between its steps, comes up to the target for good."""
    if curve[-1] < target:
        return None
    for (step, score), (next_step, next_score) in reversed(list(pairwise(zip(STEPS, curve, strict=True)))):
        if score < target:
            return step + (next_step - step) * (target - score) / (next_score - score)
    return STEPS[0]


def table(runs: Mapping[str, Sequence[Sequence[Point]]], means: Mapping[str, Sequence[float]]) -> str:
    rows = [["Order", *map(str, STEPS), "Seeds' range at the end", "Labels to match random", "Definitions"]]
    rows.append(["---"] * len(rows[0]))
    for order, curves in runs.items():
        last = [curve[-1] for curve in curves]
        needed = labels_to_reach(means[RANDOM][-1], means[order])
        rows.append(
            [
                TITLES[order],
                *(f"{mean:.3f}" for mean in means[order]),
                f"{min(point.f1 for point in last):.3f}–{max(point.f1 for point in last):.3f}",
                "not reached" if needed is None else f"{needed:.0f}",
                f"{fmean(point.definitions for point in last):.0%}",
            ]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def chart_file(means: Mapping[str, Sequence[float]]) -> str:
    """The site's chart with the site's styles, so it follows the reader's light or dark scheme."""
    curves = [Curve(TITLES[order], list(zip(STEPS, scores, strict=True))) for order, scores in means.items()]
    chart = curve_chart("Learning curves", curves, across="Sentences labelled", up="Macro F1, held out")
    colours = (STYLES / "site.css").read_text(encoding="utf-8").partition("}")[0] + "}"
    styles = colours + (STYLES / "charts.css").read_text(encoding="utf-8")
    figure = chart.replace("<svg role", f"<svg {SVG} role")
    return (
        f'<svg {SVG} width="720" height="336" viewBox="0 0 540 252"><style>{styles}</style>'
        '<rect width="540" height="252" fill="var(--surface)"/>'
        '<foreignObject x="8" y="8" width="524" height="244">'
        f'<div xmlns="http://www.w3.org/1999/xhtml">{figure}</div></foreignObject></svg>\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4, choices=range(1, 101), metavar="N")
    parser.add_argument("--model", default="crf-single", choices=("crf-single", "crf"))
    parser.add_argument(
        "--development", action="store_true", help="score on other documents, to try variants"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write the curves as SVG")
    options = parser.parse_args()

    documents = deft_documents()
    test, development, rest = (
        documents[:HELD_OUT],
        documents[HELD_OUT : 2 * HELD_OUT],
        documents[2 * HELD_OUT :],
    )
    held_out = list(chain(*(development if options.development else test)))
    runs: dict[str, list[list[Point]]] = {order: [] for order in TITLES}
    for seed in range(options.seeds):
        pool = list(chain(*random.Random(seed).sample(rest, POOL)))
        for order, curves in runs.items():
            curves.append(simulate(order, pool, held_out, model=options.model, seed=seed))
            scores = " ".join(f"{point.f1:.3f}" for point in curves[-1])
            print(f"seed {seed}, pool of {len(pool):,}, {order}: {scores}", file=sys.stderr)

    means = {
        order: [fmean(point.f1 for point in step) for step in zip(*runs[order], strict=True)]
        for order in runs
    }
    print(f"Macro F1 of {options.model} on {len(held_out):,} sentences, mean of {options.seeds} seeds\n")
    print(table(runs, means))
    if options.chart:
        options.chart.write_text(chart_file(means), encoding="utf-8")


if __name__ == "__main__":
    main()
