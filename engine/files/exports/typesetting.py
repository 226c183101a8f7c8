"""Tables as they are printed: numbers aligned on the point, in columns that fit the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from ...sheets import Cell, Sheet, printed
from .document import TEXT_WIDTH

TYPE_SIZE, PADDING = 9.5, 4.0  # In points, as are all lengths here.
ROOM = TEXT_WIDTH / 2.54 * 72
WIDEST_WORDS = 0.4 * ROOM  # Longer text in a cell wraps, unless there is room to spare.
NARROWEST_WORDS, MARGINS = 60.0, 2 * PADDING + 2
MOST_ROWS, MOST_COLUMNS = 300, 40  # On paper.

# Of Times, in ems. Those in numbers are exact, and the rest err on the wide side.
_WIDTHS = dict.fromkeys(" .,", 0.25) | dict.fromkeys("0123456789–", 0.5)
_WIDTHS |= dict.fromkeys("iljtfr()[]:;'-/I", 0.33) | dict.fromkeys("mwMW%", 0.833)
_WIDTHS |= dict.fromkeys("−<>", 0.564) | {"e": 0.444}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """On one line, and without the characters that XML cannot hold."""
    return _UNPRINTABLE.sub(" ", text)


def width_of(text: str) -> float:
    def ems(char: str) -> float:
        return 1.0 if char > "\u2e80" else 0.52 if "a" <= char <= "z" else 0.72

    return TYPE_SIZE * sum(_WIDTHS.get(char) or ems(char) for char in text)


@dataclass(frozen=True)
class Entry:
    """One cell, and the space to its right that brings its point under the others'."""

    cell: Cell
    text: str
    indent: float = 0.0


@dataclass(frozen=True)
class Column:
    """A heading over entries."""

    heading: str
    entries: Sequence[Entry]
    is_words: bool  # These start from the left, and numbers from the right.
    least: float  # The width at which all words wrap,
    most: float  # and at which none do.

    @staticmethod
    def of(heading: str, cells: Sequence[Cell], names_rows: bool) -> "Column":
        texts = [legible(printed(cell)) for cell in cells]
        tails = [
            None if isinstance(cell, str) else width_of(re.sub(r"^[^.e%]*", "", text))
            for cell, text in zip(cells, texts, strict=True)
        ]
        longest = max(filter(None, tails), default=0.0)
        entries = [
            Entry(cell, text, 0.0 if tail is None or names_rows else longest - tail)
            for cell, text, tail in zip(cells, texts, tails, strict=True)
        ]
        is_words = names_rows or (
            all(tail is None for tail in tails) and any(text[:1].isalpha() for text in texts)
        )
        body = max((width_of(entry.text) + entry.indent for entry in entries), default=0.0)
        word = max(map(width_of, heading.split()), default=0.0)
        least, most = min(max(body, word), WIDEST_WORDS), max(body, width_of(heading))
        return Column(legible(heading), entries, is_words, least + MARGINS, most + MARGINS)

    def wrapped(self) -> "Column":
        """With its words on several lines, which is better than parting the table."""
        if not self.is_words:
            return self
        words = " ".join([self.heading, *(entry.text for entry in self.entries)]).split()
        needed = max([NARROWEST_WORDS, *map(width_of, words)]) + MARGINS
        return replace(self, least=min(self.least, needed))


def columns_of(sheet: Sheet) -> list[Column]:
    lines = zip_longest(sheet.header, *sheet.rows, fillvalue="")
    return [Column.of(str(line[0]), line[1:], not place) for place, line in enumerate(lines)]


@dataclass(frozen=True)
class Panel:
    """As many of a table's columns as fit across a page, after the names of its rows."""

    columns: Sequence[Column]
    is_continued: bool
    note: str = ""  # Under the last.

    @property
    def widths(self) -> list[float]:
        """A narrow table is spread a little, so that its title and note are not far wider."""
        least, most = sum(c.least for c in self.columns), sum(c.most for c in self.columns)
        if most <= ROOM:
            spare = min(ROOM - most, max(0.6 * ROOM - most, 14 * len(self.columns)))
            return [column.most + spare / len(self.columns) for column in self.columns]
        share = (ROOM - least) / (most - least)
        return [column.least + share * (column.most - column.least) for column in self.columns]

    @property
    def rows(self) -> list[tuple[Entry, ...]]:
        return list(zip(*(column.entries for column in self.columns), strict=True))


def panels_of(sheet: Sheet) -> Iterator[Panel]:
    """For paper. A table of more than a few pages is cut short, and says so."""
    sheet = _shortened(sheet)
    columns = columns_of(sheet)
    wrapped = [column.wrapped() for column in columns]
    if sum(c.least for c in wrapped) <= ROOM < sum(c.least for c in columns):
        columns = wrapped
    names, *others = columns
    groups = [[names]]
    for column in others:
        if sum(taken.least for taken in groups[-1]) + column.least > ROOM:
            groups.append([names])
        groups[-1].append(column)
    for place, group in enumerate(groups):
        yield Panel(group, place > 0, legible(sheet.caption) * (group is groups[-1]))


def _shortened(sheet: Sheet) -> Sheet:
    rows, columns = len(sheet.rows), max(map(len, [sheet.header, *sheet.rows]))
    cut = [
        f"{most:,} of {count:,} {noun}"
        for most, count, noun in ((MOST_ROWS, rows, "rows"), (MOST_COLUMNS, columns, "columns"))
        if count > most
    ]
    if not cut:
        return sheet
    remark = f"Only the first {' and '.join(cut)} are printed. The report as HTML has them all."
    return replace(
        sheet,
        header=sheet.header[:MOST_COLUMNS],
        rows=[row[:MOST_COLUMNS] for row in sheet.rows[:MOST_ROWS]],
        caption=f"{sheet.caption} {remark}".strip(),
    )
