"""Linear discriminant analysis."""

from collections.abc import Iterator

from ..analysis.equations import log_odds
from ..analysis.leave_one_out import under_shared_covariance
from ..analysis.working import MOST_COLUMNS
from ..data.dataset import Dataset
from ..models.decision import Decision
from ..models.kind import Pipeline
from ..models.model import Model
from ..models.settings import FitOptions
from ..models.sufficient_stats import SufficientStats
from ..sheets import Cell, Sheet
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

    def form_sheets(self, pipeline: Pipeline, model: Model) -> Iterator[Sheet]:
        if len(model.names) == 2 and model.gaussians.priors.all():
            yield logistic_sheet(model, pipeline.settings.decision)


LDA = LinearDiscriminant()


def logistic_sheet(model: Model, decision: Decision) -> Sheet:
    """Two-class LDA in the notation of Gaussian discriminant analysis."""
    order = decision.order(model.names)
    gaussians, (zero, one) = model.gaussians[order], (model.names[index] for index in order)
    features = model.numeric[:MOST_COLUMNS]
    theta = log_odds(gaussians[[1, 0]]).tolist()
    rows: list[list[Cell]] = [["Constant", "", "", theta[0]]]
    for index, feature in enumerate(features):
        covariances = gaussians.covariances[0, index, : len(features)].tolist()
        rows.append(
            [feature.title, *gaussians.means[:, index].tolist(), theta[1 + index], *covariances]
        )
    rows.append(["φ", "", float(gaussians.priors[1])])
    return Sheet(
        "The logistic form",
        ["", "μ₀", "μ₁", "Weight θ", *(f"Σ {feature.title}" for feature in features)],
        rows,
        f"Class 0 is {zero} and class 1 is {one}. P(1 | x) = 1 / (1 + exp(−θ₀ − θᵀx)).",
    )
