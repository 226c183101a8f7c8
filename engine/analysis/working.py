"""The working behind a posterior and behind a fit, laid out to be checked by hand."""

from collections.abc import Iterator

import numpy as np

from ..models.model import Model
from ..models.noise import NOISE
from ..sheets import Cell, Sheet, formatted
from ..stats.arrays import Floats, Ints, log
from ..stats.bayes import apply_bayes, to_posteriors
from ..stats.family import Divisor, divisors
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments

MOST_COLUMNS = 16  # Matrices are shown for this many; an export has them all.
MOST_MATRICES = 6
LOGS_BEYOND = 230.0  # A density of about 1e-100.


def posterior_sheet(
    title: str,
    model: Model,
    gaussians: Gaussians,
    x: Floats,
    noise: float,
    others: Floats | None = None,
    sides: Ints | None = None,
) -> Sheet:
    """Bayes' rule at one row, for the model's `gaussians` on the coordinates of `x`.

    `noise` is its log density, and `others` each component's log chance of the non-numeric cells.
    """
    present = ~np.isnan(x)
    seen, cells = gaussians.marginal(present), x[present, None]
    limits = sides[present, None] if sides is not None and sides.any() else None
    measured = cells if limits is None else np.where(limits, np.nan, cells)
    densities = seen.log_densities(cells, limits)[:, 0] + (0 if others is None else others)
    names, priors, determinants = list(model.component_names), seen.priors, seen.log_determinants
    distances = np.sqrt(seen.distances(measured)[:, 0])
    scores = seen.scores(cells, limits)[:, 0] + (0 if others is None else others)
    if model.noise:
        names.append(NOISE)
        priors, densities = np.append(priors, model.noise.prior), np.append(densities, noise)
        determinants, distances = np.append(determinants, 0), np.append(distances, 0)
        scores = densities + log(priors)
    products = densities + log(priors)
    vetoed = bool(np.isneginf(products).all())
    scores = log(priors) if vetoed else scores
    log_posteriors = scores - apply_bayes(scores[:, None].copy())[0]
    logged = np.array([determinants, densities, products])
    as_logs = bool((np.abs(logged[np.isfinite(logged)]) > LOGS_BEYOND).any())
    evidence = np.logaddexp.reduce(products)
    header = ["Class", "Prior π", "Mahalanobis d", "|Σ|", "Density f", "π × f", "Posterior"]
    columns = [priors, distances]
    if as_logs:
        header[3:6] = ["log |Σ|", "log f", "log(π × f)"]
        header.append("log posterior")
        columns += [*logged, np.exp(log_posteriors), log_posteriors]
    else:
        columns += [*np.exp(logged), np.exp(log_posteriors)]
    if vetoed:
        columns[5] = np.full(len(names), np.nan)
    table = np.transpose(columns)
    rows: list[list[Cell]] = [[name, *row] for name, row in zip(names, table.tolist(), strict=True)]
    if model.noise:
        rows[-1][2:4] = "", ""
    if model.owners is not None:
        rows[: len(gaussians)] = _by_class(model, rows, table, as_logs)
    rows.append(["Evidence", "", "", "", "", float(evidence if as_logs else np.exp(evidence))])
    if not present.any():
        header, rows = header[:2] + header[4:], [row[:2] + row[4:] for row in rows]
    caption = "Posterior = π × f / evidence, where the evidence is the sum of the π × f."
    if vetoed:
        caption = "Every class rules this case out, so there is no posterior."
    elif not present.all():
        caption += " Missing numbers are left out."
    if limits is not None:
        caption += " For a censored cell, f has the chance of lying beyond its limit."
    return Sheet(title, header, rows, caption)


