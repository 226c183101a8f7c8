"""How often a classifier's 95% intervals hold the truth, over many seeded samples.

The truth is what the model fitted to the sample would score on endless new rows. LDA's score is
normal within each class, so that is known exactly.

Class sizes are either fixed, as in a case-control study, or drawn, as in a cohort. Wilson's
interval for a predictive value allows for drawn sizes, so it is wider than fixed ones need.
"""

from collections import Counter

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.timing import as_covary_runs
from engine.analysis import metrics
from engine.analysis.proportions import kappa, wilson
from engine.analysis.validation import cross_validate, split
from engine.data.dataset import Dataset
from engine.data.roles import Feature
from engine.kinds import KINDS
from engine.models.settings import FitOptions
from engine.models.sufficient_stats import class_stats

SAMPLES, ROWS, COLUMNS, AUC = 2_000, 200, 4, 0.8
SHIFT = np.full(COLUMNS, ndtri(AUC) * np.sqrt(2 / COLUMNS))
FEATURES = tuple(Feature(f"x{index}", "number") for index in range(COLUMNS))
LDA = KINDS["lda"]


def sample(random, sizes):
    is_second = np.arange(2 * ROWS) >= ROWS if sizes == "fixed" else random.random(2 * ROWS) < 0.5
    y = is_second.astype(np.int16)
    return Dataset(
        FEATURES, random.normal(size=(COLUMNS, len(y))) + np.outer(SHIFT, y), ("a", "b"), y
    )


def true_scores(model):
    means = model.gaussians.means
    direction = np.linalg.solve(model.gaussians.covariances[0], means[1] - means[0])
    cut = direction @ means.mean(axis=0) + np.log(model.priors[0] / model.priors[1])
    cut, gap = np.array([cut, direction @ SHIFT]) / np.linalg.norm(direction)
    sensitivity, specificity = ndtr(gap - cut), ndtr(cut)
    return {
        "Accuracy": (sensitivity + specificity) / 2,
        "Kappa": sensitivity + specificity - 1,
        "Sensitivity": sensitivity,
        "Specificity": specificity,
        "Positive predictive value": sensitivity / (sensitivity + 1 - specificity),
        "Negative predictive value": specificity / (specificity + 1 - sensitivity),
        "AUC": ndtr(gap / np.sqrt(2)),
    }


def estimates(predictions):
    found = metrics.performance(predictions)
    rates = {name: wilson(*of) for name, of in found.rates(1).items()}
    area = metrics.roc(predictions).auc
    return {"Accuracy": found.right, "Kappa": kappa(found.confusion), **rates, "AUC": area}


def coverage():
    for sizes in ("fixed", "drawn"):
        yield from simulation(sizes)


def simulation(sizes):
    random, covered = np.random.default_rng(0), Counter()
    with as_covary_runs():
        for _ in range(SAMPLES):
            data = sample(random, sizes)
            model = LDA.estimate(class_stats(data), FitOptions())[0]
            truth = true_scores(model)
            for method, predictions in (
                ("test file", metrics.try_model(model, sample(random, sizes))),
                ("cross-validation", cross_validate(split(data), LDA, FitOptions())),
            ):
                for name, found in estimates(predictions).items():
                    covered[name, method] += bool(found.lower <= truth[name] <= found.upper)
    for (name, method), count in covered.items():
        share = count / SAMPLES
        work = f"{name}, {method}, {sizes} class sizes: coverage"
        yield work, f"{share:.1%}", "", "", "92% to 97%", 0.92 <= share <= 0.97
