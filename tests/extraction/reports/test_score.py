import json

import pytest
from django.core.management import CommandError

from tests.support.commands import command
from tests.support.needs import shared_path

GOLD = "identifier-gold/gold.json"
SAMPLE = "evaluator-cases/extraction_sample"


def score(gold, run, *options):
    return command("score", shared_path(f"data/{gold}"), shared_path(f"data/{run}"), *options)[0]


@pytest.mark.parametrize(
    ("gold", "run", "options", "expected"),
    [
        (GOLD, "identifier-gold/extraction.csv", [], [69, 351, 5, 241]),
        (GOLD, f"{SAMPLE}_link_wikidata_normal.csv", [], [1, 0, 2, 309]),
        (GOLD, f"{SAMPLE}_wikidata2.csv", [], [1, 0, 1, 309]),
        (GOLD, f"{SAMPLE}_wikidata.csv", [], [1, 0, 0, 309]),
        (GOLD, f"{SAMPLE}_noQid.csv", ["--by-title"], [1, 0, 0, 309]),
        (GOLD, f"{SAMPLE}.csv", [], [0, 1, 0, 310]),
        (GOLD, f"{SAMPLE}_parens.csv", [], [0, 1, 0, 310]),
        (
            "evaluator-cases/gold_unsorted_sample.json",
            "evaluator-cases/extraction_unsorted.csv",
            [],
            [3, 12, 0, 4],
        ),
    ],
)
def test_it_counts_as_the_authors_evaluator_does(gold, run, options, expected):
    scores = json.loads(score(gold, run, "--json", *options))
    assert [scores[kind] for kind in ("tp", "fp", "ignored", "fn")] == expected


@pytest.mark.parametrize("name", ["wrong", "wrong2", "noQid"])
def test_a_row_that_fits_no_formula_is_an_error_with_its_line(name):
    with pytest.raises(CommandError, match=rf"{name}\.csv, line 1: "):
        score(GOLD, f"{SAMPLE}_{name}.csv")


def test_the_table_puts_the_strict_score_first():
    lines = score(GOLD, "identifier-gold/extraction.csv").splitlines()
    assert lines[1].split() == ["Strict", "69", "351", "5", "241", "0.164", "0.223", "0.189"]
