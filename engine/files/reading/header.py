"""Working out from its first rows where a table starts and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from ...data.pairing import name_key
from ...data.table import BOUND, MISSING_NUMBERS, Declared
from ...messages import InputError, Notes, counted, quoted
from .cells import is_comment
from .guard import unguarded_name
from .layout import TextRows
from .numbers import numbers_among

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-=_:+ ]*|%|°[CF]?|[$€£]|units?|years?|days?|min|sec|deg|ppm|[kM]?(?:Hz|Pa)"
    r"|(?:[kcmµμund]?(?:m|g|s|[lL]|mol)[23²³]?|h)(?:/\w+)*"
)
_DASHES = {"-", "--", "–", "—"}
_SPOILT_NUMBER = re.compile(r"(?i)#[a-z/0]+[!?]|[-+]?inf(inity)?|err(or)?")
_MEASUREMENT = re.compile(r"[~≈]?[-+]?[0-9.,]+ ?(\*+|\w{1,3})")


@dataclass(frozen=True)
class Header:
    """The column names of a table, and where its data starts."""

    names: list[str]  # Empty if there is no header.
    row: int  # Counted from 1; 0 if there is no header.
    data_start: int  # The number of rows above the data.
    notes: Notes
    declared: Declared = Declared()


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", unguarded_name(name)).split())


def find_header(rows: TextRows, given_row: int | None, to_score: Sequence[str] = ()) -> Header:
    """The row that has all the names `to_score` is the header, unless another is given."""
    keys = {*map(name_key, to_score)}
    naming = (n for n, row in enumerate(rows, 1) if keys <= {name_key(tidy_name(c)) for c in row})
    known_row = next(naming, None) if to_score else None
    given_row = known_row if given_row is None else given_row
    if not any(map(any, rows)):
        raise InputError("It has no rows.")
    if given_row and given_row > len(rows):
        raise InputError(f"It has no row {given_row} to take the column names from.")
    study = _Study(rows)
    if given_row is None:
        top, has_names = study.top()
    else:
        top, has_names = max(given_row - 1, 0), given_row > 0
    notes = skipped(rows[:top], "above the table")
    if not has_names:
        return Header([], 0, top, (*notes, "There is no header row, so the columns are numbered."))
    if given_row is None and (study.is_data(top) or study.is_out_of_place(top)):
        notes += (f"The row {_shown(rows[top])} is taken as the column names, not as data.",)
    names = rows[top]
    for upper in () if known_row else (top - 1,) if given_row else (top - 1, top):
        if joined := study.joined_names(upper):
            names, top = joined, upper + 1
            notes = skipped(rows[:upper], "above the table")
            notes += (f"The column names are taken from rows {top} and {top + 1}.",)
            break
    start = top + 1
    while start < len(rows) - 1 and study.is_units(start):
        if to_score and _is_all_gaps(rows, start):
            break  # It is scored.
        start += 1
    notes += skipped(rows[top + 1 : start], "below the header")
    body = [row for row in rows[start:] if any(row) and not is_comment(row)]
    widths = set(map(len, body))
    if names[:1] == ["#"] and widths == {len(names) - 1}:  # NumPy writes its header as a comment.
        names = names[1:]
    elif widths == {len(names) + 1} and _starts_with_row_names(body):
        names = ["", *names]  # R writes no name above them.
        notes += ("The header is one name short, so the first column is taken as row names.",)
    return Header(names, top + 1, start, notes)


def skipped(rows: TextRows, where: str) -> Notes:
    """The note that owns up to rows left out."""
    lines = [row for row in rows if any(row)]
    if not lines:
        return ()
    rest = ", …" if len(lines) > 3 else "."
    shown = ", ".join(map(_shown, lines[:3]))
    return (f"Skipped {counted(len(lines), 'line')} {where}: {shown}{rest}",)


def _is_all_gaps(rows: TextRows, index: int) -> bool:
    """Empty cells, or the dashes that stand for gaps further down."""
    gaps = {"", *_DASHES.intersection(chain.from_iterable(rows[index + 1 :]))}
    return len(rows[index]) > 1 and gaps.issuperset(rows[index])


def _shown(row: list[str]) -> str:
    return quoted(" ".join(row))


def _starts_with_row_names(body: TextRows) -> bool:
    return any(row[-1] for row in body) and len({row[0] for row in body}) == len(body)


class _Study:
    """The first rows, judged against the columns that the lower half of them shows."""

    def __init__(self, rows: TextRows) -> None:
        width = max(map(len, rows))
        self.rows = [row + [""] * (width - len(row)) for row in rows]
        self.numbers = numbers_among(rows)
        self.filled = [sum(map(bool, row)) for row in rows]
        content = [i for i, count in enumerate(self.filled) if count]
        content = [i for i in content if not is_comment(rows[i])] or content
        usual = Counter(self.filled[i] for i in reversed(content)).most_common(1)[0][0]
        # Titles and footnotes fill few cells.
        self.wide = [
            i
            for i, count in enumerate(self.filled)
            if count > usual / 2 or (count and len(rows[i]) == 2 and not rows[i][0])
        ]
        data = [self.rows[i] for i in self.wide if i in content]
        self.number_columns: list[int] = []
        self.text_columns: list[int] = []
        for column, cells in enumerate(zip(*data[len(data) // 2 :], strict=True)):
            numbers, words = sum(c in self.numbers for c in cells), sum(map(self._is_word, cells))
            if numbers or words:
                (self.number_columns if numbers >= words else self.text_columns).append(column)

    def top(self) -> tuple[int, bool]:
        """The table's first row, below any titles, and whether it holds the column names."""
        wide = self._below_details()
        if len(wide) > 2 and self._is_title_with_number(*wide[:2]):
            wide = wide[1:]
        first_data = next((i for i in wide if self.is_data(i)), None)
        if not self.number_columns or first_data is None:
            top = next((i for i in wide if not is_comment(self.rows[i])), wide[0])
            return top, not self._recurs(top) or self.is_out_of_place(top)
        above = [i for i in wide if i < first_data and self._could_be_names(i)]
        if above:
            return max(above, key=self._naming_power), True
        if self._has_numbers_for_names(first_data):
            return first_data, True
        while first_data and self.is_data(first_data - 1):
            first_data -= 1
        title = self.rows[first_data - 1] if first_data else []
        if sum(map(self._is_word, title)) > 1 and not is_comment(title):
            return first_data - 1, True  # Too few names: the rows may be split in wrong places.
        return first_data, False

    def is_data(self, index: int) -> bool:
        row = self.rows[index]
        cells = [row[column] for column in self.number_columns if row[column]]
        numbers, words = sum(c in self.numbers for c in cells), sum(map(self._is_word, cells))
        if not self.number_columns or is_comment(row):
            return False
        names = {cell for cell in cells if self._is_word(cell) and not _MEASUREMENT.fullmatch(cell)}
        heads_numbers = len(names) > len(self.number_columns) / 2
        return (bool(cells) and numbers >= words) or (not heads_numbers and self._recurs(index))

    def is_out_of_place(self, index: int) -> bool:
        """As "message, spam" is: one name is also a value, but the other is unlike its column."""
        row, below = self.rows[index], self._below(index)
        if self.number_columns or len(below) < 10 or not self._recurs(index):
            return False
        unlike = 0
        for column in self.text_columns:
            name, cells = row[column], [other[column] for other in below]
            heads_sentences = " " not in name and sum(" " in c for c in cells) > 0.9 * len(cells)
            heads_classes = min(Counter(cells).values()) > 2
            unlike += name not in cells and (heads_sentences or heads_classes)
        return unlike >= len(self.text_columns) / 2

    def joined_names(self, index: int) -> list[str]:
        """The names of a header in two rows, if this is its row of group names."""
        if not 0 <= index < len(self.rows) - 2:
            return []
        upper, lower = self.rows[index : index + 2]
        starts = [c for c, name in enumerate(upper) if name and upper[c - 1 : c] != [name]]
        if len(starts) < 2 or is_comment(upper) or not self.numbers.isdisjoint(lower):
            return []
        if not any(
            c > starts[0] and c not in starts and self._is_word(lower[c])
            for c in self.number_columns
        ):
            return []
        repeated = {name for name, count in Counter(lower).items() if name and count > 1}
        names = [name or above for above, name in zip(upper, lower, strict=True)]
        # Nothing shows where the last group ends, so it is taken to be no wider than the others.
        widest, numeric = max(b - a for a, b in pairwise(starts)), set(self.number_columns)
        for start, end in pairwise([*starts, len(upper)]):
            if repeated.intersection(lower[start:end]):
                for c in range(start, end):
                    is_member = lower[c] in repeated or (c in numeric and c < start + widest)
                    if is_member and lower[c] not in ("", upper[start]):
                        names[c] = f"{upper[start]} {lower[c]}"
        is_complete = repeated or (self.numbers.isdisjoint(upper) and not self.is_units(index + 1))
        return names if names != lower and is_complete else []

    def is_units(self, index: int) -> bool:
        """True of an empty row and of a line ruled under the header, too."""
        row = self.rows[index]
        if all(re.fullmatch(r"([-=_:+ ]{3,})?", cell) for cell in row):
            return True
        if len(row) > 1 and all(cell in ("", *_DASHES) for cell in row):
            return True
        words = [row[column] for column in self.number_columns if self._is_word(row[column])]
        is_bare = not (self._recurs(index) or any(cell in self.numbers for cell in row))
        units = sum(bool(_UNIT.fullmatch(word)) for word in words)
        is_unlabelled = all(_UNIT.fullmatch(row[column]) for column in self.text_columns)
        return is_bare and is_unlabelled and units >= max(len(words) / 2, 1)

    def _is_word(self, cell: str) -> bool:
        if not cell or cell in self.numbers or cell.lower() in MISSING_NUMBERS:
            return False
        return not (re.match(BOUND, cell) or _SPOILT_NUMBER.fullmatch(cell))

    def _below_details(self) -> list[int]:
        """The wide rows, less a block of lines such as "Samples: | 150" that an empty row ends."""
        for index in self.wide[: len(self.wide) // 2 + 1]:
            above = [[cell for cell in row if cell] for row in self.rows[:index] if any(row)]
            if not all(len(cells) <= 2 and self._is_word(cells[0]) for cells in above):
                break
            names = [cell for cell in self.rows[index] if cell]
            is_new = names not in above and not self._recurs(index)
            follows_gap = bool(above) and not self.filled[index - 1]
            heads_rows = bool(self.number_columns) or any(self.filled[index + 1 : index + 2])
            if follows_gap and is_new and heads_rows and not self.is_data(index):
                return [i for i in self.wide if i >= index]
        return self.wide

    def _is_title_with_number(self, index: int, following: int) -> bool:
        """As "Survey, 2024" is, when names follow it."""
        starts_with_word = self._is_word(self.rows[index][0]) and not self._recurs(index)
        names_follow = not (self.is_data(following) or self.is_units(following))
        return starts_with_word and self.is_data(index) and names_follow

    def _could_be_names(self, index: int) -> bool:
        """A comment must have a word for each column, as NumPy's header has."""
        words = self.filled[index] - (self.rows[index][0] == "#")
        columns = len(self.number_columns) + len(self.text_columns)
        return not is_comment(self.rows[index]) or columns in (words, self.filled[index])

    def _naming_power(self, index: int) -> tuple[bool, bool, int, int]:
        """Names are all there and all different, unlike a title or a row of group names."""
        row = self.rows[index]
        names = {row[column] for column in (*self.number_columns, *self.text_columns)}
        values = {"", *filter(_MEASUREMENT.fullmatch, names)}
        # Of equals the last, below any title; but not a row of data with words for its numbers.
        place = -index if self._recurs(index) else index
        return not self.is_units(index), not is_comment(row), len(names - values), place

    def _below(self, index: int) -> TextRows:
        return [row for row in self.rows[index + 1 :] if any(row) and row != self.rows[index]]

    def _recurs(self, index: int) -> bool:
        """Values turn up again in their columns, and names do not."""
        row, below = self.rows[index], self._below(index)
        if self.number_columns:  # A name that is merged downwards is there twice.
            below = [other for other in below if not self.numbers.isdisjoint(other)]
        columns = [column for column in self.text_columns if row[column]]
        again = sum(any(other[column] == row[column] for other in below) for column in columns)
        return again > 0 and again >= len(columns) / 2

    def _has_numbers_for_names(self, index: int) -> bool:
        """Headers such as "0,1,2", "country,2019,2020" or "400.5,410.5,420.5,class"."""
        row, below = self.rows[index], self._below(index)
        columns = [column for column in self.number_columns if row[column] in self.numbers]
        if not columns or not all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", row[c]) for c in columns):
            return False
        steps = {round(float(row[b]) - float(row[a]), 6) for a, b in pairwise(columns)}
        if min(steps, default=1) <= 0 or self._recurs(index):
            return False
        is_whole = all(row[column].isdigit() for column in columns)
        heads_classes = any(
            self._is_word(row[column]) and 0 < len({r[column] for r in below}) <= len(below) / 4
            for column in self.text_columns
        )
        heads_numbers = any(self._is_word(row[column]) for column in self.number_columns)
        fractions = [bool(re.search("[.,]", other[c])) for other in below for c in columns]
        heads_fractions = is_whole and len(below) >= 5 and sum(fractions) > 0.9 * len(fractions)
        is_years = all(re.fullmatch(r"(19|20)\d\d", row[column]) for column in columns) and not any(
            re.fullmatch(r"\d{4}", other[columns[0]]) for other in below
        )
        if len(steps) == 1:
            return heads_classes or heads_fractions or is_years or len(columns) >= 6
        return (is_whole and heads_numbers) or (heads_classes and len(columns) >= 6)
