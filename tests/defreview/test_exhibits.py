import re

import pytest
from django.http import Http404

from defreview.charts import Series, bar_chart
from defreview.exhibits import Exhibit, Linked, latex_table, report_response
from defreview.latex import escaped
from tests.support.pdflatex import compiled_text

HOSTILE = ["<script>", "=1+1", r"\href{javascript:x}{y}", "[a] 50% & #1_^~$", "*long " * 20]
EXHIBIT = Exhibit(
    "scores",
    "Scores [all] & more",
    ["Name", "Count", "F1"],
    [[name, Linked(1234, "/items/"), 0.56789] for name in HOSTILE] + [["none", None, None]],
    note="Of 100%.",
    chart=bar_chart("Scores", ["<b>"], [Series("F1", [1])]),
)


def respond(rf, query):
    request = rf.get("/", query)
    return report_response(
        request, "reports/exhibit.html", {"exhibit": EXHIBIT}, title="A/B", exhibits=[EXHIBIT]
    )


def test_the_page_links_cells_and_keeps_the_query_in_its_downloads(rf):
    page = respond(rf, {"of": "curated"}).text
    assert '<td class="number"><a href="/items/">1,234</a></td><td class="number">0.568</td>' in page
    assert 'href="?of=curated&amp;download=scores.tex"' in page
    assert "<script>" not in page


def test_the_csv_has_bare_values_and_no_formula(rf):
    lines = respond(rf, {"download": "scores.csv"}).text.splitlines()
    assert lines[2] == "'=1+1,1234,0.5679"
    assert lines[-1] == "none,,"


def test_the_saved_report_needs_no_other_file(rf):
    response = respond(rf, {"download": "report.html"})
    assert response["Content-Disposition"] == 'attachment; filename="ab.html"'
    assert "<svg" in response.text and ".chart svg" in response.text and "1,234" in response.text
    assert not re.search(r"<(script|link|a|img|b)\b|url\(|@import", response.text)


@pytest.mark.parametrize("name", ["", "scores", "scores.pdf", "other.csv"])
def test_an_unknown_download_is_not_found(rf, name):
    with pytest.raises(Http404):
        respond(rf, {"download": name})


def test_any_text_compiles_and_stays_text(tmp_path):
    everything = "\n\n".join(escaped("".join(map(chr, range(at, at + 64)))) for at in range(0, 0x3000, 64))
    printed = compiled_text(tmp_path, latex_table(EXHIBIT) + everything)
    assert "javascript:x" in printed and "<script>" in printed and "50% & #1" in printed


def test_a_long_table_runs_over_pages(tmp_path):
    long = Exhibit("long", "Long", ["Row", "Words"], [[f"row{n}", "word " * 60] for n in range(150)])
    assert "row149" in compiled_text(tmp_path, latex_table(long), r"\usepackage{longtable}")


def test_characters_are_spelt_or_named():
    assert escaped("é\tα\u200b ﬁ 中") == r"{\'e} {\ensuremath{\alpha}} {fi} {[}U+4E2D{]}"
