"""Writing a report, from the window or without one."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from engine.files.atomic import replacing
from engine.files.exports.document import Document
from engine.files.exports.report import Outline, require_report_suffix
from engine.files.exports.web_page import web_page
from gui.report.figures import illustration
from gui.report.pdf import pdf_document


def publish(path: Path, outline: Outline) -> None:
    """Draw the figures and write the report, with no need of a display."""
    if QApplication.instance() is None:
        # Windows and macOS always have a screen to ask, and off it Qt would find no fonts there.
        is_headless = sys.platform not in ("win32", "darwin")
        QApplication(["covary", *["-platform", "offscreen"] * is_headless])
    drawn = [illustration(drawing, outline.results)() for drawing in outline.drawings]
    write_report(path, outline.document(drawn))


def write_report(path: Path, document: Document) -> None:
    """In the form that the path's suffix names."""
    require_report_suffix(path)
    write = {".docx": _word_document, ".html": web_page, ".pdf": pdf_document}[path.suffix.lower()]
    content = write(document)
    with replacing(path) as file:
        file.write(content)


def _word_document(document: Document) -> bytes:
    from engine.files.exports.word import word_document  # noqa: PLC0415 - docx is slow to import

    return word_document(document)
