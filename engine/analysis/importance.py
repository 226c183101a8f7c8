"""How much of a model's separation of its classes each column carries, from its parameters alone.

Two components overlap by exp(−B), where B is their Bhattacharyya distance. Weighted by the root of
their priors and added up, the overlaps bound the error; separation is minus the log of that bound,
counted from where it stands with no column at all.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .. import progress
from ..jobs import job
from ..messages import InputError
from ..models.discrete import LevelProbabilities
from ..models.model import Model
from ..stats.arrays import Floats, diagonals
from ..stats.gaussians import Gaussians

LEAST_OVERLAP = 1e-12  # Without smoothing, two classes may have no answer in common.


@dataclass(frozen=True, eq=False)
class Importance:
    """Separations, in the order of the model's features."""

    whole: float
    without: Floats
    alone: Floats

    @property
    def lost(self) -> Floats:
        return np.maximum(1 - self.without / self.whole, 0)


def _size(model: Model) -> float:
    gaussians, columns = model.gaussians, len(model.numeric)
    inverting = 0 if gaussians.is_diagonal or gaussians.is_shared else columns**3
    each = 5e4 + inverting + columns**2 + sum(1e4 + 5 * d.phi.shape[1] for d in model.discrete)
    return float(columns**3 + each * len(gaussians) ** 2 / 2)


@job("Ranking the columns", _size)
def importance(model: Model) -> Importance:
    priors, classes, count = model.gaussians.priors, model.classes, len(model.features)
    pairs = [
        [a, b]
        for a, b in combinations(np.flatnonzero(priors).tolist(), 2)
        if classes[a] != classes[b]
    ]
    weights = np.sqrt(priors[pairs].prod(axis=1)) if pairs else np.empty(0)
    log_overlaps = np.full(1 + 2 * count, -np.inf)
    for done, pair in enumerate(pairs):
        progress.report(done / len(pairs))
        whole, added, alone = _between_gaussians(model.gaussians, pair)
        answers = np.array([_between_answers(one, pair) for one in model.discrete])
        whole += answers.sum()
        distances = np.hstack([whole, whole - added, whole - answers, alone, answers])
        log_overlaps = np.logaddexp(log_overlaps, np.log(weights[done] / weights.sum()) - distances)
    if not pairs or log_overlaps[0] > -1e-12:
        raise InputError("This model does not tell its classes apart, so no column matters to it.")
    return Importance(-log_overlaps[0], -log_overlaps[1 : 1 + count], -log_overlaps[1 + count :])


def _between_gaussians(gaussians: Gaussians, pair: list[int]) -> tuple[float, Floats, Floats]:
    """Their distance, what each column adds to the others, and each column's own."""
    gap, variances = np.subtract(*gaussians.means[pair]), diagonals(gaussians.covariances)[pair]
    spread = variances.mean(axis=0)
    alone = gap**2 / spread / 8 + (np.log(spread) - np.log(variances).mean(axis=0)) / 2
    if gaussians.is_diagonal:
        return float(alone.sum()), alone, alone
    if gaussians.is_shared:
        precision, volume, volumes = gaussians.precisions[0], 0.0, np.zeros(len(gap))
    else:
        mean = gaussians.covariances[pair].sum(axis=0) / 2
        middle = Gaussians(np.ones(1), gap[None], mean[None])
        precision, own = middle.precisions[0], diagonals(gaussians.precisions)[pair]
        volume = middle.log_determinants[0] - gaussians.log_determinants[pair].mean()
        volumes = np.log(own).mean(axis=0) - np.log(diagonals(precision))
    pull = precision @ gap
    return (
        float(gap @ pull / 8 + volume / 2),
        pull**2 / diagonals(precision) / 8 + volumes / 2,
        alone,
    )


def _between_answers(probabilities: LevelProbabilities, pair: list[int]) -> float:
    phi = probabilities.phi[pair]
    if not phi.size:
        return 0.0
    both = np.sqrt(phi.prod(axis=0))
    is_text = probabilities.feature.kind == "text"
    overlaps = both + np.sqrt((1 - phi).prod(axis=0)) if is_text else both.sum()
    return float(-np.log(np.maximum(overlaps, LEAST_OVERLAP)).sum())
