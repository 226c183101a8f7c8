"""How far a mixture's boundary moves between resamples: intervals for cut-offs, and a band."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..jobs import job
from ..models.decision import Decision
from ..models.model import Model
from ..models.refits import TAIL, Refits, interval
from ..stats.arrays import Floats
from ..stats.outcomes import Outcomes
from .error import regions
from .fields import Box, grid
from .projection import Projection, onto_columns
from .slices import slice_through

LINE_PLACES, PLANE_PLACES = 600, 72
SUREST = 1e6  # Leads are cut off here, so that an outcome with no weight can be contoured.


@dataclass(frozen=True)
class Cutoff:
    """One of the fit's, with its interval. That is NaN if too many resamples lack the cut-off."""

    winners: tuple[int, int]  # Below it and above it.
    place: float
    ends: tuple[float, float]


@job("Resampling")
def cutoff_intervals(refits: Refits, decision: Decision) -> tuple[Cutoff, ...]:
    """In each refit, the same cut-off is the nearest one between the same two outcomes."""
    line = onto_columns(refits.model.numeric)

    def cutoffs(model: Model) -> list[tuple[tuple[int, int], float]]:
        found = regions(decision.rule(model.outcomes, line.outcomes(model)))
        return list(zip(pairwise(found.winners.tolist()), found.cutoffs.tolist(), strict=True))

    def moves_in(model: Model) -> Floats:
        found = cutoffs(model)
        alike = ([at - place for pair, at in found if pair == winners] for winners, place in own)
        moves = np.array([min(each, key=abs, default=np.nan) for each in alike])
        # As two spreads change rank, a far cut-off leaves by one tail and another enters opposite.
        for first in np.flatnonzero(np.diff(places + moves) < 0):
            moves[first + int(abs(moves[first + 1]) > abs(moves[first]))] = np.nan
        return moves

    own, result = cutoffs(refits.model), []
    places = np.array([place for _, place in own])
    for (winners, place), moves in zip(
        own, np.transpose([*map(moves_in, refits.models())]), strict=True
    ):
        kept = moves[~np.isnan(moves)]
        is_steady = len(kept) >= (1 - TAIL) * len(moves)
        low, high = (place + interval(kept)).tolist() if is_steady else (np.nan, np.nan)
        result.append(Cutoff(winners, place, (low, high)))
    return tuple(result)


@dataclass(frozen=True, eq=False)
class Rules:
    """Each refit as the canvas would draw it."""

    each: tuple[Outcomes, ...]


@job("Drawing the band")
def rules(refits: Refits, projection: Projection, row: Dataset | None, decision: Decision) -> Rules:
    """Marginals, or with a `row` the slices through it."""

    def rule(model: Model) -> Outcomes:
        drawn = projection.outcomes(model) if row is None else slice_through(model, projection, row)
        return decision.rule(model.outcomes, drawn)

    return Rules(tuple(map(rule, refits.models())))


@job("Drawing the band")
def band(drawn: Rules, box: Box) -> list[Floats]:
    """Rings, each (points, 2), to fill by the even-odd rule: where no outcome wins in 97.5% of
    the refits. Across a boundary that is its 95% interval. On a line, y runs from 0 to 1.
    """
    from contourpy import contour_generator  # noqa: PLC0415 - not needed at start-up

    if len(box) == 1:
        xs, ys = np.linspace(*box[0], LINE_PLACES), np.array([0.0, 1.0])
    else:
        xs, ys = (np.linspace(*ends, PLANE_PLACES) for ends in box)
    rings = [grid(xs[[0, -1]], ys[[0, -1]]).T[[0, 1, 3, 2, 0]]]
    for lead in _low_leads(drawn.each, grid(xs, ys)[: len(box)]):
        contours = contour_generator(xs, ys, lead.reshape(len(ys), -1), fill_type="OuterOffset")
        for points, starts in zip(*contours.filled(0, np.inf), strict=True):
            rings += np.split(np.asarray(points), np.asarray(starts)[1:-1])
    return rings


def _low_leads(each: tuple[Outcomes, ...], places: Floats) -> Floats:
    """(outcomes, places): the 2.5th percentile of each outcome's lead over all the others.

    Unlike a count of votes it is smooth, so a band thinner than the grid is still found.
    """
    rank = max(round(TAIL * (len(each) + 1)), 1)
    lowest = np.empty((len(each[0]), places.shape[1], 0), np.float32)
    for start in range(0, len(each), 64):
        progress.report(start / len(each))
        leads = np.array([_leads(rule.scores(places)) for rule in each[start : start + 64]])
        lowest = np.sort(np.concatenate([lowest, leads.transpose(1, 2, 0)], axis=-1))[..., :rank]
    return lowest[..., -1]


def _leads(scores: Floats) -> Floats:
    scores = (scores - scores.max(axis=0)).clip(-SUREST).astype(np.float32)
    is_best = scores == 0
    second = np.where(is_best, -SUREST, scores).max(axis=0) * (is_best.sum(axis=0) == 1)
    return np.asarray(np.where(is_best, -second, scores))
