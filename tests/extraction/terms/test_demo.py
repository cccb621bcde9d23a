from annotation.formats import read_records
from tests.support.needs import ROOT


def test_the_demo_imports_cleanly_with_one_sentence_a_line(demo_rows):
    notes = []
    records = list(
        read_records((ROOT / "fixtures" / "demo.jsonl").read_bytes(), "demo.jsonl", notify=notes.append)
    )
    sentences = [sentence for record in records for sentence in record.document.sentences]
    assert notes == []
    assert [sentence.tokens for sentence in sentences] == [sentence.tokens for _, sentence, _ in demo_rows]
    assert [bool(record.labellings) for record in records] == [False] * 2 + [True] * 5
    assert sum(len(record.gold) for record in records) == sum("identifiers" in row for row, _, _ in demo_rows)
