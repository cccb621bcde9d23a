import pytest
from lxml import etree

from defreview.charts import (
    BASE,
    TOP,
    Bar,
    Curve,
    Mark,
    Series,
    bar_chart,
    curve_chart,
    line_chart,
    ranking_chart,
)
from defreview.downloads import csv_download


def ticks(chart):
    return etree.fromstring(chart).xpath("//text[@text-anchor='end']/text()")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, None], "0 1"),
        ([1, 2], "0 1 2"),
        ([7, 3], "0 2 4 6 8"),
        ([0.3, 0.1], "0 0.1 0.2 0.3"),
        ([2400, 1], "0 1,000 2,000 3,000"),
    ],
)
def test_the_axis_has_round_steps(values, expected):
    for draw in (bar_chart, line_chart):
        assert ticks(draw("Title", ["a", "b"], [Series("n", values)])) == expected.split()


def test_bars_are_stacked_and_in_proportion():
    chart = etree.fromstring(bar_chart("Title", ["a", "b"], [Series("x", [1, 2]), Series("y", [3, None])]))
    one, two, three = ((float(bar.get("y")), float(bar.get("height"))) for bar in chart.iter("rect"))
    assert (two[1], three[1]) == (2 * one[1], 3 * one[1])
    assert (sum(one), sum(three)) == (BASE, one[0])
    assert chart.xpath("//figcaption/span/text()") == ["x", "y"]


def test_a_line_passes_over_gaps_and_text_stays_text():
    html = line_chart(
        '"<b>', ["<i>", "b", "c", "d"], [Series("<u>", [0.5, None, 1, 0])], wording="{:.0%}".format
    )
    chart = etree.fromstring(html)
    assert chart.xpath("//g/line/@x2") == ["62.50%", "87.50%"]
    assert chart.xpath("//title/text()")[0] == "<i>, <u>: 50%"
    assert chart.xpath("//@aria-label") == ['"<b>'] and not chart.xpath("//@style")
    assert ticks(line_chart("Nothing", [], [])) == ["0", "1"]


def test_a_curve_has_numeric_axes_a_band_and_a_mark():
    curve = Curve("<u>", [(100, 0.5), (400, 0.6)], [(0.4, 0.6), (0.5, 0.8)])
    html = curve_chart("Title", [curve], across="Labels", up="F1", mark=Mark("<b>", 100, 0.4))
    chart = etree.fromstring(html)
    assert ticks(html) == ["0.4", "0.5", "0.6", "0.7", "0.8"]
    assert chart.xpath("//polyline/@points") == ["25.0,122.5 100.0,85.0"]
    assert chart.xpath("//polygon/@points") == [f"25.0,{BASE}.0 100.0,122.5 100.0,{TOP}.0 25.0,85.0"]
    assert chart.xpath("//g[@class='mark']/text/text()") == ["<b>"]


@pytest.mark.parametrize("points", [[], [(0, 0)], [(3, 0.5), (5, 0.5)]])
def test_a_flat_or_empty_curve_starts_at_zero(points):
    assert ticks(curve_chart("Title", [Curve("a", points)], across="x", up="y"))[0] == "0"


def test_a_ranking_is_scaled_to_its_furthest_end():
    bars = [Bar("<i>", 2, (1, 4)), Bar("b", 0, reference=3)]
    chart = etree.fromstring(ranking_chart("Title", bars, reference="Paper"))
    assert chart.xpath("//rect/@width | //line/@x2 | //circle/@cx") == [
        "50.00%",
        "100.00%",
        "0.00%",
        "75.00%",
    ]
    assert chart.xpath("//span/text()") == ["<i>", "2", "b", "0", "95% interval", "Paper"]
    assert not etree.fromstring(ranking_chart("Nothing", [])).xpath("//figcaption")


def test_in_a_download_text_stays_text_and_numbers_stay_numbers():
    response = csv_download("rings", ["a"], [["=1+1", " @x", "-1", "\tx", "Gödel, K.", -0.123456, -2, None]])
    assert response.content.decode() == "\ufeffa\r\n'=1+1,' @x,'-1,'\tx,\"Gödel, K.\",-0.1235,-2,\r\n"
    assert response["Content-Disposition"] == 'attachment; filename="rings.csv"'
