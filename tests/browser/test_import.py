from playwright.sync_api import expect

from annotation.corpora.selectors import documents_visible
from annotation.labels.selectors import label_counts
from tests.support.jobs import run_queued_jobs
from tests.support.packing import paper

RUSSIAN = "Кольцо есть множество."
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.getElementById("drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def let_the_worker(page, kind):
    expect(page.locator('[data-status="queued"]')).to_be_visible()
    run_queued_jobs(only=kind)


def test_drop_preview_change_go_report_and_undo(page_for, project, lead, tmp_path):
    files = {
        "ring.txt": b"A ring is a set.",
        "ring.ann": b"T1\tConcept 2 6\tring\n",
        "russian.txt": RUSSIAN.encode("cp1251"),
        "broken.jsonl": b'{"text": "Fine."}\n{"text"',
    }
    page = page_for(lead)
    page.goto("/p/algebra/import/")
    page.evaluate(DROP, [(name, list(content)) for name, content in files.items()])
    let_the_worker(page, "import-preview")
    expect(page.get_by_role("region", name="broken.jsonl")).to_contain_text("line 2")

    (folder := tmp_path / "paper" / "parts").mkdir(parents=True)
    (folder / "one.tex").write_text("The mass is $m$.")
    (folder.parent / "main.tex").write_text(paper("\\input{parts/one}"))
    page.get_by_label("Choose a folder").set_input_files(folder.parent)
    let_the_worker(page, "import-preview")
    expect(page.get_by_role("region", name="paper/main.tex").locator(".katex")).to_be_visible()

    russian = page.get_by_role("region", name="russian.txt")
    russian.get_by_label("Encoding").select_option("Windows-1251")
    page.get_by_label("Concept").select_option("term")
    page.get_by_role("button", name="Update the preview").click()
    let_the_worker(page, "import-preview")
    expect(russian).to_contain_text(RUSSIAN)
    expect(page.locator("mark.term")).to_have_text("ring")

    page.get_by_role("button", name="Import").click()
    let_the_worker(page, "import")
    totals = "Added 3 documents, 3 sentences, 1 labelled sentence. 1 of 4 files could not be read."
    expect(page.get_by_role("region", name="Files")).to_contain_text("broken.jsonl, line 2")
    expect(page.get_by_text(totals)).to_be_visible()
    assert label_counts(project).curated == 1

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo the import").click()
    expect(page.get_by_text("What it added is gone.")).to_be_visible()
    assert not documents_visible(project).exists()
