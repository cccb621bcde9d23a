import shutil
import subprocess

from tests.support.needs import lacking


def compiled_text(folder, body, preamble=""):
    """What pdflatex prints for the body. It fails the test on an error."""
    import pypdfium2

    if not shutil.which("pdflatex"):
        lacking("no pdflatex")
    source = f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    (folder / "test.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "test.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-1500:]
    return " ".join(
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(folder / "test.pdf")
    )
