"""Tests of what the classifiers take for granted, on complete rows."""

from dataclasses import dataclass

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError
from ..models.model import Model
from ..stats.arrays import Floats, Ints, diagonals, outer, spread_out
from ..stats.gaussians import is_positive_definite
from ..stats.moments import Moments, class_moments
from .significance import Significance

STRICT = 0.001  # The level that is usual for these tests, which reject on slight grounds.
MOST_TESTED = 2_000  # Rows of a class. Mardia's skewness compares every pair of them.
MOST_POINTS = 400


def _log_determinants(covariances: Floats) -> Floats:
    if not is_positive_definite(covariances, margin=1e-12).all():
        raise InputError("A class has too few complete rows, or too little spread, for this test.")
    covariances, variances = np.asarray(covariances), diagonals(covariances)
    logs: Floats = np.linalg.slogdet(covariances / outer(np.sqrt(variances)))[1]
    return np.asarray(logs + np.log(variances).sum(axis=-1))


@job("Checking the assumptions", lambda moments: moments.scatter.size * moments.means.shape[1])
def box_m(moments: Moments) -> tuple[float, Significance]:
    """Box's M for equal covariances, with its F."""
    (classes, d), own = moments.means.shape, moments.counts - 1
    if own.min() < d:
        raise InputError("Box's M takes more complete rows in every class than there are columns.")
    pooled = _log_determinants(moments.scatter.sum(axis=0) / own.sum())
    m = float(own @ (pooled - _log_determinants(moments.scatter / own[:, None, None])))
    first = ((1 / own).sum() - 1 / own.sum()) * (2 * d**2 + 3 * d - 1) / (6 * (d + 1))
    second = ((1 / own**2).sum() - 1 / own.sum() ** 2) * (d - 1) * (d + 2) / 6
    first, second = first / (classes - 1), second / (classes - 1)
    above = (classes - 1) * d * (d + 1) // 2
    below = float((above + 2) / max(abs(second - first**2), 1e-300))
    if second > first**2:
        f = m * (1 - first - above / below) / above
    else:
        room = below / (1 - first + 2 / below) - m
        f = below * m / (above * room) if room > 0 else np.inf
    return m, Significance(float(max(f, 0)), (above, below))


