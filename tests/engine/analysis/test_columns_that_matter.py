"""The ranking of columns, stepwise selection, and validation that repeats what was chosen."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from engine import api, cli
from engine.analysis import column_tests
from engine.analysis.importance import importance
from engine.analysis.validation import best_shrinkage, split
from engine.data.table import Table
from engine.kinds import KINDS
from engine.kinds.defaults import default_settings
from engine.messages import InputError
from engine.project import edits, selection
from engine.project.across_pages import compared
from engine.project.assessment import Assessment
from engine.project.page import Page, Project, TableSource
from engine.project.results import Results
from tests.helpers import DATA, fit, load, posteriors, table_of


def page_of(table, kind, label="y", validation="folds", counts=False):
    settings = default_settings(table, KINDS[kind], label, counts=counts)[0]
    return Page(TableSource(table, validation=validation), settings)


def separation(model):
    """By the textbook's formula for the Bhattacharyya distance."""
    g, overlaps, weights = model.gaussians, [], []
    for a, b in combinations(range(len(g)), 2):
        mean, gap = (g.covariances[a] + g.covariances[b]) / 2, g.means[a] - g.means[b]
        volumes = np.linalg.det(mean) / np.sqrt(np.linalg.det(g.covariances[[a, b]]).prod())
        overlap = np.exp(-gap @ np.linalg.solve(mean, gap) / 8) / np.sqrt(volumes)
        overlaps.append(
            overlap * np.prod([np.sqrt(d.phi[a] * d.phi[b]).sum() for d in model.discrete])
        )
        weights.append(np.sqrt(g.priors[a] * g.priors[b]))
    return -np.log(np.average(overlaps, weights=weights))


@pytest.mark.parametrize(
    ("name", "label", "kind"),
    [("wine", "cultivar", "lda"), ("wine", "cultivar", "qda"), ("penguins", "species", "nb")],
)
def test_the_ranking_equals_refitting_without_each_column(name, label, kind):
    table = load(DATA / f"{name}.csv")
    model = fit(table, kind, label).model
    found = importance(model)
    assert found.whole == pytest.approx(separation(model))
    for place, column in enumerate(model.columns):
        rest = [other for other in model.columns if other != column]
        assert found.without[place] == pytest.approx(
            separation(fit(table, kind, label, rest).model)
        )
        alone = separation(fit(table, kind, label, [column]).model)
        assert found.alone[place] == pytest.approx(alone, rel=1e-2)


def wilks(x, y, columns):
    x = x[:, columns]
    within = x - np.array([x[y == k].mean(axis=0) for k in range(y.max() + 1)])[y]
    total = x - x.mean(axis=0)
    return np.linalg.det(within.T @ within) / np.linalg.det(total.T @ total)


def plain_stepwise(x, y):
    """From determinants, on the rows that have the columns of each test."""

    def f(column, given):
        has = ~np.isnan(x[:, [*given, column]]).any(axis=1)
        gain = wilks(x[has], y[has], given) / wilks(x[has], y[has], [*given, column])
        return (gain - 1) * (has.sum() - y.max() - 1 - len(given)) / y.max()

    chosen, moves = [], []
    while True:
        out = min(((f(j, [i for i in chosen if i != j]), j) for j in chosen), default=(9, 0))
        best = max(
            ((f(j, chosen), j) for j in range(x.shape[1]) if j not in chosen), default=(0, 0)
        )
        if out[0] >= 2.71 and best[0] < 3.84:
            return chosen, moves
        moves.append(move := out if out[0] < 2.71 else best)
        chosen = sorted({*chosen} ^ {move[1]})


@pytest.fixture
def rows():
    """The first column is a noisy sum of the next two, so it enters and later leaves."""
    random, y = np.random.default_rng(3), np.arange(90) % 3
    x = random.normal(size=(90, 7))
    x[:, 1:3] += y[:, None]
    x[:, 0] = x[:, 1] + x[:, 2] + 0.6 * x[:, 0]
    x[:, 1:3] += 0.25 * (y[:, None] == 1) * [3, -3]
    return x, y


@pytest.mark.parametrize("gaps", [False, True])
def test_the_path_equals_that_from_determinants(rows, gaps):
    x, y = rows
    x[np.random.default_rng(0).random(x.shape) < 0.05 * gaps] = np.nan
    path = selection.path(Results(page_of(table_of(x * 10.0 ** np.arange(-3, 4) + 50, y), "lda")))
    chosen, moves = plain_stepwise(x, y)
    assert [m.feature.name for m in path.moves] == [f"c{j}" for _, j in moves]
    assert_allclose([m.statistic for m in path.moves], [f for f, _ in moves], rtol=1e-6)
    if not gaps:
        assert not all(move.enters for move in path.moves)
        assert path.moves[-1].reached == pytest.approx(wilks(x, y, chosen))


def test_iris_gives_the_well_known_steps():
    path = selection.path(Results(page_of(load(DATA / "iris.csv"), "lda", "Species")))
    assert_allclose([m.statistic for m in path.moves], [1180.16, 43.035, 34.569, 4.721], rtol=1e-4)
    assert path.moves[-1].reached == pytest.approx(0.023439, abs=1e-6)


def test_counts_select_as_repeated_rows(rows):
    x, y = rows
    counts = np.arange(90) % 4
    counted = page_of(table_of(np.column_stack([x, counts]), y), "qda", counts="c7")
    repeated = page_of(table_of(x.repeat(counts, axis=0), y.repeat(counts)), "qda")
    one, other = (selection.path(Results(page)).moves for page in (counted, repeated))
    assert_allclose([m.statistic for m in one], [m.statistic for m in other])


