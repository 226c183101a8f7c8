from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif

from engine.analysis.separation import class_separation, separation
from engine.data.roles import Feature
from engine.kinds import KINDS
from engine.models.model import Model
from engine.stats.families import VVV
from engine.stats.gaussians import Gaussians


def _moments(x, groups):
    parts = [x[groups == group] for group in np.unique(groups)]
    return Gaussians(
        np.bincount(groups) / len(groups),
        np.array([part.mean(axis=0) for part in parts]),
        np.array([np.cov(part.T, bias=True) for part in parts]),
    )


def test_separation_is_anovas_ratio_of_sums_of_squares():
    x, y = load_wine(return_X_y=True)
    expected, gaussians = f_classif(x, y)[0] * 2 / (len(y) - 3), _moments(x, y)
    assert separation(gaussians) == pytest.approx(expected)
    assert separation(replace(gaussians, priors=gaussians.priors / 2)) == pytest.approx(expected)


def test_components_of_one_class_do_not_count_as_separation():
    x, y = load_wine(return_X_y=True)
    features = tuple(Feature(f"x{index}", "number") for index in range(13))
    model = Model(KINDS["mda"], ("a", "b"), features, _moments(x, y), VVV, owners=(0, 1, 0))
    assert class_separation(model) == pytest.approx(f_classif(x, y == 1)[0] / (len(y) - 2))
