"""What a search compared, as plain figures that can be charted and saved."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import log as ln
from typing import Literal

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..stats.arrays import Floats
from ..stats.family import Family
from .arena import Arena
from .automatic import finished
from .mixture import MixtureFit
from .model import Fit
from .wide_search import WideArena, at_its_end, has_many_columns

Criterion = Literal["BIC", "ICL", "AIC"]


@dataclass(frozen=True)
class Cell:
    """The figures of one family with one number of components."""

    family: Family
    count: int
    bic: float
    aic: float
    icl: float | None = None  # It takes a pass over the rows, so it may not be known.
    is_spurious: bool = False
    entropy: float | None = None  # Known with ICL, unless there is only one component.
    smallest: float | None = None  # The share of the rows that its smallest component wins.
    is_rough: bool = False  # Automatic did not run it to convergence.

    @staticmethod
    def of(fit: MixtureFit) -> "Cell":
        family = replace(fit.model.family, scales=())
        return Cell(family, fit.count, fit.bic, fit.aic, None, fit.is_spurious)

    def parameters(self, rows: int) -> int:
        """BIC and AIC differ only in what they charge for each."""
        return round((self.bic - self.aic) / (ln(rows) - 2))

    def log_likelihood(self, rows: int) -> float:
        return self.parameters(rows) - self.aic / 2

    def sabic(self, rows: int) -> float:
        return self.parameters(rows) * ln((rows + 2) / 24) - 2 * self.log_likelihood(rows)

    def value(self, criterion: Criterion) -> float | None:
        return {"BIC": self.bic, "ICL": self.icl, "AIC": self.aic}[criterion]


@dataclass(frozen=True, eq=False)
class SavedSearch:
    """A finished run of Automatic. It answers only the question that has its `fingerprint`."""

    fingerprint: str
    cells: tuple[Cell, ...]
    fit: Fit

    def fit_to(self, data: Dataset) -> Fit:
        """With the data's own columns, which may have been given other headings since."""
        own = {f.name: f for f in (*data.numeric, *data.discrete)}
        return replace(self.fit, model=self.fit.model.with_features(lambda f: own.get(f.name, f)))


@job("Checking the rows", lambda data, *_: 4 * len(data) * (len(data.x) + len(data.discrete)))
def fingerprint(data: Dataset, counts: tuple[int, int], seed: int, noise: bool | None) -> str:
    """Of all that Automatic's answer depends on."""
    columns = [replace(feature, heading=None) for feature in (*data.numeric, *data.discrete)]
    digest = hashlib.sha256(repr((columns, data.fits_gaps, counts, seed, noise)).encode())
    for array in (data.x, data.sides, data.counts, *data.answers):
        is_used = isinstance(array, np.ndarray)  # A mixture takes no free text.
        digest.update(np.ascontiguousarray(array).tobytes() if is_used else b"none")
    return digest.hexdigest()


def is_of(family: Family, own: Family, count: int) -> bool:
    """With one component, the families of one shape are the same model."""
    return own == family or (count == 1 and own.shape == family.shape)


def of_family(cells: Iterable[Cell], family: Family) -> list[Cell]:
    """By count."""
    found = {cell.count: cell for cell in cells if is_of(family, cell.family, cell.count)}
    return [found[count] for count in sorted(found)]


def relative_entropy(posteriors: Floats, counts: Floats) -> float:
    """1 + Σ z ln z / (n ln K), as in Mplus. NaN with one outcome, or no rows."""
    if len(posteriors) < 2 or not counts.any():
        return np.nan
    total = sum(z * np.log(np.maximum(z, 1e-300)) @ counts for z in posteriors)
    return float(1 + total / (counts.sum() * ln(len(posteriors))))


@job("Scoring", lambda fit: 2 * fit.model.scoring_size(fit.rows))
def scored_cell(fit: MixtureFit) -> Cell:
    """With the figures that take a pass over the rows."""
    rows = fit.data.rows
    shares = fit.model.responsibilities(rows)[0]
    counts = np.ones(len(rows)) if rows.counts is None else rows.counts
    sizes = np.bincount(shares.argmax(axis=0), counts, len(shares))
    return replace(
        Cell.of(fit),
        icl=fit.icl,
        entropy=relative_entropy(shares, counts) if len(shares) > 1 else None,
        smallest=float(sizes[: fit.count].min() / sizes.sum()),
    )


@job("Finishing the fits")
def run_to_the_end(fit: MixtureFit, seed: int) -> MixtureFit:
    """Automatic stops early with a fit that cannot win, but a table of fits needs its maximum."""
    if has_many_columns(fit.data):
        return at_its_end(WideArena(fit.data, seed), fit)
    done = finished(Arena(fit.data, seed), fit)[0]
    return done if done.count == fit.count else replace(fit, collapsed=True)