@pytest.mark.parametrize(("kind", "finds"), [("lda", False), ("qda", True), ("nb", True)])
def test_a_column_that_differs_only_in_spread_is_for_models_that_can_use_it(kind, finds):
    x, y = np.random.default_rng(0).normal(size=(100, 3)), np.arange(200) // 100
    x = np.vstack([x - x.mean(axis=0), (x - x.mean(axis=0)) * [1, 3, 1]])
    assert selection.path(Results(page_of(table_of(x, y), kind))).chosen == ("c1",) * finds


def test_the_test_for_separate_covariances_holds_its_level():
    x, y = np.random.default_rng(0).normal(size=(45, 803)), np.arange(45) % 3
    sums = Results(page_of(table_of(x, y), "qda")).stats
    tests = column_tests.Tester(sums, KINDS["qda"]).to_enter([0, 1, 2], list(range(3, 803)))
    assert stats.kstest(stats.chi2.sf(tests.statistic, tests.freedom), "uniform").pvalue > 0.01


def test_a_category_is_tested_as_one_column():
    table = np.array([[20, 10, 5], [8, 12, 15]])
    y, level = (np.repeat(index.ravel(), table.ravel()) for index in np.indices(table.shape))
    cells = {"a": ["pqr"[i] for i in level], "y": ["uv"[i] for i in y]}
    (move,) = selection.path(Results(page_of(Table.of("t", cells), "nb"))).moves
    assert (move.statistic, move.p, move.freedom) == pytest.approx(
        stats.chi2_contingency(table)[:3]
    )


def test_on_pure_noise_validation_reports_chance():
    x, y = np.random.default_rng(1).normal(size=(100, 500)), np.arange(100) % 2
    page = selection.selected(page_of(table_of(x, y), "lda"))
    forgotten = edits.with_settings(page, selection=None)
    assessment = Assessment(Results(page))
    for kind in assessment.rivals:
        assert 0.35 < assessment.performance(kind).accuracy < 0.65
    sheet = compared(Project((page, forgotten)), assessment.results.scheduler)
    assert sheet.rows[0][1] < 0.65 < 0.9 < sheet.rows[1][1]
    assert "page 1. Each fold repeats the stepwise selection." in sheet.caption


@pytest.mark.parametrize("method", ["folds", "leave-one-out"])
def test_validation_equals_selecting_and_fitting_in_each_fold(method):
    x, y = np.random.default_rng(5).normal(size=(30, 5)), np.arange(30) % 2
    x[:, :2] += 0.9 * y[:, None]
    results = Results(selection.selected(page_of(table_of(x, y), "lda", validation=method)))
    fold = split(results.data).fold if method == "folds" else np.arange(30)
    expected, seen = np.empty(30), set()
    for held in fold == np.unique(fold)[:, None]:
        seen.add(tuple(chosen := plain_stepwise(x[~held], y[~held])[0]))
        expected[held] = y[~held].mean()
        if chosen:
            peer = LinearDiscriminantAnalysis(solver="lsqr").fit(x[~held][:, chosen], y[~held])
            expected[held] = peer.predict_proba(x[held][:, chosen])[:, 1]
    assert len(seen) > 1
    assert_allclose(Assessment(results).predictions(KINDS["lda"]).outcomes, expected)


def test_tuned_shrinkage_is_tuned_again_in_each_fold():
    x, y = np.random.default_rng(0).normal(size=(24, 3)), np.arange(24) % 2
    table, qda = table_of(x * (1 + 5 * y[:, None]), y), KINDS["qda"]
    page = edits.with_settings(
        edits.with_options(page_of(table, "qda"), shrinkage=2), tuned_shrinkage=2
    )
    found = Assessment(results := Results(page)).predictions(qda).outcomes
    held = split(results.data).fold == 0
    training = table.keeping(~held)
    best = best_shrinkage(Results(page_of(training, "qda")).data, qda, page.settings.options)
    assert best != 2
    model = fit(training, "qda", shrinkage=best).model
    assert_allclose(found[held], posteriors(model, table.keeping(held))[:, 1])


def test_a_selection_follows_later_edits(rows):
    whole = page_of(table_of(*rows), "lda")
    page = selection.selected(whole)
    kept = page.settings.columns[0].name
    assert selection.given_up(page).settings == whole.settings
    fewer = selection.in_force(edits.without_column(page, kept))
    assert len(fewer.candidates) == 6
    more = edits.with_column(page, "c0")
    assert [f.name for f in selection.added_by_hand(more, selection.in_force(more))] == ["c0"]
    assert {f.transform for f in selection.candidates(edits.with_transform(page, "asinh"))} == {
        "asinh"
    }
    for other in (edits.with_all_columns(page), edits.with_label(page, None)):
        assert selection.in_force(other) is None


def test_dropped_rows_and_categories_are_validated():
    page = edits.with_rows(page_of(load(DATA / "penguins.csv"), "nb", "species"), missing="drop")
    found = Assessment(Results(selection.selected(page))).performance(KINDS["nb"])
    assert found.rows == Results(page).fit.rows
    assert found.accuracy > 0.95


def test_the_command_selects(rows, tmp_path):
    data, saved = tmp_path / "rows.csv", tmp_path / "model.json"
    lines = [",".join(map(str, [*x, "abc"[y]])) for x, y in zip(*rows, strict=True)]
    data.write_text("\n".join(["c0,c1,c2,c3,c4,c5,c6,y", *lines]))
    assert (
        cli.main(["fit", str(data), "--model", "lda", "--select", "stepwise", "-o", str(saved)])
        == 0
    )
    assert api.load(saved).model.columns == [f"c{j}" for j in plain_stepwise(*rows)[0]]
    with pytest.raises(InputError, match="for classifiers"):
        api.fit(table_of(*rows), "mixture", select="stepwise")
