"""What a search compared, as plain figures that can be charted and saved."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..stats.family import Family
from .mixture import MixtureFit
from .model import Fit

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

    @staticmethod
    def of(fit: MixtureFit, icl: float | None) -> "Cell":
        family = replace(fit.model.family, scales=())
        return Cell(family, fit.count, fit.bic, fit.aic, icl, fit.is_spurious)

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


@job("Scoring", lambda fit: fit.model.scoring_size(fit.rows))
def icl_of(fit: MixtureFit) -> float:
    return fit.icl
