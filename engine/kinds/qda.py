"""Quadratic discriminant analysis."""

from ..analysis.leave_one_out import under_separate_covariances
from ..data.dataset import Dataset
from ..models.model import Model
from ..models.settings import FitOptions
from ..models.sufficient_stats import SufficientStats
from ..stats.arrays import Floats
from .estimated import Estimated


class QuadraticDiscriminant(Estimated):
    """Gaussian classes, each with its own covariance, and so curved boundaries."""

    key, title = "qda", "QDA"
    tip = "Quadratic discriminant analysis: each class has its own covariance"
    options = ("divisor", "priors", "shrinkage", "unlabelled")
    classifies = True

    def held_out_densities(
        self, data: Dataset, stats: SufficientStats, model: Model, options: FitOptions
    ) -> Floats | None:
        if options.shrinkage:
            return None
        x, moments = data.numbers(model.numeric), stats.complete
        moments = moments.marginal(stats.positions(model.numeric))
        return under_separate_covariances(x, data.y, moments, options.divisor)


QDA = QuadraticDiscriminant()
