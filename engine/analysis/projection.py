"""The one or two coordinates that are drawn, and edits made through them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal, cast

import numpy as np

from ..data.dataset import Dataset
from ..data.roles import Feature
from ..messages import InputError, listed
from ..models.model import Model
from ..stats.arrays import Floats, Ints, diagonals, log, outer, symmetric
from ..stats.blocks import each_block
from ..stats.family import Shape
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.low_rank import LowRank, compact, is_wide, low_rank, sandwiched
from ..stats.outcomes import Outcomes

AxesChoice = Literal["best", "columns", "discriminant", "principal"]

LEAST_CORRELATION = 0.4  # Beside the strongest, for a column to be named as behind the axes.
TOO_THIN = "That makes the covariance too thin to compute with."


@dataclass(frozen=True, eq=False)
class Projection:
    """Coordinates weights · (x − origin) of some columns x. `lift` takes a move back to x."""

    titles: tuple[str, ...]
    features: tuple[Feature, ...]
    weights: Floats
    origin: Floats
    lift: Floats
    # Only oblique axes have these two.
    source: Gaussians | None = None  # Of the columns. It says what to expect in a hidden cell.
    correlations: Floats | None = None  # (columns, coordinates)

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def is_oblique(self) -> bool:
        return self.source is not None

    def rows(self, data: Dataset) -> Floats:
        """On oblique axes a row with gaps or limits is at its expected place, label unseen."""
        (x, sides), source = data.cells(self.features), self.source
        if source is None:
            return x
        at = np.empty((len(self), len(data)))

        def place(rows: slice) -> None:
            cells, beyond = x[:, rows], None if sides is None else sides[:, rows]
            gaps = np.isnan(cells)
            if beyond is not None or gaps.any():
                cells = np.where(gaps.all(axis=0), np.nan, source.filled(cells, beyond))
            at[:, rows] = self.weights @ (cells - self.origin[:, None])

        each_block(place, len(data), len(x))
        return at

    def leading_columns(self, most: int) -> list[tuple[Feature, Floats]]:
        """Those that go most closely with oblique axes, and their correlations with each."""
        if self.correlations is None:
            return []
        lengths = np.linalg.norm(self.correlations, axis=1)
        return [
            (self.features[index], self.correlations[index])
            for index in np.argsort(-lengths)[:most]
            if lengths[index] > LEAST_CORRELATION * lengths.max()
        ]

    def moves(self, model: Model) -> Floats:
        """(the model's columns, coordinates): how a row changes with a step along each axis."""
        moves = np.zeros((len(model.numeric), len(self)))
        moves[self._positions(model)] = self.lift
        return moves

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
        if (whole := compact(model.gaussians.covariances)) is not None:
            return self._with_wide(model, index, whole[index], covariance, change)
        block = np.ix_(positions, positions)
        new = model.gaussians.covariances[index].copy()
        if self.freedom(model, index) == "spherical":
            new *= abs(np.linalg.det(change)) ** (2 / len(self))
        else:
            own = np.eye(len(positions)) + self.lift @ (change - np.eye(len(self))) @ self.weights
            new[positions] = own @ new[positions]
            new[:, positions] = new[:, positions] @ own.T
        new = symmetric(new)
        if not self.is_oblique and self.freedom(model, index) != "spherical":
            new[block] = covariance  # The same, but exactly as typed.
        family = model.family_of(index)[0]
        if family.shape != "full":
            new = np.diag(np.diag(new))
        # A width along an oblique axis is a difference of entries, so it needs digits to spare.
        if not is_positive_definite(new, margin=1e-12 if self.is_oblique else 0):
            raise InputError(TOO_THIN)
        return (latest if latest and family.shares_only_axes else model).with_covariance(index, new)

    def _with_wide(
        self, model: Model, index: int, old: LowRank, covariance: Floats, change: Floats
    ) -> Model:
        positions, freedom = self._positions(model), self.freedom(model, index)
        if freedom == "spherical":
            return model.with_covariance(index, old * abs(np.linalg.det(change)) ** (2 / len(self)))
        if freedom == "diagonal":
            variances = old.base.copy()
            variances[positions] = diagonals(covariance)
            return model.with_covariance(
                index, cast(Floats, replace(old, base=variances, solved={}))
            )
        axes = np.zeros((len(self), old.columns))
        axes[:, positions] = self.weights
        new = cast(Floats, old.stretched(axes, self.moves(model) @ (change - np.eye(len(self)))))
        # The new width is a difference of terms, which may have too few digits left.
        reached = np.linalg.solve(covariance, sandwiched(axes, new))
        if np.abs(np.linalg.eigvals(reached) - 1).max() > 1e-6:
            raise InputError(TOO_THIN)
        return model.with_covariance(index, new)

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

    def _positions(self, model: Model) -> Ints:
        if model.numeric is self.features:
            return np.arange(len(self.features))
        position = {feature.name: index for index, feature in enumerate(model.numeric)}
        if absent := [feature.name for feature in self.features if feature.name not in position]:
            raise InputError(
                f"The fit leaves out {listed(absent)}, which is constant or repeats other columns, "
                "so it cannot be drawn on these axes."
            )
        return np.array([position[feature.name] for feature in self.features], np.intp)


def onto_columns(features: tuple[Feature, ...]) -> Projection:
    identity = np.eye(len(features))
    titles = tuple(feature.title for feature in features)
    return Projection(titles, features, identity, np.zeros(len(features)), identity)


def onto_axes(model: Model, axes: AxesChoice) -> Projection:
    """Discriminant axes set the classes farthest apart; principal axes hold the most variance.

    Two Gaussians have only one discriminant axis. One has none, and gets principal axes.
    """
    weights = model.gaussians.priors  # With noise they add up to less than 1.
    gaussians = replace(model.gaussians, priors=weights / weights.sum())
    origin = gaussians.priors @ gaussians.means
    offsets = gaussians.means - origin
    within = (gaussians.priors[:, None, None] * gaussians.covariances).sum(axis=0)
    if compact(within) is None:
        between: Floats = offsets.T * gaussians.priors @ offsets
    else:
        between = low_rank(0 * origin, gaussians.priors, offsets)
    count = min(int(np.count_nonzero(weights)) - 1, 2)
    if axes != "discriminant" or not count:
        return _principal(model.numeric, gaussians, within + between)
    if compact(within) is None:
        scaling = Gaussians(np.ones(1), origin[None], within[None]).whiteners[0]
        leading, shares = _leading(scaling, between, count)
    else:
        own = gaussians.covariances[:1] if gaussians.is_shared else within[None]
        leading, shares = _wide_discriminants(own, np.sqrt(gaussians.priors)[:, None] * offsets)
        leading, shares, count = leading[:count], shares[:count], min(count, len(shares))
    titles = _titles("Discriminant", shares) if count == 2 else ("Discriminant axis",)
    return _oblique(titles, model.numeric, leading, gaussians, within, within + between)


def onto_principal(data: Dataset, features: tuple[Feature, ...]) -> Projection | None:
    """The principal axes of the rows themselves. None if they do not spread in two directions."""
    x = data.numbers(features)
    counts = ~np.isnan(x) * (1.0 if data.counts is None else data.counts)
    counted = np.where(counts > 0, x, np.nan)
    ends = (f.reduce(counted, axis=1, initial=np.nan) for f in (np.fmin, np.fmax))
    varies = np.less(*ends)
    if np.count_nonzero(varies) < 2:
        return None
    x, counts = np.nan_to_num(counted[varies]), counts[varies]
    totals = counts.sum(axis=1, keepdims=True)
    means = (x * counts).sum(axis=1, keepdims=True) / totals
    offsets = (x - means) * np.sqrt(counts / totals)
    if is_wide(*x.shape):
        total = low_rank(np.zeros(len(x)), np.ones(len(data)), np.ascontiguousarray(offsets.T))
        unrelated = low_rank(diagonals(total))
    else:
        total = offsets @ offsets.T
        unrelated = np.diag(np.diag(total))
    # With few rows it is singular, and could not say what to expect in a gap.
    share = max(len(x) / (len(x) + totals.mean()) / 2, 1e-6)
    steadied = (1 - share) * total + share * unrelated
    source = Gaussians(np.ones(1), means.T, steadied[None])
    with suppress(InputError):
        return _principal(
            features if varies.all() else tuple(compress(features, varies)), source, total
        )
    return None


def _principal(features: tuple[Feature, ...], source: Gaussians, total: Floats) -> Projection:
    """Of the standardised columns, so that units play no part."""
    scales = np.sqrt(diagonals(total))
    if (own := compact(total)) is None:
        leading, shares = _leading(np.diag(1 / scales), total, 2)
    else:
        values, vectors = own.leading(2)
        leading, shares = _signed(vectors) / scales, values / own.columns
    if shares[1] < 1e-14:
        raise InputError("There is only one principal axis. Choose a pair of columns.")
    return _oblique(_titles("Principal", shares), features, leading, source, total, total)


def _leading(scaling: Floats, spread: Floats, count: int) -> tuple[Floats, Floats]:
    """The weights of the directions that hold most of `spread` once scaled, and their shares."""
    values, vectors = np.linalg.eigh(scaling @ spread @ scaling.T)
    leading = _signed(vectors[:, ::-1][:, :count].T)
    return leading @ scaling, np.maximum(values[::-1][:count], 0) / max(values.sum(), 1e-300)


def _wide_discriminants(within: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    """As `_leading`, from the eigenvectors of a matrix with a row for each class."""
    pooled = Gaussians(np.ones(1), offsets[:1], within)
    pulls = pooled.precisions[0] @ offsets.T
    values, mixes = (part[..., ::-1] for part in np.linalg.eigh(symmetric(offsets @ pulls)))
    if not (real := values > 1e-12 * max(values[0], 1e-12)).any():
        raise InputError("The classes have one mean, so there is no discriminant axis.")
    leading = (pulls @ mixes[:, real] / np.sqrt(values[real])).T
    return _signed(leading * pooled.deviations) / pooled.deviations, values[real] / values.sum()


def _signed(vectors: Floats) -> Floats:
    """Each with its largest entry positive."""
    largest = vectors[range(len(vectors)), np.abs(vectors).argmax(axis=1)]
    return np.asarray(vectors * np.sign(largest)[:, None])


def _titles(kind: str, shares: Floats) -> tuple[str, ...]:
    return tuple(f"{kind} axis {number} ({share:.0%})" for number, share in enumerate(shares, 1))


def _oblique(
    titles: tuple[str, ...],
    features: tuple[Feature, ...],
    weights: Floats,
    source: Gaussians,
    metric: Floats,
    total: Floats,
) -> Projection:
    """A move along the axes is lifted to the one that is shortest under the covariance `metric`."""
    lift = metric @ weights.T @ np.linalg.inv(weights @ metric @ weights.T)
    shared = total @ weights.T
    correlations = shared / np.outer(np.sqrt(diagonals(total)), np.sqrt(np.diag(weights @ shared)))
    origin = source.priors @ source.means
    return Projection(titles, features, weights, origin, lift, source, correlations)


def correlation(covariance: Floats) -> float:
    return float(covariance[0, 1] / np.sqrt(covariance[0, 0]) / np.sqrt(covariance[1, 1]))


def covariance_from(deviations: Floats, rho: float = 0.0) -> Floats:
    return outer(deviations) * np.where(np.eye(len(deviations), dtype=bool), 1, rho)