@job("Checking the assumptions", lambda moments: moments.scatter.size * moments.means.shape[1])
def independence(moments: Moments) -> Significance:
    """Bartlett's test that the columns are uncorrelated within the classes."""
    (classes, d), within = moments.means.shape, moments.scatter.sum(axis=0)
    log = _log_determinants(within) - np.log(diagonals(within)).sum()
    scale = moments.counts.sum() - classes - (2 * d + 5) / 6
    return Significance(max(0.0, float(-scale * log)), (d * (d - 1) // 2,))


@dataclass(frozen=True)
class Normality:
    """Mardia's measures for one class. Each test is a χ²."""

    rows: int
    skewness: float
    skewness_test: Significance
    kurtosis: float
    kurtosis_test: Significance

    @property
    def fails(self) -> bool:
        return min(self.skewness_test.p, self.kurtosis_test.p) < STRICT


def mardia(x: Floats, counts: Floats) -> Normality | None:
    """With his corrections for small samples. None if there are too few rows to tell."""
    d, n = len(x), float(counts.sum())
    if n < d + 4:
        return None
    offsets = x - (x @ counts / n)[:, None]
    covariance = offsets * counts @ offsets.T / n
    if not is_positive_definite(covariance, margin=1e-12):
        return None
    spreads = np.sqrt(diagonals(covariance))
    z = np.linalg.solve(np.linalg.cholesky(covariance / outer(spreads)), offsets / spreads[:, None])
    products = z.T @ z
    skewness = float(counts @ (products * products * products) @ counts / n**2)
    kurtosis = float(counts @ diagonals(products) ** 2 / n)
    scale = (d + 1) * (n + 1) * (n + 3) / (6 * ((n + 1) * (d + 1) - 6))
    mean = d * (d + 2) * (n - 1) / (n + 1)
    variance = 8 * d * (d + 2) * (n - 3) * (n - d - 1) * (n - d + 1) / ((n + 1) ** 2 * (n + 3))
    return Normality(
        round(n),
        skewness,
        Significance(scale * skewness, (d * (d + 1) * (d + 2) // 6,)),
        kurtosis,
        Significance(_evened((kurtosis - mean) * np.sqrt((n + 5) / variance), d, n) ** 2, (1,)),
    )


def _evened(z: float, d: int, n: float) -> float:
    """Anscombe and Glynn's transform. Without it, kurtosis rejects six times too often at 0.001."""
    skew = (d + 8) * np.sqrt(8 / ((n + 20) * d * (d + 2)))
    a = 6 + 8 / skew * (2 / skew + np.sqrt(1 + 4 / skew**2))
    root = np.cbrt((1 - 2 / a) / max(1 + z * np.sqrt(2 / (a - 4)), 1e-9))
    return float((1 - 2 / (9 * a) - root) / np.sqrt(2 / (9 * a)))


def _labelled(model: Model, data: Dataset) -> tuple[Floats, Ints, Floats]:
    """The model's columns, each complete row's class or else −1, and the rows' counts."""
    y = data.y if model.kind.classifies else data.in_one_class
    counts = np.ones(len(data)) if data.counts is None else data.counts
    return data.numbers(model.numeric), np.where(data.complete & (counts > 0), y, -1), counts


@job("Checking the assumptions", lambda _, data: 20 * len(data) * min(len(data), MOST_TESTED))
def normality(model: Model, data: Dataset) -> list[Normality | None]:
    x, y, counts = _labelled(model, data)
    found = []
    for index in range(len(model.names)):
        progress.report(index / len(model.names))
        rows = np.flatnonzero(y == index)
        rows = rows[spread_out(len(rows), MOST_TESTED)]
        found.append(mardia(x[:, rows], counts[rows]))
    return found


@job("Checking the assumptions", lambda _, data: 40 * data.x.size)
def helped_by_logs(model: Model, data: Dataset) -> tuple[str, ...]:
    """The columns with a long right tail within classes, which a log would at least halve."""
    x, y, counts = _labelled(model, data)
    used = y >= 0

    def skewness(cells: Floats) -> float:
        own = class_moments(cells[None], y[used], len(model.names), counts[used])
        spreads = np.sqrt(own.scatter[:, 0, 0] / np.maximum(own.counts, 1))
        z = (cells - own.means[y[used], 0]) / np.where(spreads > 0, spreads, 1)[y[used]]
        return float(np.average(z * z * z, weights=counts[used]))

    if not used.any():
        return ()
    notable = max(0.5, 3.1 * np.sqrt(6 / counts[used].sum()))
    return tuple(
        feature.name
        for feature, cells in zip(model.numeric, x, strict=True)
        if not (feature.transform or feature.levels) and np.nanmin(cells) > 0
        if (before := skewness(cells[used])) > notable
        if abs(skewness(np.log(cells[used]))) < before / 2
    )


@dataclass(frozen=True, eq=False)
class Distances:
    """Squared Mahalanobis distances from each row's own class, beside those of χ²."""

    total: int  # Of rows.
    rows: Ints  # Those to plot, nearest first: all the farthest, and a selection of the rest.
    observed: Floats
    expected: Floats
    limit: float  # One Gaussian row in a thousand lies beyond it.
    outliers: Ints  # All that do.
    outlier_count: int


@job("Checking the assumptions", lambda model, data: 3 * model.scoring_size(len(data)))
def distances(model: Model, data: Dataset) -> Distances:
    from scipy.special import chdtri  # noqa: PLC0415 - slow to import

    x, y, counts = _labelled(model, data)
    squares = np.full(len(data), np.nan)
    for index in range(len(model.names)):
        own, members = model.gaussians[model.classes == index], y == index
        each = own.distances(x[:, members])
        likeliest = (np.log(own.priors + 1e-300) + own.log_peaks - each.T / 2).argmax(axis=1)
        squares[members] = each[likeliest, np.arange(len(likeliest))]
    if not len(rows := np.argsort(squares)[: np.count_nonzero(y >= 0)]):
        raise InputError("No row is complete, so none has a distance from its class.")
    total, limit = counts[rows].sum(), float(chdtri(len(x), STRICT))
    tails = 1 - (np.cumsum(counts[rows]) - counts[rows] / 2) / total
    farthest = np.arange(max(len(rows) - MOST_POINTS, 0), len(rows))
    shown = np.union1d(spread_out(len(rows), MOST_POINTS), farthest)
    far = np.flatnonzero(squares > limit)
    plotted = rows[shown], squares[rows[shown]], chdtri(len(x), tails[shown])
    return Distances(round(total), *plotted, limit, far, round(counts[far].sum()))
