"""Automatic for many columns: groups are hunted on the principal axes, and judged on all columns.

Only the families of `WideEM` take part. The others need several rows for each column in every
component before they can win, and a matrix to be factorised for each component in every step.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..cached import cached_property
from ..jobs import job
from ..stats.arrays import Floats, spread_out
from ..stats.bayes import apply_bayes, to_posteriors
from ..stats.families import EEE, EEI, EII, FAMILIES, VII
from ..stats.family import Family
from .automatic import PATIENCE, charged
from .em import EMProblem, run_em
from .mixture import MixtureFit, as_fit
from .mixture_data import MixtureData
from .search import ROUGH, WORKING_ROWS
from .settings import MOST_COMPONENTS
from .starts import Random, seeded
from .whitened import MANY_COLUMNS, WhitenedData
from .wide_em import WideEM, WideRun

TOO_MANY_COLUMNS = 200  # For a matrix to each component, however many rows there are.
ROWS_PER_COLUMN = 10  # That two components need before covariances of their own can win.
MOST_AXES = 40
REACH = 10  # A family goes on if this many more gains like its last would take it to the lead.
MOST_STEPS = 300


def has_many_columns(data: MixtureData) -> bool:
    """Limits need the general E-step."""
    rows, columns = data.whitened, len(data.numeric)
    if columns <= MANY_COLUMNS or (rows.sides is not None and rows.sides.any()):
        return False
    return columns > TOO_MANY_COLUMNS or len(rows) < ROWS_PER_COLUMN * columns


@dataclass(frozen=True, eq=False)
class WideArena:
    """The rows, set out once for all the families and counts."""

    data: MixtureData
    seed: int
    fewest: int = 1  # Components. Rounds with fewer only lead up to it.
    most: int = MOST_COMPONENTS
    only: Family | None = None

    @cached_property
    def em(self) -> WideEM:
        return WideEM(self.data.whitened)

    @cached_property
    def scores(self) -> Floats:
        """The rows on their leading principal axes, (axes, rows)."""
        x = self.data.whitened.filled
        if len(x) > x.shape[1]:
            values, mixes = np.linalg.eigh(x.T @ x)
            return np.asarray((mixes * np.sqrt(np.abs(values))).T[: -MOST_AXES - 1 : -1])
        return np.asarray(np.linalg.eigh(self.em.products)[1].T[: -MOST_AXES - 1 : -1] @ x)

    def affordable(self, count: int) -> list[Family]:
        if self.only:
            return [self.only]
        diagonal = [EII, EEI] if count == 1 else [f for f in FAMILIES if f.shape != "full"]
        rows = self.data.whitened
        return diagonal + [EEE] * (rows.rows_with_a_pair > len(rows.x) + count)

    @cached_property
    def _full(self) -> WhitenedData:
        return replace(self.data.whitened, shape="full")

    def fit(self, family: Family, run: WideRun) -> MixtureFit:
        problem = EMProblem(self._full if family.shape == "full" else self.data.whitened, family)
        return as_fit(self.data, problem, run.as_runs, run.as_runs)


@dataclass(frozen=True, eq=False)
class WideRound:
    """The sound fit of each family with one number of components, lowest BIC first."""

    count: int
    fits: tuple[MixtureFit, ...]
    shares: Floats  # Of the first.
    hopeless: frozenset[Family]  # Those that have fallen too far behind.


def rounds(arena: WideArena, get: Callable[..., Any]) -> Iterator[WideRound]:
    """From one component up, for as long as BIC may still improve. `get` makes each call."""
    found: list[WideRound] = []
    for count in range(1, min(arena.most, arena.data.distinct_rows) + 1):
        found.append(get(next_round, arena, found[-1] if found else None))
        yield found[-1]
        fits = [fit for one in found for fit in one.fits if fit.count >= arena.fewest]
        best = min(fits, key=charged).count if fits else count
        if not found[-1].fits or (arena.most == MOST_COMPONENTS and count >= best + PATIENCE):
            return


def with_count(arena: WideArena, count: int, get: Callable[..., Any]) -> MixtureFit | None:
    """The fit of the arena's only family, if there is a sound one."""
    one = get(next_round, arena, None)
    while one.fits and one.count < count <= arena.most:
        one = get(next_round, arena, one)
    return next(iter(get(finished, arena, *one.fits)), None) if one.count == count else None


@job("Searching with EM")
def next_round(arena: WideArena, below: WideRound | None) -> WideRound:
    count, em = below.count + 1 if below else 1, arena.em
    hopeless = below.hopeless if below else frozenset()
    families = [family for family in arena.affordable(count) if family not in hopeless]
    runs: dict[Family, WideRun] = {}
    starts = [em.tame[None]]
    if below:
        starts = _starts(arena, below.shares, np.random.default_rng([arena.seed, count]))
        # With one component the rows' own covariance takes in the groups, so EEE's lead is moot.
        scouts = [below.fits[0].problem.family] + [EEI, VII] * (count < 4)
        for family in (f for f in dict.fromkeys(scouts + families) if f in families):
            if (family in scouts or not runs) and (run := _best(em, family, starts)):
                runs[family] = run
        starts = _distinct([run.shares for run in runs.values()])
    for family in (family for family in families if family not in runs):
        if run := _best(em, family, starts, MOST_STEPS if count == 1 else 1):
            runs[family] = run
    fits = {family: arena.fit(family, run) for family, run in runs.items()}
    if not fits:
        return WideRound(count, (), np.empty(0), hopeless)
    first = min(fits, key=lambda family: fits[family].bic)
    if not runs[first].converged and (run := _best(em, first, [runs[first]], 10)):
        runs[first], fits[first] = run, arena.fit(first, run)
    before = {fit.problem.family: fit.bic for fit in below.fits} if below and count > 2 else {}
    lead = fits[first].bic
    hopeless |= {
        family
        for family, fit in fits.items()
        if family in before
        and fit.bic - REACH * max(before[family] - fit.bic, 0) > lead + count * 20
    }
    ranked = tuple(sorted(fits.values(), key=lambda fit: round(fit.bic, 6)))
    return WideRound(count, ranked, runs[first].shares, hopeless)


