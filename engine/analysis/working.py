"""The numbers behind a posterior and behind a fit, and those that are best read in tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..derivations import Mark
from ..models.model import Model
from ..models.noise import NOISE
from ..sheets import Cell, Sheet, formatted
from ..stats.arrays import Floats, Ints, log
from ..stats.bayes import apply_bayes, to_posteriors
from ..stats.family import Divisor, divisors
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments
from .evidence import Clue

MOST_COLUMNS = 16  # Matrices are shown for this many; an export has them all.
MOST_MATRICES = 6
MOST_TYPESET = 4  # The columns of a matrix that fit across the pane.
LOGS_BEYOND = 230.0  # A density of about 1e-100.


@dataclass(frozen=True, eq=False)
class Weighing:
    """Bayes' rule at one point. Its arrays run over the components, and then any noise."""

    model: Model
    gaussians: Gaussians  # On the coordinates of `x`.
    x: Floats  # The numbers that were measured.
    titles: tuple[str, ...]  # Of those.
    factors: tuple[Clue, ...]  # The chances of answers, words and limits.
    names: tuple[str, ...]
    priors: Floats
    log_densities: Floats
    log_posteriors: Floats
    mark: Mark  # Of the point.
    remark: str

    @property
    def log_products(self) -> Floats:
        return self.log_densities + log(self.priors)

    @property
    def log_evidence(self) -> float:
        return float(np.logaddexp.reduce(self.log_products))

    @property
    def is_vetoed(self) -> bool:
        return bool(np.isneginf(self.log_products).all())

    @property
    def as_logs(self) -> bool:
        """Whether some density is too far from 1 to be written out."""
        logged = np.array([self.log_densities, self.log_products])
        return bool((np.abs(logged[np.isfinite(logged)]) > LOGS_BEYOND).any())


def weigh(
    model: Model,
    gaussians: Gaussians,
    x: Floats,
    titles: Sequence[str],
    noise: float,
    mark: Mark,
    answers: Sequence[Clue] = (),
    sides: Ints | None = None,
) -> Weighing:
    """For the model's `gaussians` on the coordinates of `x`. `noise` is its log density there."""
    present = ~np.isnan(x)
    seen, cells = gaussians.marginal(present), x[present, None]
    limits = sides[present, None] if sides is not None and sides.any() else None
    is_measured = present if sides is None else present & (sides == 0)
    measured, factors = gaussians.marginal(is_measured), tuple(answers)
    others = sum(clue.log_probabilities for clue in answers)
    densities = seen.log_densities(cells, limits)[:, 0]
    remark = " Missing numbers are left out." * (not present.all())
    if limits is not None:
        beyond = densities - measured.log_densities(x[is_measured, None])[:, 0]
        factors = Clue("lying beyond the limits", beyond), *factors
        remark += " For a censored cell, f has the chance of lying beyond its limit."
    names, priors, densities = model.component_names, seen.priors, densities + others
    scores = seen.scores(cells, limits)[:, 0] + others
    if model.noise:
        names += (NOISE,)
        priors, densities = np.append(priors, model.noise.prior), np.append(densities, noise)
        scores = densities + log(priors)
    log_posteriors = np.full(len(names), np.nan)
    if not np.isneginf(densities + log(priors)).all():
        log_posteriors = scores - apply_bayes(scores[:, None].copy())[0]
    kept = tuple(title for title, has in zip(titles, is_measured, strict=True) if has)
    return Weighing(
        model, measured, x[is_measured], kept, factors, names, priors, densities, log_posteriors,
        mark, remark,
    )  # fmt: skip


def posterior_sheet(title: str, at: Weighing) -> Sheet:
    """A row for each component. It is light enough to follow a drag."""
    as_logs, logged = at.as_logs, np.array([at.log_densities, at.log_products])
    header = ["Class", "Prior π", "Density f", "π × f", "Posterior"]
    columns = [at.priors, *(logged if as_logs else np.exp(logged)), np.exp(at.log_posteriors)]
    if as_logs:
        header[2:] = ["ln f", "ln(π × f)", "Posterior", "ln posterior"]
        columns.append(at.log_posteriors)
    table = np.transpose(columns)
    rows: list[list[Cell]] = [[a, *row] for a, row in zip(at.names, table.tolist(), strict=True)]
    if at.model.owners is not None:
        rows[: len(at.gaussians)] = _by_class(at.model, rows, table, as_logs)
    rows.append(
        ["Evidence", "", "", at.log_evidence if as_logs else float(np.exp(at.log_evidence))]
    )
    caption = at.remark.strip()
    if at.is_vetoed:
        caption = "Every class rules this case out, so there is no posterior."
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
        yield [f"{name}, in all", sums[0], "", added[2], sums[3], *added[4:]]


def expected_sheet(title: str, model: Model, x: Floats, sides: Ints | None) -> Sheet:
    """What each class expects of a row's gaps and censored cells. `x` is (columns, 1)."""
    expected = model.gaussians.expected(x, sides)
    overall = to_posteriors(model.gaussians.scores(x, sides))[:, 0] @ expected
    names = [*model.component_names, "By the posteriors"] if len(expected) > 1 else ["All"]
    cells: list[list[list[Cell]]] = []
    for column, feature in enumerate(model.numeric):
        value, side = float(x[column, 0]), 0 if sides is None else int(sides[column, 0])
        if side or np.isnan(value):
            cell = f"{'=><'[side]} {formatted(value)}" if side else "gap"
            figures = [*expected[:, column].tolist(), float(overall[column])]
            pairs = zip(names, figures, strict=False)
            cells.append([[f"{feature.title} ({cell})", *pair] for pair in pairs])
    rows = [row for cell_rows in cells[:MOST_COLUMNS] for row in cell_rows]
    caption = "The mean of each cell, given the rest of the row."
    return Sheet(title, ["Cell", "Class", "Expected"], rows, caption)


def sums_sheets(model: Model, moments: Moments, divisor: Divisor, weighted: bool) -> list[Sheet]:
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
        return [Sheet("Counts", header, rows, "π = (sum of Q) / n.")]
    caption = "π = (sum of Q) / n, and μ = (sum of Q × x) / (sum of Q)." * weighted
    sheets = [Sheet("Counts and means", header, rows, caption)]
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
                f"{name}: scatter S and covariance Σ",
                ["", *(f"{symbol}[{column}]" for symbol in "SΣ" for column in titles)],
                [[column, *row] for column, row in zip(titles, both, strict=True)],
                f"S sums {term}. The divisor is {rule} = {count:.6g}.",
            )
        )
    return sheets
