"""Folds in one batch give what they give one at a time."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from benchmarks.classifiers import PEERS
from benchmarks.samples import as_dataset, labelled
from engine.analysis.metrics import Predictions
from engine.analysis.regular_folds import regular_posteriors
from engine.analysis.validation import cross_validate, held_out, split
from engine.kinds import KINDS
from engine.models.settings import FitOptions

GIVEN = ("class 0", 0.7), ("class 1", 0.0), ("class 2", 0.3)


@pytest.mark.parametrize("kind", PEERS)
def test_a_batch_of_unequal_folds_agrees_with_scikit_learn(kind):
    x, y = labelled(307, 4, 3)
    folds = split(as_dataset(x, y))
    own = regular_posteriors(folds.data, folds.fold, folds.kept, KINDS[kind], FitOptions())
    peer = cross_val_predict(
        PEERS[kind](), x, y, cv=PredefinedSplit(folds.fold), method="predict_proba"
    )
    assert_allclose(own.T, peer, atol=1e-6)


@pytest.mark.parametrize("kind", PEERS)
@pytest.mark.parametrize(
    "case",
    [
        *("unbiased", "equal", "given", "shrunk", "counts", "unlabelled", "offset", "gap"),
        *("constant", "flat in one fold", "combination", "small class", "wild"),
    ],
)
def test_options_and_awkward_tables_change_nothing(kind, case, random):
    x, y = labelled(203, 3, 3)
    options = {
        "unbiased": FitOptions(divisor="unbiased"),
        "equal": FitOptions(priors="equal"),
        "given": FitOptions(priors=GIVEN),
        "shrunk": FitOptions(shrinkage=0.5),
    }.get(case, FitOptions())
    match case:
        case "unlabelled":
            y[::5] = -1
        case "offset":
            x += 1e6
        case "gap":
            x[3, 1] = np.nan
        case "constant":
            x[:, 1] = 0.1
        case "flat in one fold":
            x[1:, 1] = 0.1
        case "combination":
            x[:, 2] = x[:, 0] - x[:, 1]
        case "small class":
            y[np.flatnonzero(y == 1)[3:]] = 0
        case "wild":
            x[3, 1] = 1e20
    counts = random.integers(1, 4, len(y)).astype(float) if case == "counts" else None
    folds = split(replace(as_dataset(x, y), counts=counts))
    apart = Predictions.of(folds.data, held_out(folds, KINDS[kind], options))
    found = cross_validate(folds, KINDS[kind], options)
    assert_allclose(found.posteriors, apart.posteriors, atol=1e-8)
    assert found.log_loss == pytest.approx(apart.log_loss)