def _best(
    em: WideEM, family: Family, starts: "list[Floats] | list[WideRun]", steps: int = 2
) -> WideRun | None:
    runs = filter(None, (em.run(family, start, steps) for start in starts))
    ranked = sorted(runs, key=lambda run: -run.log_likelihood)
    return next((run for run in ranked if not em.is_thin(run)), None)


def _starts(arena: WideArena, below: Floats, random: Random) -> list[Floats]:
    """Shares from hunts on few axes and on more, and from splitting a component of `below`."""
    count = len(below) + 1
    found = [_hunted(arena.scores[:axes], count, random) for axes in (count, 2 * count + 4)]
    return _distinct([shares * arena.em.tame for shares in found] + _splits(arena.scores, below))


def _hunted(scores: Floats, count: int, random: Random) -> Floats:
    """The shares of the best of several k-means starts, after a few steps of EM."""
    axes, rows = scores.shape
    sample = WhitenedData(
        x=scores[:, spread_out(rows, WORKING_ROWS)] / (scale := scores[0].std()),
        shape="full",
        centre=np.zeros(axes),
        to_unit=np.eye(axes),
        from_unit=np.eye(axes),
        steps=np.full(axes, 1e-3),
    )
    problem = EMProblem(sample, EII)
    runs = run_em(problem, seeded(problem, count, 8, random, rounds=4), 1, ROUGH).ranked()
    best = run_em(replace(problem, family=EEE), runs.gaussians[:1], 2, ROUGH).gaussians[0]
    return to_posteriors(best.scores(scores / scale))


def _splits(scores: Floats, shares: Floats) -> list[Floats]:
    """Each component is cut across its longest axis. These are the two cuts that gain most."""
    cuts = []
    for index, own in enumerate(shares):
        offsets = scores - (scores @ own / own.sum())[:, None]
        along = np.linalg.eigh(offsets * own @ offsets.T)[1][:, -1] @ offsets
        order = np.argsort(along)
        sizes, sums = np.cumsum(own[order]), np.cumsum((own * along)[order])
        between = sums**2 * sizes[-1] / np.maximum(sizes * (sizes[-1] - sizes), sizes[-1])
        cuts.append((between.max(), index, along > along[order[between.argmax()]]))
    return [
        np.vstack([np.delete(shares, index, axis=0), shares[index] * side, shares[index] * ~side])
        for _, index, side in sorted(cuts, key=lambda cut: -cut[0])[:2]
    ]


def _distinct(starts: list[Floats]) -> list[Floats]:
    """One for each way of parting the rows."""

    def parting(shares: Floats) -> bytes:
        _, firsts, groups = np.unique(shares.argmax(axis=0), return_index=True, return_inverse=True)
        return firsts[groups].tobytes()

    return list({parting(shares): shares for shares in starts}.values())


@job("Searching with EM")
def at_its_end(arena: WideArena, fit: MixtureFit) -> MixtureFit:
    """Run to convergence."""
    if fit.converged:
        return fit
    shares = fit.model.responsibilities(arena.data.rows)[0][: fit.count]
    run = _best(arena.em, fit.problem.family, [shares], MOST_STEPS)
    return arena.fit(fit.problem.family, run) if run else replace(fit, collapsed=True)


@job("Searching with EM")
def finished(arena: WideArena, *fits: MixtureFit) -> tuple[MixtureFit, ...]:
    """The same fits, but the leaders are run to convergence. Empty if none is sound."""
    final: dict[MixtureFit, MixtureFit] = {}
    sound: list[MixtureFit] = []
    for fit in sorted((fit for fit in fits if fit.count >= arena.fewest), key=lambda fit: fit.bic):
        if len(sound) > 1:
            break
        final[fit] = at_its_end(arena, fit)
        sound += [fit] * (not final[fit].collapsed)
    if not sound:
        return ()
    best = min(sound, key=lambda fit: final[fit].bic)
    final[best] = _for_any_use(final[best], is_named=arena.only is not None)
    return tuple(fit for fit in (final.get(fit, fit) for fit in fits) if not fit.collapsed)


def _for_any_use(fit: MixtureFit, is_named: bool) -> MixtureFit:
    """The general EM, as in a bootstrap, needs the covariances as arrays."""
    inner = fit.run.gaussians
    run = replace(fit.run, gaussians=replace(inner, covariances=np.asarray(inner.covariances)))
    note = f"With {len(fit.data.numeric):,} columns, no family with a tilt was tried but EEE."
    is_limited = not is_named and fit.rows > len(fit.data.numeric) + fit.count
    fit = replace(fit, run=run, met=run, notes=fit.notes + (note,) * is_limited)
    if fit.problem.family.shape != "full" or not fit.data.whitened.has_hidden_cells:
        return fit
    rows, note = fit.data.rows, "Gaps were filled in once, from one Gaussian for all the rows."
    exact = rows.total(apply_bayes(fit.model.log_joint(rows)))
    return replace(fit, log_likelihood=exact, notes=(*fit.notes, note))
