"""The one or two coordinates that are drawn, and edits made through them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..data.dataset import Dataset
from ..data.roles import Feature
from ..messages import InputError, listed
from ..models.model import Model
from ..stats.arrays import Floats, log, outer, symmetric
from ..stats.family import Shape
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.outcomes import Outcomes

AxesChoice = Literal["best", "columns", "discriminant", "principal"]


@dataclass(frozen=True, eq=False)
class Projection:
    """Coordinates weights · (x − origin) of some columns x. `lift` takes a move back to x."""

    titles: tuple[str, ...]
    features: tuple[Feature, ...]
    weights: Floats
    origin: Floats
    lift: Floats
    is_oblique: bool = False

    def __len__(self) -> int:
        return len(self.titles)

    def rows(self, data: Dataset) -> Floats:
        x = data.numbers(self.features)
        return self.weights @ (x - self.origin[:, None]) if self.is_oblique else x

    def gaussians(self, model: Model) -> Gaussians:
        own = model.gaussians.marginal(self._positions(model))
        if not self.is_oblique:
            return own
        drawn = own.mapped(self.weights, self.origin)
        if not is_positive_definite(drawn.covariances).all():
            raise InputError("A class is too thin to draw on these axes. Choose a pair of columns.")
        is_rounding = np.abs(drawn.covariances) < 1e-12 * outer(drawn.deviations)
        return replace(drawn, covariances=np.where(is_rounding, 0, drawn.covariances))

    def outcomes(self, model: Model) -> Outcomes:
        noise = None
        if model.noise:
            noise = float(log(np.array(model.noise.prior))) + self.noise_density(model)
        return Outcomes(self.gaussians(model), model.classes, noise)

    def noise_density(self, model: Model) -> float:
        """As a log. On oblique axes it is that of a uniform with the spread that the box has."""
        if model.noise is None:
            return -np.inf
        sides = self.weights * np.exp(model.noise.log_widths[self._positions(model)])
        return -float(np.linalg.slogdet(sides @ sides.T)[1]) / 2

    def means(self, models: Sequence[Model]) -> Floats:
        """(models, classes, coordinates), for models of the same columns."""
        means = np.array([model.gaussians.means for model in models])
        return (means[..., self._positions(models[0])] - self.origin) @ self.weights.T

    def covers(self, model: Model) -> bool:
        own = {(f.name, f.transform) for f in model.numeric}
        return all((f.name, f.transform) in own for f in self.features)

    def freedom(self, model: Model, index: int) -> Shape:
        """How an ellipse may change. Along oblique axes a diagonal covariance can only scale."""
        shape = model.family_of(index)[0].shape
        return "spherical" if self.is_oblique and shape != "full" else shape

    def with_mean(self, model: Model, index: int, mean: Floats) -> Model:
        means, positions = model.gaussians.means.copy(), self._positions(model)
        if self.is_oblique:
            means[index, positions] += self.lift @ (mean - self.gaussians(model).means[index])
        else:
            means[index, positions] = mean
        return model.with_gaussians(replace(model.gaussians, means=means))

    def with_covariance(
        self,
        model: Model,
        index: int,
        covariance: Floats,
        change: Floats | None = None,
        latest: Model | None = None,
    ) -> Model:
        """Apply to the whole covariance the linear map, `change`, that gives this drawn one.

        Shared axes turn on from where a drag has got to, `latest`, so that they never swap.
        """
        if not is_positive_definite(covariance, margin=1e-12):
            raise InputError(
                "That is not a possible covariance: variances must be above zero, and the "
                "correlation must lie strictly between −1 and 1."
            )
        if change is None:
            change = np.linalg.cholesky(covariance) @ self.gaussians(model).whiteners[index]
        positions = self._positions(model)
        block = np.ix_(positions, positions)
        whole = np.eye(model.gaussians.dimension)
        if self.freedom(model, index) == "spherical":
            whole *= abs(np.linalg.det(change)) ** (1 / len(self))
        else:
            whole[block] += self.lift @ (change - np.eye(len(self))) @ self.weights
        new = symmetric(whole @ model.gaussians.covariances[index] @ whole.T)
        if not self.is_oblique and self.freedom(model, index) != "spherical":
            new[block] = covariance  # The same, but exactly as typed.
        family = model.family_of(index)[0]
        if family.shape != "full":
            new = np.diag(np.diag(new))
        # A width along an oblique axis is a difference of entries, so it needs digits to spare.
        if not is_positive_definite(new, margin=1e-12 if self.is_oblique else 0):
            raise InputError("That makes the covariance too thin to compute with.")
        return (latest if latest and family.shares_only_axes else model).with_covariance(index, new)

    def with_entry(self, model: Model, index: int, place: tuple[int, int], value: float) -> Model:
        covariance = self.gaussians(model).covariances[index].copy()
        if self.freedom(model, index) == "spherical":
            covariance *= value / covariance[place]
        covariance[place] = covariance[place[::-1]] = value
        return self.with_covariance(model, index, covariance)

    def with_correlation(self, model: Model, index: int, value: float) -> Model:
        scale = self.gaussians(model).deviations[index].prod()
        return self.with_entry(model, index, (0, 1), value * scale)

    def with_deviation(self, model: Model, index: int, axis: int, value: float) -> Model:
        """The correlation stays as it is."""
        if not value > 1e-100:
            raise InputError("A standard deviation must be above zero.")
        old = self.gaussians(model)[index]
        scaled = (np.arange(len(self)) == axis) | (self.freedom(model, index) == "spherical")
        covariance = old.covariances * outer(np.where(scaled, value / old.deviations[axis], 1))
        covariance[axis, axis] = value**2
        return self.with_covariance(model, index, covariance)

    def _positions(self, model: Model) -> list[int]:
        position = {feature.name: index for index, feature in enumerate(model.numeric)}
        if absent := [feature.name for feature in self.features if feature.name not in position]:
            raise InputError(
                f"The fit leaves out {listed(absent)}, which is constant or repeats other columns, "
                "so it cannot be drawn on these axes."
            )
        return [position[feature.name] for feature in self.features]


def onto_columns(features: tuple[Feature, ...]) -> Projection:
    identity = np.eye(len(features))
    titles = tuple(feature.title for feature in features)
    return Projection(titles, features, identity, np.zeros(len(features)), identity)


def onto_axes(model: Model, axes: AxesChoice) -> Projection:
    """Discriminant axes set the classes farthest apart; principal axes hold the most variance.

    Principal axes are those of the standardised columns, so that units play no part.
    """
    weights = model.gaussians.priors  # With noise they add up to less than 1.
    gaussians = replace(model.gaussians, priors=weights / weights.sum())
    origin = gaussians.priors @ gaussians.means
    within = np.tensordot(gaussians.priors, gaussians.covariances, 1)
    between = np.tensordot(gaussians.priors, outer(gaussians.means - origin), 1)
    if axes == "discriminant":
        scaling = Gaussians(np.ones(1), origin[None], within[None]).whiteners[0]
        spread, reference = between, within
    else:
        spread = reference = within + between
        scaling = np.diag(1 / np.sqrt(np.diag(spread)))
    values, vectors = np.linalg.eigh(scaling @ spread @ scaling.T)
    leading = vectors[:, :-3:-1].T
    leading *= np.sign(leading[[0, 1], np.abs(leading).argmax(axis=1)])[:, None]
    weights = leading @ scaling
    lift = reference @ weights.T @ np.linalg.inv(weights @ reference @ weights.T)
    shares = np.maximum(values[:-3:-1], 0) / max(values.sum(), 1e-300)
    titles = tuple(
        f"{axes.capitalize()} axis {number} ({share:.0%})" for number, share in enumerate(shares, 1)
    )
    return Projection(titles, model.numeric, weights, origin, lift, is_oblique=True)


def correlation(covariance: Floats) -> float:
    return float(covariance[0, 1] / np.sqrt(covariance[0, 0]) / np.sqrt(covariance[1, 1]))


def covariance_from(deviations: Floats, rho: float = 0.0) -> Floats:
    return outer(deviations) * np.where(np.eye(len(deviations), dtype=bool), 1, rho)
