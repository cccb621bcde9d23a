import json
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from annotation.labels.agreement import Agreement, Scores, agreement_of
from defreview.accounts.selectors import project_named
from defreview.jobs.commands import SiteCommand
from defreview.wording import counted

LINE = "  {:<24}{:>16}{:>16}{:>16}{:>11}"


def _scores_json(scores: Scores) -> dict[str, Any]:
    figures = {"kappa": scores.kappa, "alpha": scores.alpha, "f1": scores.f1}
    return {name: figure.value for name, figure in figures.items()} | {
        "differing": scores.differing,
        "undefined": {name: figure.reason for name, figure in figures.items() if figure.value is None},
    }


def _json(agreement: Agreement) -> dict[str, Any]:
    whole = agreement.scores["all"]
    return {
        "people": [person.name for person in agreement.people],
        "sentences": agreement.sentences,
        "identical": agreement.identical,
        "token_kappa": whole.kappa.value,
        "token_alpha": whole.alpha.value,
        "span_f1": whole.f1.value,
        "by_label": {name: _scores_json(scores) for name, scores in agreement.scores.items()},
    }


def _lines(agreement: Agreement) -> Iterator[str]:
    names = ", ".join(person.name for person in agreement.people)
    yield f"{names}: {counted(agreement.sentences, 'sentence')}, {agreement.identical:,} answered alike"
    yield LINE.format("", "kappa", "alpha", "F1", "differing")
    for each in agreement.scores.values():
        yield LINE.format(each.title, *map(str, (each.kappa, each.alpha, each.f1, each.differing)))


class Command(SiteCommand):
    help = "Say how far the people who answered the same sentences agree, overall and by pair."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--json", action="store_true")

    def run(self, **options: Any) -> None:
        agreement = agreement_of(project_named(options["project"]))
        if not agreement.sentences:
            self.remark(
                "No sentence has answers from two people. Ask for two answers a sentence on the Work "
                "screen, or import each person's labels for the same text with --as NAME."
            )
        if options["json"]:
            pairs = [_json(pair) for pair in agreement.pairs]
            self.say(json.dumps(_json(agreement) | {"pairs": pairs}, ensure_ascii=False))
        elif agreement.sentences:
            tables = [agreement, *agreement.pairs] if len(agreement.pairs) > 1 else [agreement]
            self.say("\n\n".join("\n".join(_lines(each)) for each in tables))
