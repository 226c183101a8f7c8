"""Weka's ARFF files."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import polars as pl

from ... import progress
from ...data.table import Declared
from ...messages import InputError, quoted
from .encodings import open_text
from .frames import check_shape, has_suffix
from .grid import Frame, Reader
from .layout import Layout

BLOCK = 200_000  # Cells converted at a time.

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")


@contextmanager
def _open(path: Path, layout: Layout) -> Iterator[Frame]:
    import arff  # noqa: PLC0415 - kept out of start-up

    with open_text(path, layout) as (text, chosen, notes):
        lines = _PlainLines(text)
        try:
            rows = arff.load(iter(lines), return_type=arff.DENSE_GEN)["data"]
            frame = _gathered(rows, [kind for _, kind in lines.attributes])
        except UnicodeError:
            raise
        except (arff.ArffException, csv.Error, ValueError, IndexError) as error:
            raise InputError(
                f"It is damaged, or is not ARFF that Covary reads, at line {lines.number:,}: "
                f"{quoted(lines.last)}. Each row must fit the attributes that the file declares."
            ) from error
    attributes = lines.attributes
    pairs = zip(frame, attributes, strict=True)
    declared = Declared(
        aside=frozenset(name for name, kind in attributes if kind == "date"),
        categories=frozenset(name for name, kind in attributes if kind == "nominal"),
    )
    yield Frame([cells.alias(name) for cells, (name, _) in pairs], declared, notes, chosen)


def _gathered(rows: Iterator[list[object]], kinds: list[str]) -> pl.DataFrame:
    if not kinds:
        raise InputError("It has no @attribute lines.")
    schema = {str(at): pl.Float64 if k == "numeric" else pl.String for at, k in enumerate(kinds)}
    blocks, step = [pl.DataFrame(schema=schema)], max(BLOCK // len(schema), 100)
    while block := list(islice(rows, step)):
        progress.report()
        check_shape((len(blocks) - 1) * step + len(block), len(schema))
        blocks.append(pl.DataFrame(block, schema, orient="row"))
    return pl.concat(blocks)


class _PlainLines:
    """A file's lines in the part of ARFF that liac-arff knows.

    It has no dates or comments that end a line, trips over quoted names, and truncates integers.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = lines
        self.number, self.last = 0, ""  # Of the line that is being read.
        self.attributes: list[tuple[str, str]] = []  # Each one's name and kind.

    def __iter__(self) -> Iterator[str]:
        for number, whole in enumerate(self._lines, 1):
            self.number, self.last = number, whole
            line = whole.lstrip("\ufeff").strip()
            if "%" in line and (code := _BEFORE_COMMENT.match(line)):
                line = code[0].rstrip()
            if found := _ATTRIBUTE.fullmatch(line):
                yield self._attribute(*found.groups())
            else:
                yield "@relation table" if line[:9].lower() == "@relation" else line

    def _attribute(self, name: str, values: str) -> str:
        kind = "nominal" if values.startswith("{") else values.split(maxsplit=1)[0].lower()
        kind = "numeric" if kind in ("real", "integer") else kind
        if name[0] in "'\"":
            name = re.sub(r"\\(.)", r"\1", name[1:-1])
        self.attributes.append((name, kind))
        known = {"nominal": values, "date": "string"}.get(kind, kind)
        return f"@attribute a{len(self.attributes)} {known}"


ARFF = Reader(
    name="ARFF",
    suffixes=(".arff",),
    choices=("encoding",),
    supports=lambda origin: has_suffix(origin, ".arff"),
    open=_open,
)
