"""Mixture discriminant analysis."""

from dataclasses import replace

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError, counted, quoted
from ..models.choice import Chooser
from ..models.kind import Kind, Pipeline
from ..models.likelihood import row_log_likelihood
from ..models.model import Fit, Model
from ..models.settings import ANY_COMPONENTS, FitOptions, MixtureSettings
from ..models.sufficient_stats import class_stats
from ..models.supervised import fitted_moments, require_rows
from ..scheduler import Scheduler
from ..stats.gaussians import Gaussians
from ..stats.low_rank import require_dense
from .qda import QDA


class MixtureDiscriminant(Kind):
    """Each class is a mixture of its own, and so a boundary can take any shape."""

    key, title = "mda", "MDA"
    tip = "Mixture discriminant analysis: each class is a mixture of Gaussians"
    options = ("priors", "components", "covariance", "shared", "seed")
    classifies = True

    def fit(self, pipeline: Pipeline) -> Fit:
        settings = pipeline.settings
        options = FitOptions(priors=settings.options.priors)
        return pipeline.get(_fit, pipeline.data_for(self), options, settings.within_classes)

    def uses_sums(self, options: FitOptions) -> bool:
        return False

    def learn(self, data: Dataset, options: FitOptions, within: MixtureSettings) -> Model:
        return _fit(data, FitOptions(priors=options.priors), within).model

    def log_likelihood(self, pipeline: Pipeline, model: Model) -> float:
        return pipeline.get(row_log_likelihood, model, pipeline.data_for(self), True, False)


MDA = MixtureDiscriminant()


@job("Searching with EM")
def _fit(data: Dataset, options: FitOptions, within: MixtureSettings) -> Fit:
    """QDA settles the columns and the priors, and stands in for a class with no sound mixture."""
    require_dense(len(data.x), MDA.title)
    require_rows(stats := class_stats(data), MDA)
    plain, notes = QDA.estimate(stats, options)
    whole = replace(plain.gaussians, covariances=np.asarray(plain.gaussians.covariances))
    stands_in = False
    rows, parts, families, chosen = data.columns(stats.positions(plain.numeric)), [], [], []
    for index, name in enumerate(plain.names):
        with progress.part(index, len(plain.names)):
            own = _mixture(rows.rows(np.flatnonzero(rows.y == index)), within)
        stands_in |= own is None
        gaussians = own.gaussians if own else replace(whole[[index]], priors=np.ones(1))
        parts.append(replace(gaussians, priors=gaussians.priors * plain.priors[index]))
        families.append(own.family if own else plain.family)
        how = own.family.code if own else "as in QDA, since no mixture is sound"
        chosen.append(f"{quoted(name)} has {counted(len(gaussians), 'component')} ({how})")
    owners = tuple(index for index, part in enumerate(parts) for _ in range(len(part)))
    model = replace(
        plain, kind=MDA, gaussians=Gaussians.joined(parts), owners=owners, families=tuple(families)
    )
    if not stands_in:  # How QDA mended a class is then beside the point.
        notes = fitted_moments(stats, QDA.family)[2]
    reached = row_log_likelihood(model, data, True, False)
    return Fit(model, round(stats.observed.sum()), reached, (*notes, "; ".join(chosen) + "."))


def _mixture(rows: Dataset, within: MixtureSettings) -> Model | None:
    chooser = Chooser(Scheduler().get, rows, MDA, within, within.components or ANY_COMPONENTS)
    try:
        if chooser.rows(within.family).numeric != rows.numeric:
            return None
        fit = chooser.best()
    except InputError:
        return None
    return None if fit.collapsed else fit.model
