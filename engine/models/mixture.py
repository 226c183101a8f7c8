"""Fitting a mixture, listing its other optima, and choosing between fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.dataset import Dataset
from ..data.roles import Feature
from ..jobs import job
from ..messages import Notes, counted
from ..stats.arrays import spread_out
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from . import collapse
from .em import EMProblem, Runs, run_em
from .locks import Lock
from .mixture_data import MixtureData, prepare
from .model import Fit, Model
from .search import MOST_CYCLES, distinct, search

MOST_OPTIMA = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureFit(Fit):
    """The best run of a search, and how it ended."""

    collapsed: bool
    converged: bool
    problem: EMProblem
    met: Runs  # The other runs of the search, in the whitened coordinates.
    hazards: tuple[collapse.Hazard, ...] = ()  # What other starts collapsed onto.


def component_names(count: int) -> tuple[str, ...]:
    return tuple(f"Component {number}" for number in range(1, count + 1))


def as_model(data: MixtureData, problem: EMProblem, inner: Gaussians) -> Model:
    """In the columns' own units and, unless locks fix their places, ordered by the first."""
    gaussians = problem.whitened.outward(inner)
    if problem.held is None:
        gaussians = gaussians[np.argsort(gaussians.means[:, 0], kind="stable")]
    return Model(data.kind, component_names(len(inner)), data.numeric, gaussians, problem.family)


@job("Searching with EM")
def fit_mixture(
    data: MixtureData, components: int, family: Family, seed: int, locks: tuple[Lock, ...] = ()
) -> MixtureFit:
    problem = data.problem(components, family, locks)
    found = search(problem, components, seed)
    fit = _as_fit(data, problem, found.best, found.met)
    lost = found.met[found.met.collapsed]
    causes = (
        collapse.cause_in_the_data(data, problem, lost.gaussians[index : index + 1])
        for index in spread_out(len(lost), 4)
    )
    return replace(fit, hazards=tuple(dict.fromkeys(filter(None, causes))))


def _as_fit(data: MixtureData, problem: EMProblem, run: Runs, met: Runs) -> MixtureFit:
    collapsed, converged = bool(run.collapsed[0]), bool(run.converged[0])
    notes = data.notes
    if collapsed:
        notes += (
            f"No sound fit with {counted(len(run.gaussians[0]), 'component')} was found: one "
            f"collapses onto {collapse.describe(data, problem, run.gaussians)}. These are the last "
            "parameters before that. Try fewer components or a simpler covariance.",
        )
    elif not converged:
        notes += ("EM reached its step limit without converging. The likelihood is still rising.",)
    return MixtureFit(
        as_model(data, problem, run.gaussians[0]),
        len(problem.whitened),
        problem.whitened.in_own_units(float(run.log_likelihoods[0])),
        notes,
        collapsed=collapsed,
        converged=converged,
        problem=problem,
        met=met,
    )


def _titles(features: Sequence[Feature]) -> list[str]:
    return [feature.title for feature in features]


def warm_start(
    data: Dataset, earlier: Model, family: Family, components: tuple[int, int]
) -> Model | None:
    """A few steps from an earlier fit, if it suits, to follow the data until a search is done."""
    rows, count = prepare(data, family.shape, earlier.kind), len(earlier.names)
    suits = _titles(earlier.numeric) == _titles(rows.numeric) and earlier.family == family
    if not suits or not components[0] <= count <= components[1]:
        return None
    problem = rows.problem(count, family)
    run = run_em(problem, problem.whitened.inward(earlier.gaussians)[None], 2)
    return earlier.with_gaussians(problem.whitened.outward(run.gaussians[0]))


@job("Listing the optima")
def optima(data: MixtureData, fit: MixtureFit) -> tuple[MixtureFit, ...]:
    """The fit, then the other sound optima that the runs of its search lead to."""
    problem, rows = fit.problem, fit.rows
    sample = replace(problem, whitened=problem.whitened.thinned(5_000))
    sound = fit.met[~fit.met.collapsed]
    if not len(sound):
        return (fit,)
    rough = distinct(run_em(sample, sound.gaussians[spread_out(len(sound), 24)], 100, 1e-7), 5_000)
    runs = distinct(run_em(problem, rough.gaussians[:MOST_OPTIMA], MOST_CYCLES), rows)
    others = (_as_fit(data, problem, runs[i : i + 1], fit.met) for i in range(len(runs)))
    new = [
        other
        for other in others
        if not other.collapsed and abs(other.log_likelihood - fit.log_likelihood) > 2e-5 * rows
    ]
    return fit, *new[: MOST_OPTIMA - 1]


def candidates(data: MixtureData, components: tuple[int, int]) -> range:
    """The counts in this range that the rows allow. The lowest is always tried, for its error."""
    low, high = components
    return range(low, max(low, min(high, data.distinct_rows)) + 1)


def choose(fits: Sequence[MixtureFit]) -> MixtureFit:
    """The sound fit with the lowest BIC."""
    best = min(fits, key=lambda fit: (fit.collapsed, fit.bic))
    notes: Notes = best.notes
    if len(fits) > 1:
        low, high = len(fits[0].model.names), len(fits[-1].model.names)
        notes += (f"BIC chose {counted(len(best.model.names), 'component')} from {low} to {high}.",)
    if (
        unsound := [str(len(fit.model.names)) for fit in fits if fit.collapsed]
    ) and not best.collapsed:
        notes += (f"With {', '.join(unsound)} components every start collapsed.",)
    hazards = sorted((hazard for fit in fits for hazard in fit.hazards), reverse=True)
    if hazards and not best.collapsed:
        worst = list(dict.fromkeys(hazard.description for hazard in hazards))[:3]
        notes += (f"Some starts collapsed and were set aside: onto {'; onto '.join(worst)}.",)
    return replace(best, notes=notes)
