"""A model's verdict on each row."""

from dataclasses import dataclass

import numpy as np

from ..cached import cached_property
from ..data.dataset import Dataset
from ..data.encoding import encode
from ..data.table import Table
from ..jobs import job
from ..messages import Notes, counted, quoted
from ..models.decision import Decision
from ..models.model import Model
from ..sheets import formatted
from ..stats.arrays import Flags, Floats, Ints, ratio

ATYPICAL = 0.001  # A row is flagged if every class puts less than this chance farther out.


@dataclass(frozen=True, eq=False)
class Scored:
    """Each row's posteriors and predicted class, and whether any class fits it."""

    posteriors: Floats  # (outcomes, rows): the classes, and then any noise.
    predicted: Ints  # One past the last outcome for a row that is rejected.
    atypical: Flags
    notes: Notes

    @property
    def rejected(self) -> Flags:
        return np.asarray(self.predicted == len(self.posteriors))

    @cached_property
    def doubt(self) -> Floats:
        """The posterior of all the classes but the likeliest."""
        best = self.posteriors.max(axis=0)
        small: Floats = self.posteriors.sum(axis=0, where=self.posteriors < best)
        return np.where(best > 0.999, small, 1 - best)  # 1 − best loses the tiny ones.


def read_for(model: Model, table: Table, label: str | None = None) -> Dataset:
    return encode(table, model.features, label, model.names)


@job("Scoring", lambda model, data, *_: 2 * model.scoring_size(len(data)))
def score(model: Model, data: Dataset, decision: Decision = Decision()) -> Scored:
    posteriors, impossible = model.posteriors(data)
    atypical = find_atypical(model, data)
    notes = strange_columns(model, data)
    if impossible.any():
        notes += (
            f"Every class rules out {counted(impossible.sum(), 'row')}, which get the priors and "
            "are flagged as atypical. Smoothing above 0 avoids this.",
        )
    return Scored(
        posteriors, decision.predict(model.outcomes, posteriors), atypical | impossible, notes
    )


@job("Scoring", lambda model, data, _: model.scoring_size(len(data)))
def misclassified(model: Model, data: Dataset, decision: Decision) -> Flags:
    """A row that has no label, or is rejected, is not."""
    predicted = decision.predict(model.outcomes, model.posteriors(data)[0])
    return np.asarray((predicted != data.y) & (data.y >= 0) & (predicted < len(model.outcomes)))


def discriminant_scores(model: Model, data: Dataset) -> Floats:
    """(functions, rows). A row with a gap or a limit has none, as in SPSS."""
    x, sides = data.cells(model.numeric)
    x = x if sides is None else np.where(sides, np.nan, x)
    return np.array([f.constant + np.array(f.weights) @ x for f in model.discriminants])


def find_atypical(model: Model, data: Dataset) -> Flags:
    """Posteriors always add up to one, so they cannot show that no class fits; distances can."""
    from scipy.special import chdtri  # noqa: PLC0415 - slow to import, and not needed at start-up

    x, sides = data.cells(model.numeric)
    x = x if sides is None else np.where(sides, np.nan, x)  # A limit is no distance.
    limits = np.append(np.inf, chdtri(np.arange(1, len(x) + 1), ATYPICAL))
    possible = model.gaussians[model.gaussians.priors > 0]
    nearest = possible.distances(x).min(axis=0)
    present = len(x) if data.complete.all() else len(x) - np.isnan(x).sum(axis=0)
    far: Flags = nearest > limits[present]
    return far


@job("Scoring", lambda model, _: 2e5 * len(model.numeric))
def strange_columns(model: Model, data: Dataset) -> Notes:
    """Name each column whose values, on the whole, are unlike those of every class."""
    notes, gaussians = [], model.gaussians
    sample = data.thinned(2_000)
    columns = sample.numbers(model.numeric)[:, sample.in_one_class == 0]
    is_measured, spreads = ~np.isnan(columns), gaussians.deviations
    sizes, is_far = is_measured.sum(axis=1), is_measured.copy()
    for mean, spread in zip(gaussians.means, spreads, strict=True):
        is_far &= np.abs(columns - mean[:, None]) > 4 * spread[:, None]
    origins = np.fmax.reduce(columns, axis=1, initial=-np.inf)  # A constant has no spread at all.
    offsets = np.where(is_measured, columns - origins[:, None], 0)
    offsets = (offsets - ratio(offsets.sum(axis=1), sizes)[:, None]) * is_measured
    own = np.sqrt(ratio(np.einsum("cr,cr->c", offsets, offsets), sizes))
    # Where zero is within reach of a class, values in a larger unit only bunch up there.
    are_bunched = (sizes >= 10) & (own > 0) & (own < spreads.min(axis=0) / 8)
    for index in np.flatnonzero((2 * is_far.sum(axis=1) > sizes) | are_bunched).tolist():
        feature, values = model.numeric[index], columns[index, is_measured[index]]
        means, deviations = gaussians.means[:, index], spreads[:, index]
        if not feature.levels:
            reach = np.array([(means - 2 * deviations).min(), (means + 2 * deviations).max()])
            here, usual = (
                " to ".join(formatted(end, 3) for end in feature.in_own_units(ends).tolist())
                for ends in (np.quantile(values, [0.025, 0.975]), reach)
            )
            notes.append(
                f"{quoted(feature.name)} runs from {here} here, but from {usual} in the model. "
                "If it is in other units, these predictions are wrong."
            )
    return tuple(notes)
