"""Free text as word-present features, kept sparse."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from .. import progress
from ..stats.arrays import Flags
from .levels import MISSING

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
WORD = rf"[{_UNSPACED}]|[\w--[{_UNSPACED}]]+"
MESSAGES_AT_A_TIME = 100_000


@dataclass(frozen=True, eq=False)
class Messages:
    """A column of free text, as the words that each row has."""

    words: "csr_array[Any]"  # (rows, vocabulary): one where the row has the word.
    present: Flags  # A missing message is skipped; one without known words is still evidence.

    def __getitem__(self, rows: Any) -> "Messages":
        return Messages(self.words[rows], self.present[rows])


def split_words(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.to_lowercase().str.extract_all(WORD)


def words_of(message: str) -> list[str]:
    return list(dict.fromkeys(pl.select(split_words(pl.lit(message))).item()))


def read_messages(
    text: pl.Series, vocabulary: tuple[str, ...] | None = None
) -> tuple[tuple[str, ...], Messages]:
    """Find the words of `vocabulary` in each row; without one, make it from the text."""
    from scipy.sparse import csr_array  # noqa: PLC0415 - slow to import, and only text needs it

    present = (~text.is_in(MISSING)).fill_null(False)
    cells = pl.DataFrame({"text": text, "present": present}).with_row_index("row")
    parts = []
    for start in range(0, max(len(text), 1), MESSAGES_AT_A_TIME):
        progress.report(start / max(len(text), 1))
        rows = cells.slice(start, MESSAGES_AT_A_TIME).lazy().filter("present")
        split = rows.select("row", word=split_words(pl.col("text"))).explode("word").drop_nulls()
        parts.append(split.collect(engine="streaming"))
    found = pl.concat(parts)
    if vocabulary is None:
        vocabulary = tuple(found["word"].unique().sort().to_list())
    known = pl.Enum(pl.Series(vocabulary, dtype=pl.String))
    found = found.with_columns(pl.col("word").cast(known, strict=False).to_physical()).drop_nulls()
    places = found["row"].to_numpy().astype(np.int32), found["word"].to_numpy().astype(np.int32)
    words = csr_array((np.ones(len(found), np.bool_), places), shape=(len(text), len(vocabulary)))
    return vocabulary, Messages(words, present.to_numpy())
