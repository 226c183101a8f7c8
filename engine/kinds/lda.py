"""Linear discriminant analysis."""

from collections.abc import Iterator

from ..analysis.leave_one_out import under_shared_covariance
from ..analysis.worked.logistic import logistic_sheets
from ..data.dataset import Dataset
from ..models.kind import Pipeline
from ..models.model import Model
from ..models.settings import FitOptions
from ..models.sufficient_stats import SufficientStats
from ..sheets import Sheet
from ..stats.arrays import Floats
from ..stats.families import EEE
from .estimated import Estimated


class LinearDiscriminant(Estimated):
    """Gaussian classes with one covariance, and so straight boundaries."""

    key, title = "lda", "LDA"
    tip = "Linear (Gaussian) discriminant analysis: the classes share one covariance"
    options = ("divisor", "priors", "unlabelled")
    family, classifies = EEE, True

    def held_out_densities(
        self, data: Dataset, stats: SufficientStats, model: Model, options: FitOptions
    ) -> Floats:
        moments = stats.complete.marginal(stats.positions(model.numeric))
        return under_shared_covariance(
            data.numbers(model.numeric), data.y, moments, options.divisor
        )

    def form_sheets(
        self, pipeline: Pipeline, model: Model, x: Floats | None, row: int | None
    ) -> Iterator[Sheet]:
        if len(model.names) == 2 and model.gaussians.priors.all():
            yield from logistic_sheets(model, pipeline.settings.decision, x, row)


LDA = LinearDiscriminant()
