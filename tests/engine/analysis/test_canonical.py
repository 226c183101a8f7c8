"""Wilks' Λ, the discriminant functions and the checks of assumptions."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from engine.analysis import assumptions
from engine.analysis.canonical import canonical, one_way_tests
from engine.data.table import Table
from engine.kinds import KINDS
from engine.project import edits
from engine.project.explanation import Explanation
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections.assumptions import ASSUMPTIONS
from engine.project.sections.discriminant import CLASSES, FUNCTIONS
from engine.project.sections.section import Obstacle, Offer
from engine.sheets import Sheet
from engine.stats.moments import class_moments
from tests.helpers import example, table_of

IRIS = example("iris")


def blocks(page, kind=None):
    page = edits.with_kind(page, KINDS[kind]) if kind else page
    about = Explanation(Scene(Results(page)))
    return [
        block for section in (CLASSES, FUNCTIONS, ASSUMPTIONS) for block in section.blocks(about)
    ]


def offers(page, kind):
    return {b.text.split(",")[0]: b for b in blocks(page, kind) if isinstance(b, Offer)}


def test_iris_agrees_with_r_and_spss():
    found = canonical(moments := IRIS.stats.complete)
    assert_allclose(found.eigenvalues, [32.19193, 0.285391], 1e-6)
    assert_allclose(np.exp(found.log_wilks), [0.02343863, 0.7779734], 1e-6)
    assert found.overall() == (pytest.approx(199.1453), (8, pytest.approx(288)))
    assert_allclose([test.statistic for test in found.remaining()], [546.115, 36.530], atol=1e-3)
    assert_allclose(found.raw[:, 0], [-0.8293776, -1.5344731, 2.2012117, 2.8104603], 1e-6)
    assert_allclose(found.standardised[:, 0], [-0.4269548, -0.5212417, 0.9472572, 0.5751608], 1e-6)
    assert_allclose(found.structure[:, 0], [0.2225959, -0.1190115, 0.7060654, 0.6331779], 1e-6)
    assert_allclose(found.centroids[:, 0], [-7.6076, 1.825049, 5.78255], 1e-6)
    m, test = assumptions.box_m(moments)
    assert_allclose([m, test.statistic, *test.freedom], [146.6632, 7.045, 20, 77566.75], 1e-4)


def test_scores_have_unit_variance_in_any_units_and_f_agrees_with_scipy(random):
    y = np.arange(90) % 3
    x = random.normal(size=(4, 90)) + random.normal(size=(4, 3))[:, y]
    found = canonical(moments := class_moments(x, y, 3))
    within = found.scores(x) - found.centroids[y].T
    assert_allclose(within @ within.T / 87, np.eye(2), atol=1e-10)
    moved = x * np.array([1e-6, 1, 1e7, 3])[:, None] + 5
    assert_allclose(canonical(class_moments(moved, y, 3)).scores(moved), found.scores(x), atol=1e-7)
    peer = stats.f_oneway(*(x.T[y == index] for index in range(3)))
    tests = one_way_tests(moments)[1]
    assert_allclose([[test.statistic, test.p] for test in tests], np.transpose(peer), 1e-9)


def test_mardias_measures_of_setosa_are_the_published_ones():
    found = assumptions.normality(IRIS.model, IRIS.data)[0]
    assert_allclose([found.skewness, found.kurtosis], [3.079721, 26.53766], 1e-6)
    assert found.skewness_test.p == pytest.approx(0.1127617, abs=1e-6)


@pytest.mark.parametrize("columns", [1, 3])
def test_the_checks_hold_their_level_on_gaussian_rows(columns):
    random, y, found = np.random.default_rng(0), np.arange(120) % 2, []
    for _ in range(600):
        x = random.normal(size=(columns + 1, 120))
        moments, shape = class_moments(x[1:], y, 2), assumptions.mardia(x[1:], np.ones(120))
        tests = assumptions.box_m(moments)[1], assumptions.independence(class_moments(x, y, 2))
        found.append([test.p < 0.05 for test in (*tests, shape.skewness_test, shape.kurtosis_test)])
    assert_allclose(np.mean(found, axis=0), 0.05, atol=0.025)


def test_counted_rows_give_the_tables_of_repeated_rows(random):
    x, y, counts = random.normal(size=(2, 40)), np.arange(40) % 2, random.integers(1, 5, 40)
    cells = {"a": pl.Series(x[0]), "b": pl.Series(x[1]), "y": pl.Series(["p", "q"]).gather(y)}
    counted = edits.from_table(Table.of("t", cells | {"n": pl.Series(counts)}))
    long = Table.of(
        "t", {name: c.gather(np.arange(40).repeat(counts)) for name, c in cells.items()}
    )
    pages = edits.with_counts(counted, "n"), edits.from_table(long)
    one, other = ([b for b in blocks(page, "lda") if isinstance(b, Sheet)] for page in pages)
    assert len(one) == 12
    for first, second in zip(one, other, strict=True):
        assert_allclose([row[1:] for row in first.rows], [row[1:] for row in second.rows], 1e-7)


def test_each_failed_check_offers_what_mends_it(random):
    y = np.arange(600) % 2
    x = random.normal(size=(600, 2)) + y[:, None]
    assert not offers(edits.from_table(table_of(x, y)), "lda")
    assert "Try QDA" in offers(edits.from_table(table_of(x * (1 + y[:, None]), y)), "lda")
    assert "Try QDA" in offers(edits.from_table(table_of(x @ [[1, 1], [0, 1]], y)), "nb")
    lumpy = x + 8 * (np.arange(600) % 10 < 2)[:, None]
    assert "Try MDA" in offers(edits.from_table(table_of(lumpy, y)), "qda")
    page = edits.from_table(table_of(np.column_stack([np.exp(x[:, 0]), x[:, 1]]), y))
    logged = offers(page, "qda")["Try the log of “c0”"].change(page)
    assert not offers(logged, "lda")


def test_an_outlier_is_found_behind_its_count(random):
    x, y = random.uniform(size=(200, 2)), np.arange(200) % 2
    x[17] = 2.5
    sheet = next(
        b
        for b in blocks(edits.from_table(table_of(x, y)), "lda")
        if getattr(b, "title", "") == "Outliers"
    )
    assert (sheet.rows[0][1], sheet.rows_behind(0, 0).tolist()) == (1, [17])


def test_with_more_columns_than_rows_each_part_says_why_it_is_missing(random):
    found = blocks(
        edits.from_table(table_of(random.normal(size=(12, 20)), np.arange(12) % 2)), "lda"
    )
    said = " ".join(block.text for block in found if isinstance(block, Obstacle))
    assert "at least 22 complete rows, and there are 12" in said
    assert "Box's M takes more complete rows" in said
