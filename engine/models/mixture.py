"""Fitting a mixture, listing its other optima, and choosing between fits."""

from dataclasses import dataclass, replace

import numpy as np

from ..cached import cached_property
from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError, counted
from ..stats.arrays import Floats, spread_out
from ..stats.blocks import sum_blocks
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from . import collapse
from .em import EMProblem, Runs, run_em
from .locks import Lock
from .mixture_data import MixtureData, prepare, units_for
from .model import Fit, Model
from .search import MOST_CYCLES, distinct, search

MOST_OPTIMA = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureFit(Fit):
    """The best run of a search, and how it ended."""

    collapsed: bool
    converged: bool
    data: MixtureData
    problem: EMProblem
    run: Runs  # This one.
    met: Runs  # The other runs of the search, in the whitened coordinates.
    hazards: tuple[collapse.Hazard, ...] = ()  # What other starts collapsed onto.
    scouts: Runs | None = None  # Those from independent starts, if it had a search of its own.
    is_spurious: bool = (
        False  # Some of its components are one cluster, which the family cannot fit.
    )
    compared: tuple["MixtureFit", ...] = ()  # All that BIC chose it from.

    @property
    def count(self) -> int:
        return len(self.model.gaussians)

    @cached_property
    def icl(self) -> float:
        """BIC, plus a charge for each row whose component is in doubt."""

        def certainty(block: slice) -> Floats:
            rows = self.data.rows.rows(block)
            return np.array(rows.total(np.log(self.model.responsibilities(rows)[0].max(axis=0))))

        width = self.model.gaussians.means.size + self.count
        return self.bic - 2 * float(sum_blocks(certainty, len(self.data.rows), width))


def as_model(data: MixtureData, problem: EMProblem, inner: Gaussians) -> Model:
    """Unless locks or labels fix their places, components go by the first column, or by size."""
    if problem.held is None and not data.classes:
        first = problem.whitened.outward(inner).means[:, 0] if data.numeric else -inner.priors
        inner = inner[np.argsort(first, kind="stable")] if (np.diff(first) < 0).any() else inner
    return data.outward(inner, problem.family)


@job("Searching with EM")
def fit_mixture(
    data: MixtureData,
    components: int,
    family: Family,
    seed: int,
    locks: tuple[Lock, ...] = (),
    thorough: bool = False,
) -> MixtureFit:
    problem = data.problem(components, family, locks)
    found = search(problem, components, seed, thorough)
    fit = as_fit(data, problem, found.best, found.met)
    lost = found.met[found.met.collapsed]
    causes = (
        collapse.cause_in_the_data(data, problem, lost.gaussians[index : index + 1])
        for index in spread_out(len(lost), 4)
    )
    return replace(fit, hazards=tuple(dict.fromkeys(filter(None, causes))), scouts=found.scouts)


def as_fit(data: MixtureData, problem: EMProblem, run: Runs, met: Runs) -> MixtureFit:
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
        data=data,
        problem=problem,
        run=run,
        met=met,
    )


def warm_start(data: Dataset, earlier: Model, components: tuple[int, int]) -> Model | None:
    """A few steps from an earlier fit, if it suits, to follow the data until a search is done."""
    family, count = earlier.family, len(earlier.gaussians)
    if not components[0] <= count <= components[1]:
        return None
    try:
        units = units_for(family, bool(family.scales))
        rows = prepare(data, family.shape, earlier.kind, units, bool(earlier.noise))
        run = run_em(rows.problem(count, family), rows.inward(earlier)[None], 2)
    except InputError:
        return None
    return replace(
        rows.outward(run.gaussians[0], family), names=earlier.names, owners=earlier.owners
    )


@job("Listing the optima")
def optima(fit: MixtureFit) -> tuple[MixtureFit, ...]:
    """The fit, then the other sound optima that the runs of its search lead to."""
    data, problem, rows = fit.data, fit.problem, fit.rows
    sample = replace(problem, whitened=problem.whitened.thinned(5_000))
    sound = fit.met[~fit.met.collapsed]
    if not len(sound):
        return (fit,)
    rough = distinct(run_em(sample, sound.gaussians[spread_out(len(sound), 24)], 100, 1e-7), 5_000)
    runs = distinct(run_em(problem, rough.gaussians[:MOST_OPTIMA], MOST_CYCLES), rows)
    others = (as_fit(data, problem, runs[i : i + 1], fit.met) for i in range(len(runs)))
    new = [
        other
        for other in others
        if not other.collapsed and abs(other.log_likelihood - fit.log_likelihood) > 2e-5 * rows
    ]
    return fit, *new[: MOST_OPTIMA - 1]
