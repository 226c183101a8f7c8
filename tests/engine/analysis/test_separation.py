from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif

from engine.analysis.separation import class_separation
from engine.data.roles import Feature
from engine.kinds import KINDS
from engine.models.model import Model
from engine.stats.families import VVV
from engine.stats.gaussians import Gaussians

FEATURES = tuple(Feature(f"x{index}", "number") for index in range(13))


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
    model = Model(KINDS["qda"], ("a", "b", "c"), FEATURES, gaussians, VVV)
    beside_noise = replace(model, gaussians=replace(gaussians, priors=gaussians.priors / 2))
    assert class_separation(model) == pytest.approx(expected)
    assert class_separation(beside_noise) == pytest.approx(expected)


def test_components_of_one_class_do_not_count_as_separation():
    x, y = load_wine(return_X_y=True)
    model = Model(KINDS["mda"], ("a", "b"), FEATURES, _moments(x, y), VVV, owners=(0, 1, 0))
    assert class_separation(model) == pytest.approx(f_classif(x, y == 1)[0] / (len(y) - 2))