def _by_class(
    model: Model, rows: list[list[Cell]], table: Floats, as_logs: bool
) -> Iterator[list[Cell]]:
    """The rows of each class's components, and under them their sums."""
    add = np.logaddexp if as_logs else np.add
    for index, name in enumerate(model.names):
        members = np.flatnonzero(model.classes == index)
        if len(members) == 1:
            yield rows[members[0]]
            continue
        for number, member in enumerate(members, 1):
            yield [f"{name}, Gaussian {number}", *rows[member][1:]]
        own = table[members]
        with np.errstate(invalid="ignore"):  # A case that is ruled out has no posterior.
            sums, added = own.sum(axis=0).tolist(), add.reduce(own).tolist()
        yield [f"{name}, in all", sums[0], "", "", "", added[4], sums[5], *added[6:]]


def expected_sheet(title: str, model: Model, x: Floats, sides: Ints | None) -> Sheet:
    """What each class expects of a row's gaps and censored cells. `x` is (columns, 1)."""
    expected = model.gaussians.expected(x, sides)
    overall = to_posteriors(model.gaussians.scores(x, sides))[:, 0] @ expected
    rows: list[list[Cell]] = []
    for column, feature in enumerate(model.numeric):
        value, side = float(x[column, 0]), 0 if sides is None else int(sides[column, 0])
        if side or np.isnan(value):
            cell = f"{'=><'[side]} {formatted(value)}" if side else "gap"
            figures = [*expected[:, column].tolist(), float(overall[column])]
            rows.append([feature.title, cell, *figures[: 1 if len(expected) == 1 else None]])
    header = [*model.component_names, "By the posteriors"] if len(expected) > 1 else ["Expected"]
    caption = "The mean of each cell, given the rest of the row."
    return Sheet(title, ["Column", "Cell", *header], rows[:MOST_COLUMNS], caption)


def sums_sheets(
    model: Model, moments: Moments, divisor: Divisor, title: str = "", weighted: bool = False
) -> list[Sheet]:
    """From counts, means and scatter to the model. Under EM the rows are `weighted` by their Q."""
    features = model.numeric[: moments.means.shape[1]]
    titles, size = [feature.title for feature in features], len(features)
    gaussians, by = model.gaussians, divisors(moments.counts, divisor)
    header = ["Class", "Sum of Q" if weighted else "Count n", "Prior π"]
    summed = "Sum of Q ×" if weighted else "Sum of"
    header += [f"{what} {title}" for title in titles for what in (summed, "Mean")]
    sums = np.stack([moments.means * moments.counts[:, None], gaussians.means[:, :size]], axis=-1)
    table = np.column_stack([moments.counts, gaussians.priors, sums.reshape(len(by), -1)])
    names = model.component_names
    rows = [[name, *row] for name, row in zip(names, table.tolist(), strict=True)]
    if not size:
        return [Sheet(f"Counts{title}", header, rows, "π = (sum of Q) / n.")]
    caption = "π = (sum of Q) / n, and μ = (sum of Q × x) / (sum of Q)." * weighted
    sheets = [Sheet(f"Counts and means{title}", header, rows, caption)]
    scatter = moments.about(gaussians.means[:, :size])
    groups = list(zip(names, scatter, by.tolist(), gaussians.covariances, strict=True))
    if model.family.shared:
        groups = [("Pooled", scatter.sum(axis=0), float(by.sum()), gaussians.covariances[0])]
    rule = {"mle": "n", "unbiased": "n − K" if model.family.shared else "n − 1"}[divisor]
    if weighted and not model.family.shared:
        rule = "the sum of Q"
    term = "Q × " * weighted + "(x − μ)(x − μ)ᵀ"
    for name, own, count, covariance in groups[:MOST_MATRICES]:
        used = own if model.family.shape == "full" else np.diag(np.diag(own))
        both = np.hstack([used, covariance[:size, :size]]).tolist()
        sheets.append(
            Sheet(
                f"{name}: scatter S and covariance Σ{title}",
                ["", *(f"{symbol}[{column}]" for symbol in "SΣ" for column in titles)],
                [[column, *row] for column, row in zip(titles, both, strict=True)],
                f"S sums {term}. The divisor is {rule} = {count:.6g}.",
            )
        )
    return sheets
