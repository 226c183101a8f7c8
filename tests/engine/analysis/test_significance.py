from itertools import product

import numpy as np
import pytest
from scipy import stats

from engine.analysis.assumptions import independence
from engine.analysis.significance import upper_tail
from engine.stats.moments import class_moments


def test_tails_are_those_of_f_and_chi_squared():
    statistics = np.array([0, 0.5, 4, 30])
    assert upper_tail(statistics, 3) == pytest.approx(stats.chi2.sf(statistics, 3))
    assert upper_tail(statistics, 3, 12.5) == pytest.approx(stats.f.sf(statistics, 3, 12.5))
    assert upper_tail(-1e-16, 3) == upper_tail(-1e-16, 3, 12.5) == 1


def test_a_balanced_design_has_uncorrelated_columns_whatever_the_rounding():
    design = np.array(list(product([1.0, 2, 3], repeat=4))).T
    for units in np.random.default_rng(0).uniform(0.1, 50, (100, 3, 1)):
        test = independence(class_moments(design[1:] * units, design[0].astype(int) - 1, 3))
        assert 0 <= test.statistic < 1e-9
        assert test.p == pytest.approx(1)
