import json
import random

import pytest

from annotation.formats.jsonl import write_record
from annotation.formats.problems import InputError
from annotation.formats.reading import read_records
from annotation.formats.wikitext import read_page
from tests.support.needs import shared_path

PAGE = """{{Infobox|law=<math>a</math>}}<!-- <math>hidden</math> -->
[[File:E.png|thumb|The [[curve]] <math>b</math> [http://example.org]]]
'''Energy''' is given by<ref name="r">See <math>c</math>.</ref><ref name="r" />

:<math>E = mc^2</math>

where:
* <math>m</math> is the [[Mass (physics)|mass]],
: ''c'' is the speed of light.

== Units ==
:{| class="wikitable"
| <math>d</math> || Joule
|}
It has
units.<math></math> So <MATH display="block">e\\ </MATH>.
== See also ==
* [[Power]]
=== More ===
* [[Work]]
[[Category:Energy|*]] [[category: Physical_quantities]] [[de:Energie]]
"""


def read_wikitext(wikitext, title):
    return read_page(wikitext, title, title, None)


def texts(wikitext):
    return [sentence.text for sentence in read_wikitext(wikitext, "Page").sentences]


def marks(wikitext):
    (sentence,) = read_wikitext(wikitext, "Page").sentences
    return [(sentence.text[m.start : m.end], m.kind + (m.target and f" {m.target}")) for m in sentence.marks]


def test_a_page():
    document = read_wikitext(PAGE, "Energy")
    assert [(s.text, s.paragraph, s.section) for s in document.sentences] == [
        ("Energy is given by $E = mc^2$ where:", 0, None),
        ("$m$ is the mass,", 0, None),
        ("c is the speed of light.", 0, None),
        ("It has units.", 1, 0),
        ("So $e$.", 1, 0),
    ]
    assert [(f.fid, f.tex, f.sentence, f.token, f.display) for f in document.formulae] == [
        (0, "a", 0, None, False),
        (1, "b", 0, None, False),
        (2, "c", 0, None, False),
        (3, "E = mc^2", 0, 4, True),
        (4, "m", 1, 0, False),
        (5, "d", 2, None, False),
        (7, "e", 4, 1, True),
    ]
    assert document.sections == ("Units",)
    assert document.metadata == {"categories": ["Energy", "Physical quantities"]}


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("Two [[integer]]s.", [("integers", "link integer")]),
        ("''x''<sub>i</sub>", [("x", "italic"), ("i", "subscript")]),
        ("'''''v''''' and <var>n</var>", [("v", "bold"), ("v", "italic"), ("n", "italic")]),
        ("So ''f'''(x) is", [("f'", "italic")]),
        ("{{mvar|x}}", [("x", "italic"), ("x", "math")]),
        ("{{math|1=a = b<sup>2</sup>}}", [("a = b2", "math"), ("2", "superscript")]),
        ("An ''open quote\nends here.", [("open quote", "italic")]),
        ("An <sub>open tag\nends here.", [("open tag", "subscript")]),
    ],
)
def test_marks(wikitext, expected):
    assert marks(wikitext) == expected


