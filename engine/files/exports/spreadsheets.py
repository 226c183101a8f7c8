"""Scored rows and tidy parameters, for spreadsheets. No cell of them runs as a formula."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ... import progress
from ...analysis.scoring import Scored, discriminant_scores, read_for
from ...data.dataset import Dataset
from ...data.pairing import Pairing, matched
from ...data.spelling import Spelling
from ...data.table import Column, Table
from ...models.decision import verdicts
from ...models.model import Model
from ...models.noise import NOISE
from ...sheets import inert
from ...stats.low_rank import ALWAYS_DENSE, require_entries
from ..atomic import replacing
from ..reading.guard import guarded
from ..stored.model_file import SavedModel
from .scored_workbook import require_size, write_rows
from .suffixes import require_suffix

ROWS_AT_A_TIME = 250_000
TABBED = (".tsv", ".tab")
TEXT = (".csv", *TABBED)
WORKBOOK = ".xlsx"


def write_scored(path: Path, table: Table, model: Model, scored: Scored) -> None:
    """The input columns, then `predicted`, `p_<class>` for each class, and `atypical`.

    A CSV is the plain kind that programs read. A workbook is as from `write_for_excel`.
    """
    require_suffix(path, [*TEXT, WORKBOOK])
    if path.suffix.lower() == WORKBOOK:
        data = read_for(model, matched(table, model.columns)[0])
        write_for_excel(path, table, model, scored, data)
    else:
        added = _verdicts(model, scored)
        _write(path, [*_beside(table, added), *added])


def write_for_excel(path: Path, table: Table, model: Model, scored: Scored, data: Dataset) -> None:
    """With any discriminant scores last. A CSV is written as the table's own file was."""
    require_suffix(path, [*TEXT, WORKBOOK])
    require_room(path, table, model)
    added = _verdicts(model, scored)
    for number, scores in enumerate(discriminant_scores(model, data), 1):
        added.append(Column(f"LD{number}", pl.Series(scores, nan_to_null=True)))
    own = _beside(table, added)
    if path.suffix.lower() == WORKBOOK:
        names = Pairing.of([feature.name for feature in model.numeric], table.names).pairs.values()
        write_rows(path, own, added, {table.names.index(name) for name in names})
        return
    commas = [column.spelling.comma for column in table.columns if column.is_numeric]
    mark = Spelling(comma=2 * sum(commas) > len(commas))
    added = [replace(c, spelling=mark) if c.cells.dtype.is_float() else c for c in added]
    # Excel splits a .csv at nothing else, and takes semicolons where numbers have commas.
    usual = ";" if mark.comma else ","
    separator = table.separator if table.separator in (",", ";") else usual
    _write(path, [*own, *added], separator, codecs.BOM_UTF8)


def require_room(path: Path, table: Table, model: Model) -> None:
    """Refuses scored rows that a workbook cannot hold, without waiting for their scores."""
    if path.suffix.lower() == WORKBOOK:
        added = 2 + len(model.outcomes) + len(model.discriminants)
        require_size(len(table), len(table.columns) + added)


def _verdicts(model: Model, scored: Scored) -> list[Column]:
    posteriors = zip(model.outcomes, scored.posteriors, strict=True)
    return [
        Column("predicted", pl.Series(verdicts(model.outcomes)).gather(scored.predicted)),
        *(Column(f"p_{name}", pl.Series(cells)) for name, cells in posteriors),
        Column("atypical", pl.Series(scored.atypical)),
    ]


def _beside(table: Table, added: Sequence[Column]) -> list[Column]:
    """The table's columns, under names that the added ones do not have."""
    taken = {column.name for column in added}
    kept: dict[str, Column] = {}
    for column in table.columns:
        name = column.name
        while name in taken or name in kept or (name != column.name and name in table):
            name = f"input_{name}"
        kept[name] = replace(column, name=name)
    return list(kept.values())


def write_parameters(path: Path, saved: SavedModel) -> None:
    """There is a column for the component only if classes may have several."""
    names = ["class", "component", "parameter", "column", "with", "value"]
    schema = dict.fromkeys(names, pl.String) | {"value": pl.Float64}
    rows = pl.DataFrame(list(_parameters(saved)), schema, orient="row")
    rows = rows.drop("component") if saved.model.owners is None else rows
    _write(path, [Column(c.name, c) for c in rows.with_columns(origin=pl.lit(saved.origin))])


def _parameters(saved: SavedModel) -> Iterator[tuple[str | float | None, ...]]:
    model, gaussians = saved.model, saved.model.gaussians
    titles = [replace(feature, heading=None).title for feature in model.numeric]
    if not (skips_zeros := len(titles) > ALWAYS_DENSE and gaussians.is_diagonal):
        require_entries(gaussians.covariances, 5_000_000, "Tidy CSV")
    for owner, name in enumerate(model.names):
        yield name, None, "prior", None, None, float(model.priors[owner])
        for number, index in enumerate(np.flatnonzero(model.classes == owner).tolist(), 1):
            who = name, str(number)
            if model.owners is not None:
                yield *who, "weight", None, None, float(gaussians.priors[index])
            for what, values in (("mean", gaussians.means), ("sd", gaussians.deviations)):
                for title, value in zip(titles, values[index].tolist(), strict=True):
                    yield *who, what, title, None, value
            matrix = [] if skips_zeros else np.asarray(gaussians.covariances[index]).tolist()
            for title, row in zip(titles, matrix, strict=False):
                for other, value in zip(titles, row, strict=True):
                    yield *who, "covariance", title, other, value
            for column in model.discrete:
                for level, phi in zip(column.feature.levels, column.phi[index], strict=True):
                    yield *who, "phi", column.feature.name, level, float(phi)
    if noise := model.noise:
        yield NOISE, None, "prior", None, None, noise.prior
        for what, ends in (("low", noise.low), ("high", noise.high)):
            for title, end in zip(titles, ends, strict=True):
                yield NOISE, None, what, title, None, end
    decision, names = saved.decision.among(model.names), model.names
    if len(names) == 2 and (decision.cut(names) != 0.5 or decision.losses):
        yield names[decision.order(names)[1]], None, "threshold", None, None, decision.cut(names)
    for true, predicted, loss in decision.losses:
        yield true, None, "loss", None, predicted, loss
    if decision.reject:
        yield None, None, "reject", None, None, decision.reject


def _write(path: Path, columns: Sequence[Column], separator: str = ",", mark: bytes = b"") -> None:
    def written(column: Column, start: int) -> pl.Series:
        cells, spelling = column.cells.slice(start, ROWS_AT_A_TIME), column.spelling
        return (
            spelling.applied(cells, start) if spelling.comma or len(spelling.exceptions) else cells
        )

    require_suffix(path, TEXT)
    rows, separator = len(columns[0].cells), "\t" if path.suffix.lower() in TABBED else separator
    with replacing(path) as file:
        header = pl.DataFrame([[inert(column.name) for column in columns]], orient="row")
        file.write(mark + header.write_csv(include_header=False, separator=separator).encode())
        for start in range(0, rows, ROWS_AT_A_TIME):
            progress.report(start / rows)
            frame = pl.DataFrame({str(i): written(one, start) for i, one in enumerate(columns)})
            frame.with_columns(guarded(pl.col(pl.String))).write_csv(
                file, include_header=False, separator=separator
            )
