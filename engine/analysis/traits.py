"""What each cluster is like. A merged cluster is the mixture of its components."""

from collections.abc import Iterator

import numpy as np

from ..data.roles import Feature
from ..messages import quoted
from ..models.model import Model
from ..sheets import percent
from ..stats.arrays import Floats
from .profile import overall_moments

NOTABLE = 0.3  # Standard deviations from the overall mean.


def _pooled(model: Model, values: Floats) -> Floats:
    return model.by_class(model.shares_of_class[:, None] * values)


def cluster_moments(model: Model) -> tuple[Floats, Floats]:
    """(clusters, columns): the means, and the standard deviations."""
    gaussians = model.gaussians
    means = _pooled(model, gaussians.means)
    around = gaussians.deviations**2 + (gaussians.means - means[model.classes]) ** 2
    return means, np.sqrt(_pooled(model, around))


def telling_levels(feature: Feature) -> range:
    """Of two answers, the second tells all."""
    return range(len(feature.levels) == 2, len(feature.levels))


def cluster_chances(model: Model) -> Iterator[tuple[Feature, Floats]]:
    """(clusters, levels), for each column of answers."""
    return ((column.feature, _pooled(model, column.phi)) for column in model.discrete)


def traits(model: Model, most: int = 3) -> list[list[str]]:
    """For each cluster, the columns in which it lies farthest from the rows as a whole."""
    found: list[list[tuple[float, str]]] = [[] for _ in model.names]
    centre, spread = overall_moments(model)
    for own, scores in zip(found, (cluster_moments(model)[0] - centre) / spread, strict=True):
        for place in np.argsort(-np.abs(scores))[:most]:
            side = "high" if scores[place] > 0 else "low"
            own.append((abs(scores[place]), f"{side} {model.numeric[place].own_title}"))
    for feature, chances in cluster_chances(model):
        usual = model.priors @ chances / model.priors.sum()
        excess = (chances - usual) / np.sqrt(np.maximum(usual * (1 - usual), 1e-12))
        for cluster, level in enumerate(excess.argmax(axis=1) if feature.levels else ()):
            answer = f"{feature.own_title} {quoted(feature.levels[level])}"
            text = f"{answer} in {percent(chances[cluster, level])}"
            found[cluster].append((excess[cluster, level], text))
    ranked = (sorted(own, key=lambda trait: -trait[0])[:most] for own in found)
    return [[text for size, text in own if size >= NOTABLE] for own in ranked]
