"""How often a classifier is wrong when the true classes are known, in one column or two."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..stats.arrays import Floats, Ints
from ..stats.gaussians import Gaussians
from ..stats.quadratics import coefficients_along, roots, terms

FAR = 12.0  # Standard deviations, beyond which nothing counts.

_erfc = np.vectorize(math.erfc, otypes=[float])


@dataclass(frozen=True, eq=False)
class Regions:
    """The decision regions on a line."""

    cutoffs: Floats
    winners: Ints  # One more than there are cut-offs.

    @property
    def edges(self) -> Floats:
        return np.concatenate([[-np.inf], self.cutoffs, [np.inf]])

    def errors(self, truth: Gaussians) -> Floats:
        """(classes, regions): the chance of a row of that class, in that region, being wrong."""
        wrong = np.arange(len(truth))[:, None] != self.winners
        areas = _areas((self.edges - truth.means) / truth.deviations)
        return np.asarray(truth.priors[:, None] * areas * wrong)


def regions(gaussians: Gaussians) -> Regions:
    centre, scale = gaussians.means.mean(), gaussians.deviations.mean()
    possible = np.flatnonzero(gaussians.priors > 0)
    scores = coefficients_along(gaussians[possible], centre, np.array([[scale]]))
    first, second = np.triu_indices(len(scores), 1)
    constant, linear, square = (scores[first] - scores[second]).T
    crossings = roots(np.where(np.abs(square) < 1e-13, 0, square), linear, constant).ravel()
    crossings = np.unique(crossings[np.isfinite(crossings)])
    reach = 2 * np.abs(crossings).max(initial=0) + 1
    edges = np.concatenate([[-reach], crossings, [reach]])
    winners = possible[(scores @ terms((edges[None, :-1] + edges[None, 1:]) / 2)).argmax(axis=0)]
    changes = np.flatnonzero(np.diff(winners))
    return Regions(crossings[changes] * scale + centre, winners[np.append(0, changes + 1)])


def true_error(truth: Gaussians, classifier: Gaussians) -> float:
    """With the truth as the classifier this is the Bayes error."""
    if truth.dimension == 1:
        return float(regions(classifier).errors(truth).sum())
    right = sum(
        prior * _chance_of_winning(truth, classifier, index)
        for index, prior in enumerate(truth.priors.tolist())
        if prior > 0 and classifier.priors[index] > 0
    )
    return max(1 - float(right), 0)


def _chance_of_winning(truth: Gaussians, classifier: Gaussians, index: int) -> float:
    """Exact along each line through the class's mean, and averaged over the lines' angles."""
    scores = coefficients_along(classifier, truth.means[index], truth.roots[index])
    rivals = (classifier.priors > 0) & (np.arange(len(classifier)) != index)
    leads = scores[index] - scores[rivals]
    # Of identical classes the first is chosen.
    leads[:, 0] += np.where(np.flatnonzero(rivals) > index, 1e-300, 0)
    lines = 512 if len(truth) == 2 else 256
    directions = _directions(lines)
    constant, linear, square = (
        leads[:, :1],
        leads[:, 1:3] @ directions[1:3],
        leads[:, 3:] @ directions[3:],
    )
    crossings = np.fmin(roots(square, linear, constant), FAR).clip(min=-FAR).reshape(-1, lines)
    edges = np.full((len(crossings) + 2, lines), FAR)
    edges[0], edges[1:-1] = -FAR, np.sort(crossings, axis=0)
    middles = (edges[:-1] + edges[1:]) / 2
    wins = ((square[:, None] * middles + linear[:, None]) * middles + constant[:, None] > 0).all(
        axis=0
    )
    within = np.sign(edges) * -np.expm1(-(edges**2) / 2) / 2
    return float((np.diff(within, axis=0) * wins).sum() / lines)


@cache
def _directions(lines: int) -> Floats:
    angles = (np.arange(lines) + 0.5) * np.pi / lines
    return terms(np.array([np.cos(angles), np.sin(angles)]))


def _areas(edges: Floats) -> Floats:
    """Under the standard normal between neighbouring edges, with full precision in both tails."""
    below, above = _erfc(-edges / math.sqrt(2)) / 2, _erfc(edges / math.sqrt(2)) / 2
    return np.asarray(np.where(edges[..., :-1] > 0, -np.diff(above), np.diff(below)))
