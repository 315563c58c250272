import builtins

import pypdfium2
import pytest
from PIL import Image
from pypdfium2 import raw

from reporter.errors import ReporterError
from reporter.report.pdf import render_pdf, require_pango
from reporter.report.rendering import warm_up
from tests.report.reading import page_texts, pdf_of
from tests.report.results import binary, changed, finding, recurring


def pictures(document):
    return [each for page in document for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]


def test_the_pdf_is_tagged_vector_and_has_bookmarks_and_page_numbers():
    warm_up()
    pdf = pdf_of(binary(columns=("宽度", "Возраст")), title="Churn", author="Analytics")
    with pypdfium2.PdfDocument(pdf) as document:
        bookmarks = [mark.get_title() for mark in document.get_toc()]
        assert bookmarks[:3] == ["Churn", "Verdict", "What drives the predictions"]
        assert document.is_tagged()
        assert document.get_metadata_value("Author") == "Analytics"
        assert not pictures(document)
    pages = page_texts(pdf)
    assert all(f"2 March 2026 {number}" in text for number, text in enumerate(pages, 1))
    assert "Возраст" in " ".join(pages)
    assert len(pdf) < 1_000_000


def test_a_crowded_summary_still_takes_one_page(tmp_path):
    name = "weeks since the customer last renewed or changed any contract held with the firm"
    result = recurring(binary(name, (f"no {name}", name)), "The score fell a long way. " * 8)
    findings = [
        finding(f"“{name}” {number}.", "critical", "A long account of it. " * 18, f"Without {name}")
        for number in range(3)
    ]
    verdict = changed(result.verdict, status="suspect", text=f"Of rows where {name} holds. " * 4)
    Image.new("RGB", (900, 900), "teal").save(logo := tmp_path / "logo.png")
    pdf = pdf_of(
        changed(result, findings=findings, verdict=verdict),
        logo=logo,
        paper="letter",
        sections=(),
        intended_use="For ranking calls only. " * 24 + "Last words.",
    )
    (page,) = page_texts(pdf)
    assert "Last words." in page
    with pypdfium2.PdfDocument(pdf) as document:
        assert document[0].get_size() == (612, 792)
        assert len(pictures(document)) == 1


def test_no_file_is_read(tmp_path):
    Image.new("RGB", (9, 9)).save(picture := tmp_path / "private.png")
    address = picture.as_uri()
    pdf = render_pdf(f'<link rel="attachment" href="{address}"><img src="{address}">')
    with pypdfium2.PdfDocument(pdf) as document:
        assert not pictures(document)
        assert document.count_attachments() == 0


def test_missing_pango_gives_the_install_command(monkeypatch, capsys):
    def fail(*_):
        print("WeasyPrint's own advice")
        raise OSError("cannot load library 'libpango-1.0-0'")

    with pytest.raises(ReporterError, match=r"Pango.* install "), monkeypatch.context() as patch:
        patch.setattr(builtins, "__import__", fail)
        require_pango()
    assert not capsys.readouterr().out
