"""What a rule does to new rows when the true classes are known, in one column or two."""

from functools import cache

import numpy as np

from .. import progress
from ..jobs import job
from ..models.decision import Decision, likeliest
from ..models.model import Model
from ..stats.arrays import Floats, Ints
from ..stats.outcomes import NEVER, Outcomes
from ..stats.quadratics import coefficients_along, terms
from .error import regions
from .metrics import Predictions, Roc, roc

RAYS, STEPS, CUTS = 192, 44, 48
ROC_POINTS = 4_000


def _outcomes(model: Model) -> Outcomes:
    return Outcomes(model.gaussians, model.classes)


def _size(truth: Model, model: Model, decision: Decision) -> float:
    is_paired = decision.reject or decision.weighs(model.names)
    each = 1e4 if len(truth.numeric) == 1 else 1.2e5 * (len(model.names) if is_paired else 1)
    return each * len(truth.gaussians) * len(model.gaussians)


@job("Scoring", _size)
def chances(truth: Model, model: Model, decision: Decision) -> Floats:
    """(true class, predicted class and then rejection): the chance of each. They add up to 1."""
    rule, gaussians = decision.whole_rule(model.names, _outcomes(model)), truth.gaussians
    width = len(model.names) + 1
    if gaussians.dimension == 1:
        found = regions(rule)
        shares = found.areas(gaussians) @ np.eye(width)[found.winners]
    else:
        shares = np.empty((len(gaussians), width))
        for index, (mean, root) in enumerate(zip(gaussians.means, gaussians.roots, strict=True)):
            progress.report(index / len(gaussians))
            shares[index] = _along_rays(rule, coefficients_along(rule.gaussians, mean, root), width)
    return truth.by_class(gaussians.priors[:, None] * shares)


def _along_rays(rule: Outcomes, scores: Floats, width: int) -> Floats:
    """Of a standard normal row. A step in which the verdict changes is cut finer."""
    radii, angles = np.linspace(0, 5.5, STEPS + 1), (np.arange(RAYS) + 0.5) * 2 * np.pi / RAYS
    directions = np.array([np.cos(angles), np.sin(angles)])

    def verdicts(points: Floats) -> Ints:
        log_joint = np.maximum(scores, NEVER) @ terms(points.reshape(2, -1))
        return likeliest(rule.summed(log_joint)).reshape(points.shape[1:])

    coarse, beyond = verdicts(directions[..., None] * radii), np.exp(-(radii**2) / 2)
    masses = np.tile(-np.diff(beyond, append=0), (RAYS, 1))
    ray, step = np.nonzero(np.diff(coarse))
    masses[ray, step] = 0
    edges = radii[step, None] + np.linspace(0, radii[1], CUTS + 1)
    fine = verdicts(directions[:, ray, None] * (edges[:, 1:] + edges[:, :-1]) / 2)
    given = np.append(coarse, fine)
    return np.bincount(given, np.append(masses, -np.diff(np.exp(-(edges**2) / 2))), width) / RAYS


@job("Scoring", lambda truth, model, _: 1e4 * len(truth.gaussians) * len(model.gaussians))
def true_roc(truth: Model, model: Model, positive: str | None) -> Roc:
    """The curve of `model` on endless rows from two true classes, by quadrature."""
    gaussians, (nodes, weights) = truth.gaussians, _nodes(truth.gaussians.dimension)
    x = np.hstack(list(gaussians.means[..., None] + gaussians.roots @ nodes))
    y, counts = np.repeat(truth.classes, ROC_POINTS), np.outer(truth.shares_of_class, weights)
    second = _outcomes(model).posteriors(x)[1]
    return roc(Predictions(y, model.names, np.nan, second, counts.ravel()), positive)


@cache
def _nodes(dimension: int) -> tuple[Floats, Floats]:
    """Points that stand for a standard normal, and their weights."""
    if dimension == 1:
        line = np.linspace(-5, 5, ROC_POINTS)
        return line[None], np.exp(-(line**2) / 2)
    places = np.arange(ROC_POINTS) + 0.5
    radii, angles = 4.5 * np.sqrt(places / ROC_POINTS), places * np.pi * (3 - np.sqrt(5))
    return radii * np.array([np.cos(angles), np.sin(angles)]), np.exp(-(radii**2) / 2)
