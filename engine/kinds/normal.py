"""The normal."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..analysis.fields import normals
from ..analysis.surface import NormalLikelihood, normal_likelihood
from ..data.roles import Feature
from ..models.kind import Pipeline
from ..models.supervised import fitted_moments
from ..sheets import Cell, Sheet
from ..stats.arrays import diagonals
from ..stats.families import VVV
from ..stats.moments import Moments
from .estimated import Estimated


class Normal(Estimated):
    """One Gaussian for all the rows, whatever their labels."""

    key, title = "normal", "Normal"
    tip = "One Gaussian, fitted to all the rows"
    options = ("divisor",)
    has_one_class = True

    def summary_sheets(self, pipeline: Pipeline) -> Iterator[Sheet]:
        stats, fit = pipeline.stats_for(self), pipeline.fit
        if len(stats.numeric) == 1:
            likelihood, held = pipeline.get(normal_likelihood, stats), pipeline.draggable.gaussians
            mean, deviation = likelihood.best.tolist()
            curves: list[tuple[str, float, float]] = [("Maximum", mean, deviation)]
            if len(held) == 1:
                curves.append(("Current", float(held.means[0, 0]), float(held.deviations[0, 0])))
            curves += [(f"Pinned {n}", *curve) for n, curve in enumerate(pipeline.pinned, 1)]
            yield candidates_sheet(likelihood, curves)
        yield variance_sheet(fit.model.numeric[:4], pipeline.get(fitted_moments, stats, VVV)[0])


NORMAL = Normal()


def variance_sheet(features: Sequence[Feature], moments: Moments) -> Sheet:
    count, scatter = float(moments.counts[0]), diagonals(moments.scatter)[0, : len(features)]
    rows: list[list[Cell]] = []
    for name, divisor, tools in (
        ("n (maximum likelihood)", count, "np.var, scikit-learn"),
        ("n − 1 (unbiased)", count - 1, "np.cov, pandas, R"),
    ):
        both = np.column_stack([scatter / divisor, np.sqrt(scatter / divisor)])
        rows.append([name, *both.ravel().tolist(), tools])
    titles = [f"{what} {f.title}" for f in features for what in ("Variance", "SD")]
    return Sheet("Two divisors", ["Divide by", *titles, "Default in"], rows)


def candidates_sheet(
    likelihood: NormalLikelihood, curves: Sequence[tuple[str, float, float]]
) -> Sheet:
    """Named normal curves, each with its log-likelihood. The first is the one to beat."""
    _, means, deviations = (np.array(part) for part in zip(*curves, strict=True))
    values = likelihood.at(normals(means, deviations)).tolist()
    return Sheet(
        "Log-likelihoods",
        ["Curve", "μ", "σ", "Log-likelihood", "Below the maximum"],
        [
            [*curve, value, max(values[0] - value, 0.0)]
            for curve, value in zip(curves, values, strict=True)
        ],
    )
