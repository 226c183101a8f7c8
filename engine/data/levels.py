"""The distinct values of a column, with different spellings of one value merged."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..stats.arrays import Ints

# What a spreadsheet shows for a formula that failed, in English and German.
ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#ERROR!", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!"),
)
MISSING = ("?", "NA")
ANSWERS = {
    **dict.fromkeys(("0", "n", "no", "f", "false"), False),
    **dict.fromkeys(("1", "y", "yes", "t", "true"), True),
}
SHORT_WORDS = ("no", "ja", "si", "sí", "ok", "up", "on", "да")

_LETTER_RUN = re.compile(r"[^\W\d_]{3,}")
_REPEATED_LETTERS = re.compile(r"(?:(.)\1++)+")  # Genotypes and ratings: AaBb, Aaa.


@dataclass(frozen=True, eq=False)
class Levels:
    """A column's distinct values, and which of them each row has."""

    names: tuple[str, ...]  # Each under its commonest spelling, in natural order.
    codes: Ints  # For each row an index into `names`, or −1 if the cell is empty.
    merged: tuple[tuple[str, str], ...]  # Each rarer spelling, with the name that it joined.

    def recoded(self, mapping: Sequence[int]) -> Ints:
        """The rows' codes after sending each name to a new index."""
        return np.array([*mapping, -1], dtype=np.int16).take(self.codes)


def spelling_key(text: str) -> str:
    """The same for all spellings of a value. Case and a full stop count in codes, not in words."""
    tidy = " ".join(unicodedata.normalize("NFKC", text).split())
    tidy = re.sub("^'(?=[-+=@])", "", tidy)  # A stored model may have the guard against formulas.
    folded = tidy.casefold()
    runs = _LETTER_RUN.findall(folded)
    if folded in SHORT_WORDS or any(not _REPEATED_LETTERS.fullmatch(run) for run in runs):
        return folded.removesuffix(".")
    return re.sub(r"^(-?\d+)\.0+$", r"\1", tidy)


def answer(text: str) -> bool | None:
    """Whether the text says yes or no, if it says either."""
    return ANSWERS.get(spelling_key(text).casefold())


def natural_order(text: str) -> tuple[object, ...]:
    """Numbers by value, then text with any digits in it by value: 2, 10, a2, a10."""
    if re.fullmatch(r"[-+]?[0-9]+\.?[0-9]*", text):
        return 0, float(text), text
    return 1, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text


def find_levels(cells: pl.Series, most: int) -> Levels | None:
    distinct = cells.drop_nulls().unique(maintain_order=True)
    if len(distinct) > most:
        return None
    spellings = distinct.to_list()
    as_written = cells.cast(pl.Enum(spellings)).to_physical().cast(pl.Int16)
    raw = as_written.fill_null(-1).to_numpy()
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index, spelling in enumerate(spellings):
        groups[spelling_key(spelling)].append(index)
    counts = np.bincount(raw + 1)[1:] if len(groups) < len(spellings) else np.ones(len(spellings))
    name_of = {
        index: spellings[max(group, key=lambda member: counts[member])]
        for group in groups.values()
        for index in group
    }
    names = tuple(sorted(set(name_of.values()), key=natural_order))
    position = {name: index for index, name in enumerate(names)}
    codes = Levels(names, raw, ()).recoded([position[name_of[i]] for i in range(len(spellings))])
    merged = tuple((spellings[i], name) for i, name in name_of.items() if spellings[i] != name)
    return Levels(names, codes, merged)
