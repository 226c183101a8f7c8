"""Which encoding a text file is read in. Bytes cannot tell one legacy code page from another."""

import codecs
import locale
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from ... import progress
from ...messages import Notes, quoted
from .layout import Ambiguous, Layout

ADVICE = "choose its encoding (--encoding on the command line)"

_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32",  # Before UTF-16's, with which it starts.
    codecs.BOM_UTF32_BE: "utf_32",
    codecs.BOM_UTF16_LE: "utf_16",
    codecs.BOM_UTF16_BE: "utf_16",
    codecs.BOM_UTF8: "utf_8",
}


@contextmanager
def open_text(path: Path, layout: Layout) -> Iterator[tuple[TextIO, Layout, Notes]]:
    """The file, the layout with its encoding filled in, and a note if that was assumed."""
    encoding, notes = (layout.encoding, ()) if layout.encoding else assumed_encoding(path)
    with path.open(encoding=encoding) as text:
        try:
            yield text, replace(layout, encoding=encoding), notes
        except UnicodeError as error:
            raise Ambiguous(f"It is not text in {encoding}, so {ADVICE}.") from error


def assumed_encoding(path: Path) -> tuple[str, Notes]:
    """Unicode if the file is Unicode; or else the usual code page, with a note that says so."""
    with path.open("rb") as file:
        start = file.read(4)
        for mark, encoding in _MARKS.items():
            if start.startswith(mark):
                return encoding, ()
        file.seek(0)
        try:
            for _ in codecs.iterdecode(iter(lambda: file.read(2**20), b""), "utf_8"):
                progress.report()
        except UnicodeDecodeError as error:
            page = locale.getencoding() if sys.platform == "win32" else "cp1252"
            note = (
                f"The file is not Unicode, so {page.replace('cp', 'Windows-')} is assumed. "
                f"If {quoted(_word_at(error, page))} looks wrong, {ADVICE}."
            )
            return page, (note,)
    return "utf_8", ()


def _word_at(error: UnicodeDecodeError, encoding: str) -> str:
    before = re.split(rb'[\s,;|"]', error.object[max(error.start - 30, 0) : error.start])[-1]
    text = (before + error.object[error.start : error.start + 60]).decode(encoding, "replace")
    return re.split(r'[ \t\r\n,;|"]', text)[0]
