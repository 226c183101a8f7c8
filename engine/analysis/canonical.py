"""How far apart classes are: each column's F, Wilks' Λ and the discriminant functions."""

from dataclasses import dataclass

import numpy as np

from ..jobs import job
from ..messages import InputError
from ..stats.arrays import Floats, diagonals, outer
from ..stats.gaussians import is_positive_definite
from ..stats.moments import Moments
from .significance import Significance


def one_way_tests(moments: Moments) -> tuple[Floats, list[Significance]]:
    """Wilks' Λ and the one-way analysis of variance of each column alone."""
    rows, classes = moments.counts.sum(), len(moments.counts)
    if classes < 2 or rows <= classes:
        raise InputError(
            "Comparing classes takes two of them, and more complete rows than classes."
        )
    within = diagonals(moments.scatter).sum(axis=0)
    between = moments.counts @ (moments.means - moments.counts @ moments.means / rows) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = between / within
    freedom = classes - 1, float(rows - classes)
    tests = [Significance(ratio * freedom[1] / freedom[0], freedom) for ratio in ratios.tolist()]
    return 1 / (1 + ratios), tests


@dataclass(frozen=True, eq=False)
class Canonical:
    """Discriminant functions, each with a pooled variance of 1 within classes (divisor n − K)."""

    rows: float
    eigenvalues: Floats  # (functions,), of W⁻¹B, largest first.
    raw: Floats  # (columns, functions)
    standardised: Floats
    structure: Floats  # Each column's pooled correlation with each function.
    origin: Floats  # (columns,), where every function is 0.
    centroids: Floats  # (classes, functions)

    @property
    def correlations(self) -> Floats:
        return np.sqrt(self.eigenvalues / (1 + self.eigenvalues))

    @property
    def constants(self) -> Floats:
        return -self.origin @ self.raw

    @property
    def log_wilks(self) -> Floats:
        """Of all the functions, then of all but the first, and so on."""
        return -np.cumsum(np.log1p(self.eigenvalues)[::-1])[::-1]

    def scores(self, x: Floats) -> Floats:
        """(functions, rows), from (columns, rows)."""
        return self.raw.T @ (x - self.origin[:, None])

    def overall(self) -> Significance:
        """Rao's F for Wilks' Λ."""
        p, q = len(self.raw), len(self.centroids) - 1
        power = np.sqrt((p**2 * q**2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1.0
        freedom = p * q, float((self.rows - 1 - (p + q + 1) / 2) * power - p * q / 2 + 1)
        ratio = np.expm1(-self.log_wilks[0] / power)
        return Significance(float(ratio * freedom[1] / freedom[0]), freedom)

    def remaining(self) -> list[Significance]:
        """Bartlett's χ² for each of `log_wilks`."""
        p, q = len(self.raw), len(self.centroids) - 1
        scale = self.rows - 1 - (p + q + 1) / 2
        return [
            Significance(-scale * log, ((p - index) * (q - index),))
            for index, log in enumerate(self.log_wilks.tolist())
        ]


@job("Comparing the classes", lambda moments: 4 * moments.means.shape[1] ** 3)
def canonical(moments: Moments) -> Canonical:
    """Each function's sign makes its strongest correlation with a column positive."""
    (classes, columns), rows = moments.means.shape, float(moments.counts.sum())
    if classes < 2 or not columns:
        raise InputError("Discriminant functions take two classes and a column of numbers.")
    if rows - classes < columns:
        raise InputError(
            f"Discriminant functions of {columns:,} columns take at least {columns + classes:,} "
            f"complete rows, and there are {rows:,.0f}."
        )
    pooled = np.asarray(moments.scatter.sum(axis=0)) / (rows - classes)
    if not is_positive_definite(pooled, margin=1e-12):
        raise InputError("A column, or a combination of columns, is constant within the classes.")
    spreads, origin = np.sqrt(diagonals(pooled)), moments.counts @ moments.means / rows
    correlations = pooled / outer(spreads)
    whitener = np.linalg.inv(np.linalg.cholesky(correlations))
    offsets = moments.means - origin
    weighted = np.sqrt(moments.counts / (rows - classes))[:, None] * offsets / spreads
    _, singular, directions = np.linalg.svd(weighted @ whitener.T, full_matrices=False)
    count = min(classes - 1, columns)
    standardised = whitener.T @ directions[:count].T
    structure = correlations @ standardised
    signs = np.sign(structure[np.abs(structure).argmax(axis=0), np.arange(count)])
    raw = standardised * signs / spreads[:, None]
    parts = raw, standardised * signs, structure * signs
    return Canonical(rows, singular[:count] ** 2, *parts, origin, offsets @ raw)
