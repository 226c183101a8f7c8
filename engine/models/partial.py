"""Partial labels: EM in which a labelled row's class is fixed, and the other rows' is not."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..messages import Notes, counted
from ..stats.arrays import Floats
from .answers import Indicators, MixedMoments
from .discrete import LevelCounts, answers_for
from .em import run_em
from .kind import Kind
from .mixture_data import MixtureData, fitted_rows, prepare
from .model import Model
from .search import MOST_CYCLES
from .starts import from_labelled_rows
from .sufficient_stats import SufficientStats, class_stats
from .supervised import require_rows


def memberships(model: Model, data: Dataset) -> Floats:
    """The E-step's Q, (components, rows). A classifier holds each labelled row to its class."""
    shares = model.responsibilities(data)[0]
    if not model.kind.classifies:
        return shares
    return np.where(data.y >= 0, np.arange(len(shares))[:, None] == data.y, shares)


@job("Counting", lambda model, data: 2 * model.scoring_size(len(data)))
def expected_counts(model: Model, data: Dataset) -> tuple[LevelCounts, ...]:
    """Of each discrete column, with every row shared out by its Q."""
    features = tuple(probabilities.feature for probabilities in model.discrete)
    own = replace(data, discrete=features, answers=tuple(answers_for(data, f) for f in features))
    shares = memberships(model, data)[: len(model.gaussians)]
    answers = Indicators.of(own)
    return answers.counts(shares * (1.0 if data.counts is None else data.counts) @ answers.matrix)


@job("Preparing the rows", lambda data: len(data) * (2 + len(data.x) + len(data.discrete)))
def unlabelled_rows(data: Dataset) -> int:
    return round(data.total(fitted_rows(data) & (data.y < 0)))


@job("Preparing the rows", lambda data, *_: 60 * (len(data.x) + len(data.discrete)) * len(data))
def partly_labelled(data: Dataset, kind: Kind, smoothing: float) -> MixtureData:
    require_rows(class_stats(data), kind)
    rows = prepare(data, kind.family.shape, kind)
    return replace(
        rows,
        whitened=replace(rows.whitened, known=rows.rows.y),
        distinct_rows=max(rows.distinct_rows, len(data.classes)),
        classes=data.classes,
        smoothing=smoothing,
    )


@job("Learning from unlabelled rows", lambda rows: 3e3 * rows.whitened.x.size + 1e7)
def shared_out(rows: MixtureData) -> tuple[SufficientStats, Notes]:
    """Each class's sums, with its share of the unlabelled rows, at the end of EM."""
    problem, whitened = rows.problem(len(rows.classes), rows.kind.family), rows.whitened
    run = run_em(problem, from_labelled_rows(problem), MOST_CYCLES // 5, 1e-11)
    moments = whitened.outward_moments(whitened.expect(run.gaussians)[1][0])
    stats = SufficientStats.without_gaps(rows.classes, rows.numeric, moments)
    if whitened.answers and isinstance(moments, MixedMoments):
        stats = replace(stats, counts=whitened.answers.counts(moments.answers))
    unlabelled = rows.rows.total(np.asarray(rows.rows.y < 0))
    notes = (*rows.notes, f"Also learnt from {counted(unlabelled, 'row')} with no label, by EM.")
    if run.collapsed[0]:
        notes += ("EM stopped early, as a class was left with too few rows to have a spread.",)
    return stats, notes