def test_a_subscript_stays_in_its_token():
    (sentence,) = read_wikitext("Let ''x''<sub>i</sub> precede ''x''<sub>''i''+1</sub>.", "Page").sentences
    assert sentence.words == ["Let", "xi", "precede", "xi+1", "."]


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("&alpha;&nbsp;&minus;&#0;1 &amp;lt; &#xD800;", "α −\ufffd1 &lt; \ufffd"),
        ("If a <k and k> b or a <b and c> d.", "If a <k and k> b or a <b and c> d."),
        ("Type <nowiki>''[[x]]'' <math>y</math></nowiki>.", "Type ''[[x]]'' <math>y</math>."),
        (
            "{{convert|3|m|ft}}, {{frac|1|2}}, {{val|1.5|e=3|u=kg}}, {{chem|H|2|O}}",
            "3 m, 1/2, 1.5×103 kg, H2O",
        ),
        ("{{harvtxt|Riesz|1990}} saw {{nowrap|a {{=}} b}}.{{cn}}", "Riesz (1990) saw a = b."),
        ("Euler ({{IPAc-en|oi}}) wrote [http://example.org a book].", "Euler wrote a book."),
        ("So\n{{NumBlk|:|<math>a=b</math>|{{EquationRef|1}}}}\nholds.", "So $a=b$ holds."),
        ("So\n<center><math>a=b</math></center>\nholds.", "So $a=b$ holds."),
        ("So\n:''F'' = ''ma''\nholds.", "So F = ma holds."),
        ("An open <ref>note stays.", "An open note stays."),
        ("It costs $x$ here.", "It costs $x$ here."),
    ],
)
def test_inline_markup(wikitext, expected):
    assert texts(wikitext) == [expected]


def test_explanations_on_indented_or_broken_lines_are_sentences():
    assert texts("It is <math>F</math> where\n:<math>m</math> = mass<br>\n<math>a</math> is a rate") == [
        "It is $F$ where",
        "$m$ = mass",
        "$a$ is a rate",
    ]


def test_an_open_table_ends_at_the_next_heading():
    assert texts("One.\n{|\n| cell\n== Next ==\nTwo.") == ["One.", "Two."]


@pytest.mark.parametrize(
    ("wikitext", "cause"),
    [
        ("{{a|" * 500, "open at once"),
        ("a " * 1_100_000, "longer than the limit"),
        ("{{stub}}", "no sentences"),
    ],
    ids=["nested", "long", "empty"],
)
def test_refusals(wikitext, cause):
    with pytest.raises(InputError, match=cause):
        list(read_records(wikitext.encode(), "Page", format="wikitext"))


def test_broken_markup_never_loses_a_formula_or_leaks_a_marker():
    chance = random.Random(3)
    parts = [
        "{{",
        "}}",
        "{{math|",
        "{{frac|",
        "[[",
        "]]",
        "[[File:a|",
        "[http://a ",
        "]",
        "|",
        "''",
        "'''",
        "\n",
    ]
    parts += ["\n:", "\n*", "\n{|", "\n|}", "==", "<ref>", "</ref>", "<table>", "</table>", "<sub>", "<br>"]
    parts += ["<span a=", ">", "\0", "\x02", "&#2;", " ", "Word. ", "http://a", *["<math>x</math>"] * 3]
    for _ in range(1500):
        wikitext = "Start.\n" + "".join(chance.choices(parts, k=chance.randrange(20)))
        document = read_wikitext(wikitext, "Page")
        assert [f.fid for f in document.formulae] == list(range(wikitext.count("<math>"))), wikitext
        for formula in document.formulae:
            assert formula.token is None or document.sentences[formula.sentence].words[formula.token] == "$x$"
        shown = [*document.sections, *(sentence.text for sentence in document.sentences)]
        assert all(text.isprintable() and "formula" not in text and "link" not in text for text in shown), (
            wikitext
        )


def test_the_gold_articles_have_every_gold_formula_at_its_fid_and_survive_export():
    records = list(
        read_records(shared_path("data/identifier-gold/eval_dataset.xml").read_bytes(), "gold.xml")
    )
    documents = {record.document.title: record.document for record in records}
    gold = [
        entry["formula"] for entry in json.loads(shared_path("data/identifier-gold/gold.json").read_bytes())
    ]
    assert len(documents) == len(gold) == 100
    for formula in gold:
        document = documents[formula["title"].replace("_", " ")]
        (found,) = (each for each in document.formulae if each.fid == int(formula["fid"]))
        assert found.tex == " ".join(formula["math_inputtex"].rstrip("\\ \n").split())
        assert document.metadata["revision"].isdecimal()

    exported = "".join(line for record in records for line in write_record(record))
    assert list(read_records(exported.encode(), "export.jsonl")) == records
