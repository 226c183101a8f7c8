"""Turning blocks of cells into named columns."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from ...data.spelling import Spelling
from ...data.table import Column
from ...messages import InputError, Notes, listed
from .cells import too_many_cells
from .grid import Block
from .numbers import NumberParser

FEWEST_ROWS = 1_000  # In a block, if there are more columns than that.


def join_blocks(
    blocks: Iterable[Block], numbers: NumberParser, is_large: bool
) -> tuple[list[pl.Series], list[Spelling]]:
    """Each column's cells with its numbers in standard form, and how the file wrote them."""
    parts: list[list[pl.Series]] = []
    spellings, done = [], 0
    for block in _tall(blocks):
        if not parts and block.cells.width > FEWEST_ROWS > len(block.cells):
            is_large = False  # Only by its width, and each column is too short to be worth it.
        read = numbers.standardised(block.unguarded())
        parts.append([_compact(cells) for cells in read] if is_large else read)
        pairs = enumerate(zip(block.cells, parts[-1], strict=True))
        spellings.append([Spelling.of(*pair, numbers.has_comma(at), done) for at, pair in pairs])
        done += len(block.cells)
    if len(parts) == 1 and not is_large:
        return parts[0], spellings[0]
    spelled = [Spelling.joined(column) for column in zip(*spellings, strict=True)]
    return list(map(_join, zip(*parts, strict=True), spelled)), spelled


def _tall(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each block costs a step for each column, so those of a wide text file are put together."""
    held: list[Block] = []

    def together() -> Block:
        cells = pl.concat([block.cells for block in held], rechunk=True)
        return Block(cells, may_be_guarded=any(block.may_be_guarded for block in held))

    for block in blocks:
        if block.cells.width <= FEWEST_ROWS or block.is_number is not None:
            yield block
            continue
        held.append(block)
        if sum(len(block.cells) for block in held) >= FEWEST_ROWS:
            yield together()
            held = []
    if held:
        yield together()


def _compact(cells: pl.Series) -> pl.Series:
    """Fractions take half the memory as numbers. Whole numbers may be labels, and stay as text."""
    values = cells.cast(pl.Float64, strict=False)
    is_fractions = values.null_count() == cells.null_count() and (values.head(1_000) % 1 > 0).any()
    return values if is_fractions else cells


def _join(parts: Sequence[pl.Series], spelling: Spelling) -> pl.Series:
    if all(part.dtype == pl.String for part in parts):
        return pl.concat(parts)
    if all(part.dtype == pl.Float64 for part in parts):
        return pl.concat(parts).rechunk()  # NumPy can then share it.
    texts: list[pl.Series] = []
    for part in parts:
        texts.append(spelling.digits(part, sum(map(len, texts))))
    return pl.concat(texts)


def require_even(columns: Sequence[pl.Series], names: Sequence[str], aligned: bool) -> None:
    """Refuse rows whose cells may have slipped into the wrong columns."""

    def cells_in(row: int) -> list[str]:
        return [str(column[row]) for column in columns if column[row] is not None]

    if not len(columns[0]):
        raise InputError("It has no rows below its header.")
    for cells in columns[len(names) :] if names else ():
        if cells.count():
            raise too_many_cells(cells_in(cells.is_not_null().arg_true()[0]), len(names))
    used = [cells for place, cells in enumerate(columns) if cells.count() or place < len(names)]
    if aligned and used[-1].has_nulls():
        row = used[-1].is_null().arg_true()[0]
        raise InputError(
            f"Row {row + 1:,} has {len(cells_in(row))} cells, not {len(used)}, and spaces do not "
            "show which is missing. Write NA in a gap, and put quotes around a name with spaces."
        )


def name_columns(
    columns: Sequence[pl.Series], spellings: Sequence[Spelling], names: list[str]
) -> tuple[tuple[Column, ...], Notes]:
    """The columns that have a name or any cells, each under a name of its own."""
    titles = names + [""] * (len(columns) - len(names))
    kept = [place for place, cells in enumerate(columns) if titles[place] or cells.count()]
    named: dict[str, Column] = {}
    copies: dict[str, int] = {}
    for place in kept:
        title = unique = titles[place] or f"Column {place - kept[0] + 1}"
        while unique in named:
            copies[title] = copies.get(title, 1) + 1
            unique = f"{title} ({copies[title]})"
        named[unique] = Column(unique, columns[place], spellings[place])
    notes = (f"Names that are used again get a number: {listed(copies)}.",) if copies else ()
    return tuple(named.values()), notes
