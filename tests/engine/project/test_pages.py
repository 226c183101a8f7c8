"""Edits of the list of pages, and the table that compares their models."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from engine.cache import Cache, Call
from engine.data.row_choice import RowIds
from engine.data.table import Table
from engine.files.stored.project_file import read_project, write_project
from engine.kinds import KINDS
from engine.messages import InputError
from engine.project import classes, edits, paging
from engine.project.across_pages import compared, has_relatives
from engine.project.history import History
from engine.project.page import Page, Project
from engine.project.results import Results
from engine.stats.families import EEE
from tests.helpers import example, naive_log_joint

DASHES = ["–", "–"]


@pytest.fixture(scope="module")
def iris():
    return replace(edits.with_kind(example("iris").page, KINDS["lda"]), title="")


def as_kind(page, key):
    return edits.with_kind(page, KINDS[key])


def without(page, *rows):
    return edits.with_rows(page, excluded=RowIds().marking(np.array(rows), True))


def test_the_figures_are_those_of_scikit_learn_and_scipy(iris):
    own = edits.with_source(iris, validation="leave-one-out")
    sheet = compared(Project((as_kind(iris, "qda"), iris, own), 2))
    data = Results(iris).data
    x, y = data.x.T, data.y
    lda = LinearDiscriminantAnalysis(solver="lsqr")
    held_out = cross_val_predict(lda, x, y, cv=LeaveOneOut(), method="predict_proba")
    groups = [x[y == k] for k in range(3)]
    joint = sum(
        (multivariate_normal(g.mean(0), np.cov(g.T, bias=True)).logpdf(g) + np.log(1 / 3)).sum()
        for g in groups
    )
    assert sheet.title == "Pages on the same 150 rows"
    assert sheet.rows[0][3:] == pytest.approx([joint, 44 * np.log(150) - 2 * joint])
    for row in sheet.rows[1:]:  # Both are validated as the open page is.
        assert row[1:3] == pytest.approx([(held_out.argmax(1) == y).mean(), log_loss(y, held_out)])


def test_only_what_is_comparable_is_compared_and_the_rest_is_explained(iris):
    mixture = edits.with_mixture(as_kind(iris, "mixture"), family=EEE, components=(2, 2))
    moved = edits.with_parameters(iris, classes.with_prior(Results(iris).model, 0, 0.8))
    pages = (
        iris,
        edits.without_column(iris, "Sepal.Width"),
        edits.with_transform(iris, "log"),
        mixture,
        moved,
        without(iris, 3),
        edits.with_source(iris, table=iris.table.with_cells([0], {"Sepal.Width": ["9"]})),
        paging.fresh_sample(),
        edits.blank(("x",)),
        Page(),
    )
    sheet = compared(Project(pages))
    own, fewer, logged, clusters, edited = sheet.rows
    assert fewer[3:] == logged[3:] == clusters[3:] == clusters[1:3] == edited[1:3] == DASHES
    assert 0.9 < fewer[1] <= 1
    assert edited[0] == "5 LDA (edited)"
    assert edited[3:] == [pytest.approx(own[3] + 50 * np.log(0.8 * 0.1 * 0.1 * 27)), "–"]
    for sentence in (
        "No log-likelihood for page 2. The columns differ.",
        "No log-likelihood for page 3. The columns are transformed",
        "No log-likelihood for page 4. The label counts",
        "No accuracy for page 4. The model predicts no label.",
        "Left out: page 6. Other rows are used (149)",
        "Left out: page 7. The table was edited",
        "Left out: page 8. The rows are another drawn sample.",
        "Left out: page 9. The rows are from another table.",
        "Left out: page 10. There is no data.",
    ):
        assert sentence in sheet.caption

    own, _, _, clusters, _ = compared(Project(pages, 3)).rows
    results = Results(mixture)
    marginal = logsumexp(naive_log_joint(results.model.gaussians, results.data.x.T), axis=1).sum()
    assert (clusters[3], own[3:], own[1]) == (pytest.approx(marginal), DASHES, pytest.approx(0.98))


def test_as_many_rows_are_not_the_same_rows(iris):
    sheet = compared(Project((without(iris, 3), without(iris, 4), without(iris, 3))))
    assert sheet.title == "Pages on the same 149 rows"
    assert [row[0] for row in sheet.rows] == ["1 LDA", "3 LDA"]


def test_another_label_is_not_compared():
    random = np.random.default_rng(0)
    cells = {"x": random.normal(size=40).astype(str).tolist(), "a": ["p", "q"] * 20}
    table = Table.of("t", cells | {"b": ["r"] * 20 + ["s"] * 20})
    page = edits.blank(("x",))
    one, other = (edits.with_label(edits.with_source(page, table=table), name) for name in "ab")
    sheet = compared(Project((one, other)))
    assert sheet.rows[1][1:] == DASHES * 2
    assert "No accuracy for page 2. The label is another." in sheet.caption


def test_training_rows_never_stand_in_for_validation(iris):
    sheet = compared(Project((edits.with_source(iris, validation="training"), iris)))
    assert sheet.rows[0][1:] == compared(Project((iris, iris))).rows[0][1:]
    assert "10-fold cross-validation, 150 rows" in sheet.caption


def test_drawn_pages_are_compared_while_they_hold_one_sample():
    page = paging.fresh_sample()
    sheet = compared(Project((page, as_kind(page, "lda"), edits.resampled(page))))
    assert (sheet.header, len(sheet.rows)) == (["Page", "Log-lik.", "BIC"], 2)
    assert sheet.rows[0][1] > sheet.rows[1][1]
    assert not has_relatives(Project((page, edits.resampled(page))))


def test_a_table_that_is_opened_twice_is_kept_once(iris, tmp_path):
    changed = edits.with_source(iris, table=iris.table.with_cells([0], {"Sepal.Width": ["9"]}))
    write_project(
        tmp_path / "a.covary", paging.added(Project.of(iris), [example("iris").page, changed])
    )
    first, second, third = read_project(tmp_path / "a.covary").pages
    assert first.table is second.table is not third.table


def test_undo_and_redo_open_the_page_that_was_edited():
    history = History(Project((Page(), Page(), Page())))
    for place in (0, 1):
        history.turn(replace(history.current, current=place))
        history.record("Name", history.current.with_page(Page(title="new")), merge=True)
    history.turn(replace(history.current, current=2))
    visited = []
    for move in (history.undo, history.undo, history.redo, history.redo):
        move()
        visited.append((history.current.current, history.current.page.title))
    assert visited == [(1, ""), (0, ""), (0, "new"), (1, "new")]


def test_the_last_page_stays():
    with pytest.raises(InputError, match="last page"):
        paging.removed(Project.of(Page()))


def test_held_answers_stay_until_they_are_released_or_outgrow_the_limit():
    cache, calls = Cache(most_idle_bytes=0), [Call(int, (n,)) for n in range(3)]
    for number, call in enumerate(calls):
        cache.put(call, np.zeros(2**17))
        cache.next_round()
        cache.hold(number, most_bytes=2**21)
        cache.next_round()
    cache.release_all_but({0, 1})
    cache.next_round()
    assert len(cache.find(calls[1])) == 2**17
    for gone in (calls[0], calls[2]):
        with pytest.raises(KeyError):
            cache.find(gone)
