"""Partial labels: EM in which a labelled row's class is fixed, and the other rows' is not."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..messages import Notes, counted
from .answers import MixedMoments
from .em import run_em
from .kind import Kind
from .mixture_data import MixtureData, fitted_rows, prepare
from .search import MOST_CYCLES
from .starts import from_labelled_rows
from .sufficient_stats import SufficientStats, class_stats
from .supervised import require_rows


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
    run = run_em(problem, from_labelled_rows(problem), MOST_CYCLES, 1e-11)
    moments = whitened.outward_moments(whitened.expect(run.gaussians)[1][0])
    stats = SufficientStats.without_gaps(rows.classes, rows.numeric, moments)
    if whitened.answers and isinstance(moments, MixedMoments):
        stats = replace(stats, counts=whitened.answers.counts(moments.answers))
    unlabelled = rows.rows.total(np.asarray(rows.rows.y < 0))
    notes = (*rows.notes, f"Also learnt from {counted(unlabelled, 'row')} with no label, by EM.")
    if run.collapsed[0]:
        notes += ("EM stopped early, as a class was left with too few rows to have a spread.",)
    return stats, notes
