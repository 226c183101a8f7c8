"""Choosing among mixtures by BIC, and saying how clear the choice is."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..messages import Notes, counted
from ..scheduler import attempt
from ..stats.family import Family
from . import automatic, playoff, wide_search
from .arena import Arena
from .automatic import FIRST_COUNTS
from .kind import Kind
from .mixture import MixtureFit, as_fit, fit_mixture
from .mixture_data import MixtureData, prepare, units_for
from .search import FINALISTS, replications, scouted
from .settings import MOST_COMPONENTS, MixtureSettings
from .wide_search import WideArena, has_many_columns

Get = Callable[..., Any]  # Makes a call, as `Scheduler.get` does.

CLOSE = 6.0  # A smaller gap in BIC is short of strong evidence (Kass and Raftery, 1995).


class Chooser:
    """The search that some settings ask for. Each fit is a call of its own, to show as it comes."""

    def __init__(
        self,
        get: Get,
        data: Dataset,
        kind: Kind,
        settings: MixtureSettings,
        counts: tuple[int, int],
    ) -> None:
        self._get, self._data, self._kind = get, data, kind
        self._settings, self._counts = settings, counts

    def rows(self, family: Family | None) -> MixtureData:
        settings = self._settings
        if family is None:
            noise = settings.noise if self._kind.finds_components else False
            return self._prepared("diagonal", "standard", noise)
        units = units_for(family, settings.standardised or settings.family is None)
        return self._prepared(family.shape, units, bool(settings.noise))

    def _prepared(self, shape: str, units: str, noise: bool | None) -> MixtureData:
        rows: MixtureData = self._get(prepare, self._data, shape, self._kind, units, noise)
        return rows

    def search(self, family: Family, count: int) -> MixtureFit:
        """The best fit of one family and count. Locks hold only where they were set."""
        settings = self._settings
        applies = family == settings.family and (count, count) == settings.components
        locks = settings.locks if applies else ()
        is_only = self._counts == (count, count)
        rows = self.rows(family)
        if not locks and family.shape != "full" and has_many_columns(rows):
            arena = self._get(WideArena, rows, settings.seed, 1, MOST_COMPONENTS, family)
            if found := wide_search.with_count(arena, count, self._get):
                return found
        fit: MixtureFit = self._get(fit_mixture, rows, count, family, settings.seed, locks, is_only)
        return fit

    @property
    def _arena(self) -> Arena:
        arena: Arena = self._get(Arena, self.rows(None), self._settings.seed, *self._counts)
        return arena

    @property
    def _wide(self) -> WideArena | None:
        rows = self.rows(None)
        if not has_many_columns(rows):
            return None
        wide: WideArena = self._get(WideArena, rows, self._settings.seed, *self._counts)
        return wide

    def _of_all_families(self) -> Iterator[MixtureFit]:
        if wide := self._wide:
            return (fit for one in wide_search.rounds(wide, self._get) for fit in one.fits)
        if playoff.has_many_rows(self._arena):
            return playoff.estimates(self._arena, self._get)
        return (fit for one in automatic.rounds(self._arena, self._get) for fit in one.fits)

    def fits(self) -> Iterator[MixtureFit]:
        """All that are compared, in the order that they arrive in."""
        if (family := self._settings.family) is None:
            yield from self._of_all_families()
            return
        low, high = self._counts
        high = max(low, min(high, self.rows(family).distinct_rows))  # The lowest, for its error.
        certain = high if self._counts[1] < MOST_COMPONENTS else min(max(low, FIRST_COUNTS), high)
        for count in range(low, certain + 1):  # Ask for all of them before waiting for any.
            attempt(partial(self.search, family, count))
        found: list[MixtureFit] = []
        for count in range(low, high + 1):
            if count > certain and count > _last_to_help(found) + automatic.PATIENCE:
                return
            found.append(self.search(family, count))
            yield found[-1]

    def so_far(self) -> list[MixtureFit]:
        """The fits that have arrived."""
        found: list[MixtureFit] = []

        def gather() -> None:
            for fit in self.fits():
                found.append(fit)

        attempt(gather)
        return found

    def best(self) -> MixtureFit:
        fits = tuple(self.fits())
        seed = self._settings.seed if self._kind.finds_components else None
        if has_many_columns(self.rows(self._settings.family)):
            seed = None  # Independent starts would take the general EM.
        if self._settings.family is None:
            if wide := self._wide:
                fits = self._get(wide_search.finished, wide, *fits)
                fits = fits or self._get(automatic.finished, self._arena)  # The count, regardless.
            else:
                if playoff.has_many_rows(self._arena):
                    fits = playoff.settled(self._arena, self._get)
                fits = self._get(automatic.finished, self._arena, *fits)
        chosen: MixtureFit = self._get(choose, self._counts[0], seed, *fits)
        return chosen


def _last_to_help(fits: list[MixtureFit]) -> int:
    return min(fits, key=lambda fit: (fit.collapsed, automatic.charged(fit))).count


def _rank(fit: MixtureFit) -> tuple[bool, bool, float]:
    return fit.collapsed, fit.is_spurious, round(fit.bic, 6)


@job("Comparing")
def choose(fewest: int, seed: int | None, *fits: MixtureFit) -> MixtureFit:
    """The sound fit with the lowest BIC. With a `seed`, independent starts put it to the test."""
    first, *rest = sorted((fit for fit in fits if fit.count >= fewest), key=_rank)
    best, starts = first, ""
    if seed is not None and first.count > 1 and not first.collapsed:
        best, starts = _replicated(first, seed)
    asked, notes = [best, *rest], best.notes
    if len(asked) > 1:
        counts, families = {f.count for f in asked}, {f.model.family for f in asked}
        span = f" from {min(counts)} to {max(counts)}" * (len(counts) > 1)
        family = f", and the family {best.model.family.named}" * (len(families) > 1)
        notes += (f"BIC chose {counted(best.count, 'component')}{span}{family}.",)
        if best.count == max(counts) > max(min(counts), FIRST_COUNTS):
            notes += ("BIC was still falling there. Ask for more components to go further.",)
    if not best.collapsed:
        others = [fit for fit in asked[1:] if not fit.collapsed and not fit.is_spurious]
        notes += _doubts(best, others) + _passed_over(best, asked) + _collapses(asked)
    compared = tuple(best if fit is first else fit for fit in fits)
    return replace(best, notes=notes + (starts,) * bool(starts), compared=compared)


def _replicated(fit: MixtureFit, seed: int) -> tuple[MixtureFit, str]:
    """The fit, or any better one that a start finds, and how many starts reach it."""
    scouts = fit.scouts or scouted(fit.problem, fit.count, 1, np.random.default_rng(seed))
    run, reached = replications(fit.problem, fit.run, scouts)
    note = (
        f"Of {len(scouts)} independent starts, the best {min(len(scouts), FINALISTS)} were run to "
        f"the end, and {reached or 'none'} reached this optimum."
    )
    best = fit if run is fit.run else as_fit(fit.data, fit.problem, run, fit.met)
    return best, note + " Splitting and merging components found it." * (not reached)


def _doubts(best: MixtureFit, others: list[MixtureFit]) -> Notes:
    notes: Notes = ()
    by_count = {fit.count: fit for fit in reversed(others) if fit.count != best.count}
    rivals = [fit for fit in others if fit.bic < best.bic + CLOSE and fit.count != best.count]
    rivals += [fit for fit in others if fit.bic < best.bic + CLOSE / 3]
    if rivals:
        rival = rivals[0]
        family = f" of the family {rival.model.family.named}" * (
            rival.model.family != best.model.family
        )
        notes += (
            f"The choice is close: BIC is only {rival.bic - best.bic:.1f} higher with "
            f"{counted(rival.count, 'component')}{family}.",
        )
    fewer = [fit for count, fit in by_count.items() if count < best.count]
    # ICL is never below BIC, so most of them need not be scored.
    if better := [fit for fit in fewer if fit.bic < best.icl and fit.icl < best.icl]:
        count = min(better, key=lambda fit: fit.icl).count
        notes += (
            f"The components overlap so much that ICL prefers {count}. Some may be parts of one "
            "larger cluster, and can be merged.",
        )
    return notes


def _passed_over(best: MixtureFit, fits: list[MixtureFit]) -> Notes:
    lowest = min((fit for fit in fits if not fit.collapsed), key=lambda fit: fit.bic)
    if lowest is best or not lowest.is_spurious:
        return ()
    return (
        f"BIC is lower with {counted(lowest.count, 'component')} of the family "
        f"{lowest.model.family.code}, but that cuts up one Gaussian cluster.",
    )


def _collapses(fits: list[MixtureFit]) -> Notes:
    notes: Notes = ()
    if unsound := sorted(fit.count for fit in fits if fit.collapsed):
        notes += (f"With {', '.join(map(str, unsound))} components every start collapsed.",)
    if hazards := sorted((hazard for fit in fits for hazard in fit.hazards), reverse=True):
        worst = list(dict.fromkeys(hazard.description for hazard in hazards))[:3]
        notes += (f"Some starts collapsed and were set aside: onto {'; onto '.join(worst)}.",)
    return notes
