"""CSV output: scored rows and tidy parameters. No cell of it runs as a formula."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ... import progress
from ...analysis.scoring import Scored
from ...data.table import Column, Table
from ...models.model import Model
from ...models.noise import NOISE
from ...sheets import inert
from ..atomic import replacing
from ..reading.guard import guarded
from ..stored.model_file import SavedModel
from .suffixes import require_suffix

ROWS_AT_A_TIME = 250_000
SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}


def write_scored(path: Path, table: Table, model: Model, scored: Scored) -> None:
    """The input columns, then `predicted`, `p_<class>` for each class, and `atypical`."""
    added = {"predicted": pl.Series(model.outcomes).gather(scored.predicted)}
    for name, posteriors in zip(model.outcomes, scored.posteriors, strict=True):
        added[f"p_{name}"] = pl.Series(posteriors)
    added["atypical"] = pl.Series(scored.atypical)
    kept: dict[str, Column] = {}
    for column in table.columns:
        name = column.name
        while name in added or name in kept or (name != column.name and name in table):
            name = f"input_{name}"
        kept[name] = replace(column, name=name)
    _write(path, [*kept.values(), *(Column(name, cells) for name, cells in added.items())])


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
    for owner, name in enumerate(model.names):
        yield name, None, "prior", None, None, float(model.priors[owner])
        for number, index in enumerate(np.flatnonzero(model.classes == owner).tolist(), 1):
            who = name, str(number)
            if model.owners is not None:
                yield *who, "weight", None, None, float(gaussians.priors[index])
            for what, values in (("mean", gaussians.means), ("sd", gaussians.deviations)):
                for title, value in zip(titles, values[index].tolist(), strict=True):
                    yield *who, what, title, None, value
            for title, row in zip(titles, gaussians.covariances[index].tolist(), strict=True):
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
    if (decision := saved.decision).threshold != 0.5 and len(model.names) == 2:
        positive = model.names[decision.order(model.names)[1]]
        yield positive, None, "threshold", None, None, decision.threshold


def _write(path: Path, columns: Sequence[Column]) -> None:
    def written(column: Column, start: int) -> pl.Series:
        cells, spelling = column.cells.slice(start, ROWS_AT_A_TIME), column.spelling
        return (
            spelling.applied(cells, start) if spelling.comma or len(spelling.exceptions) else cells
        )

    require_suffix(path, list(SEPARATORS))
    rows, separator = len(columns[0].cells), SEPARATORS.get(path.suffix.lower(), ",")
    with replacing(path) as file:
        header = pl.DataFrame([[inert(column.name) for column in columns]], orient="row")
        file.write(header.write_csv(include_header=False, separator=separator).encode())
        for start in range(0, rows, ROWS_AT_A_TIME):
            progress.report(start / rows)
            frame = pl.DataFrame({str(i): written(one, start) for i, one in enumerate(columns)})
            frame.with_columns(guarded(pl.col(pl.String))).write_csv(
                file, include_header=False, separator=separator
            )
