"""Automatic: the family and the number of components, chosen by BIC.

Searching every family at every count would repeat much the same hunt for groups. So each round
hunts once, under a few families, and all the others start from the groups that were found. Only
those that could win are run to convergence.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import progress
from ..jobs import job
from ..stats.families import EEE, EEI, EII, VII, VVI, VVV
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from .arena import Arena
from .em import Runs, run_em
from .heats import Heat, run_heats
from .mixture import MixtureFit, as_fit, fit_mixture
from .search import MOST_CYCLES, ROUGH
from .settings import MOST_COMPONENTS
from .spurious import splits_a_cluster
from .starts import Random, halves, seeded, usable

FIRST_COUNTS = 9  # Past these, only the leading families go on.
MANY_ROWS = 20_000
PATIENCE = 2  # Counts past the best one that are always tried.
LEADING = 4  # Families that were behind these get fewer steps, unless they catch up.
NEAR = 10.0  # In BIC: a fit this near the best may still overtake it.


@dataclass(frozen=True, eq=False)
class Round:
    """The sound fit of each family with one number of components, lowest BIC first."""

    count: int
    fits: tuple[MixtureFit, ...]


def rounds(arena: Arena, get: Callable[..., Any], after: Sequence[Round] = ()) -> Iterator[Round]:
    """From one component up, for as long as BIC may still improve. `get` makes each call."""
    found = list(after)
    while _goes_on(arena, found):
        found.append(get(next_round, arena, found[-1] if found else None))
        yield found[-1]


def _goes_on(arena: Arena, found: Sequence[Round]) -> bool:
    if not found:
        return True
    last = found[-1]
    if not last.fits or last.count >= min(arena.most, arena.data.distinct_rows):
        return False
    best = _leader(arena, found)
    if arena.most < MOST_COMPONENTS or last.count < best.count + PATIENCE:
        return True
    # A family that is far behind with few components may be catching up fast.
    before = {fit.model.family: fit.bic for fit in found[-2].fits}
    return last.count <= FIRST_COUNTS and any(
        fit.bic - 2 * (before.get(fit.model.family, fit.bic) - fit.bic) < best.bic
        for fit in last.fits
    )


def _leader(arena: Arena, found: Sequence[Round]) -> MixtureFit:
    """The best so far, among the counts that were asked for if any has been reached."""
    fits = [fit for one in found for fit in one.fits]
    return min(fits, key=lambda fit: (-min(fit.count, arena.fewest), charged(fit)))


def charged(fit: MixtureFit) -> float:
    """BIC, for deciding when to stop. With many rows that are not quite Gaussian it falls without
    end, so each component past the first few must also gain 0.01 in log-likelihood per row."""
    return fit.bic + 0.02 * max(fit.rows - MANY_ROWS, 0) * max(fit.count - FIRST_COUNTS, 0)


@job("Searching with EM")
def next_round(arena: Arena, below: Round | None) -> Round:
    count = below.count + 1 if below else 1
    random, families = np.random.default_rng([arena.seed, count]), arena.affordable(count)
    if below is None:
        only = {family: seeded(arena.problem(family), 1, 1, random) for family in families}
        runs = {f: run_em(arena.problem(f, True), only[f], MOST_CYCLES) for f in families}
        return _round(arena, count, runs)
    if count > max(FIRST_COUNTS, arena.fewest):
        families = [f for f in families if f in [fit.model.family for fit in below.fits[:LEADING]]]
    if not families:
        return Round(count, ())
    groups = _hunt(arena, below, families, random)
    trailing = [fit.model.family for fit in below.fits[LEADING:]]
    with progress.part(1, 3):
        heats = {f: Heat(arena.problem(f), groups, 1 if f in trailing else 2) for f in families}
        runs = {family: own[:1] for family, own in run_heats(heats, from_sketches=True).items()}
    ahead = _contenders(arena, count, runs)
    runs |= _run_on(arena, {family: runs[family] for family in ahead})
    if arena.is_sampled or arena.data.whitened.counts is not None:
        for index, family in enumerate(families):
            progress.report(0.6 + 0.4 * index / len(families))
            cycles = 8 if family is ahead[0] else 4 if family in ahead[:3] else 1
            runs[family] = run_em(
                arena.problem(family, True), runs[family].gaussians, cycles, ROUGH
            )
    return _round(arena, count, runs)


def _hunt(arena: Arena, below: Round, families: list[Family], random: Random) -> Gaussians:
    """Sketches of the best groups that each of a few unlike families finds."""
    count, best = below.count + 1, below.fits[0]
    rough = arena.loosest
    parent = arena.sketch(best.run.gaussians)[0]
    starts = [seeded(rough, count, 4, random, rounds=4), seeded(rough, count, 2, random)]
    for leaning in (8, 1) if count > 3 else (8, 1, 1):
        targets = (
            np.argsort(-parent.priors)[:8] if leaning > 1 else random.permutation(count - 1)[:4]
        )
        one, other = halves(rough, parent[targets], random, leaning)
        grown = parent[None][np.zeros((len(targets), 1), int), np.arange(count) % (count - 1)]
        each = np.arange(len(targets))
        starts.append(grown.put((each, targets), one).put((each, count - 1), other))
    unlike = dict.fromkeys([best.model.family, VII, EEE, VVV])
    scouts, batch = [f for f in unlike if f in families] or families[:1], Gaussians.joined(starts)
    runs = run_heats({f: Heat(arena.problem(f), batch, 2) for f in scouts}, from_sketches=True)
    further = [family for family in scouts if family == best.model.family or count == 2]
    runs |= run_heats({f: Heat(arena.problem(f), runs[f].gaussians[:4], 2) for f in further})
    winners = [own.gaussians[:1] for own in runs.values()]
    return arena.sketch(Gaussians.joined(winners))


def _run_on(arena: Arena, ahead: dict[Family, Runs]) -> dict[Family, Runs]:
    """Each goes on from where it is, and also from the groups of the first."""
    groups, heats = arena.sketch(next(iter(ahead.values())).gaussians), {}
    for family, run in ahead.items():
        problem = arena.problem(family)
        heats[family] = Heat(
            problem, Gaussians.joined([run.gaussians, usable(problem, groups)]), 12
        )
    return {family: (own + ahead[family]).ranked()[:1] for family, own in run_heats(heats).items()}


def _contenders(arena: Arena, count: int, runs: dict[Family, Runs]) -> list[Family]:
    """The families that could still come first, best first."""
    columns, rows = len(arena.data.numeric), len(arena.data.whitened)
    sample = len(arena.problem(VVI).whitened)

    def bic(family: Family) -> float:
        free = family.parameter_count(count, columns)
        # A sample flatters each parameter by a half, which all the rows will not.
        reached = runs[family].log_likelihoods[0] - free / 2 * (1 - sample / rows)
        return float(free * np.log(rows) - 2 * reached * rows / sample)

    ranked = sorted(runs, key=lambda family: (runs[family].collapsed[0], bic(family)))
    return [f for f in ranked[:5] if f is ranked[0] or bic(f) < bic(ranked[0]) + 20 + 0.1 * rows]


def _round(arena: Arena, count: int, runs: dict[Family, Runs]) -> Round:
    fits = (
        as_fit(arena.data, arena.problem(family, True), run, run)
        for family, run in runs.items()
        if not run.collapsed[0]
    )
    return Round(count, tuple(sorted(fits, key=lambda fit: round(fit.bic, 6))))


@job("Searching with EM")
def finished(arena: Arena, *fits: MixtureFit) -> tuple[MixtureFit, ...]:
    """The same fits, but those that could win are run to convergence, and judged."""
    final: dict[MixtureFit, MixtureFit] = {}
    sound: list[float] = []
    for fit in sorted((fit for fit in fits if fit.count >= arena.fewest), key=lambda fit: fit.bic):
        if sound and (fit.bic > min(sound) + NEAR or len(sound) > 2):
            break
        final[fit] = done = _judged(arena, fit)
        if not done.is_spurious:
            work = arena.data.whitened.x.size * fit.count + 1
            run = run_em(fit.problem, fit.run.gaussians, min(max(10**9 // work, 60), MOST_CYCLES))
            final[fit] = done = _judged(arena, as_fit(arena.data, fit.problem, run, run))
        sound += [done.bic] * (not done.collapsed and not done.is_spurious)
    kept = tuple(fit for fit in (final.get(fit, fit) for fit in fits) if not fit.collapsed)
    return kept if any(fit.count >= arena.fewest for fit in kept) else (*kept, _regardless(arena))


def _judged(arena: Arena, fit: MixtureFit) -> MixtureFit:
    """A count that the user asked for is not second-guessed."""
    if fit.count == arena.fewest or len(arena.data.numeric) >= fit.rows:
        return fit
    sample, family = arena.problem(VVV).whitened, fit.problem.family
    return replace(
        fit, is_spurious=splits_a_cluster(sample, fit.run.gaussians[0], family, fit.rows)
    )


def _regardless(arena: Arena) -> MixtureFit:
    """The count was asked for, so it is fitted even if a component is too small to trust."""
    fits = [fit_mixture(arena.data, arena.fewest, f, arena.seed) for f in (EII, EEI, VII, VVI)]
    return min(fits, key=lambda fit: (fit.collapsed, fit.bic))
