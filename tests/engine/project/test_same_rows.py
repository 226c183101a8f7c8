"""Results rests on the rows that it says, and says each thing once."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from engine import api
from engine.data.row_choice import RowIds
from engine.data.table import Table
from engine.project import edits
from engine.project.assessment import Assessment
from engine.project.explanation import Explanation
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import RESULTS, fit_table
from engine.sheets import Sheet
from tests.helpers import DATA

PENGUINS = api.read_table(DATA / "penguins.csv")
MEASURED = PENGUINS.keeping(~np.isin(np.arange(344), [3, 271]))
SIZES = ["bill_length_mm", "body_mass_g"]


def sheets(page, *titles):
    about = Explanation(Scene(Results(page)))
    sections = [s for s in RESULTS if s.applies(about) and (s.title in titles or not titles)]
    return [block for s in sections for block in s.blocks(about) if isinstance(block, Sheet)]


def text(page, title):
    return " ".join(sheet.caption for sheet in sheets(page, title))


def table_with(**columns):
    cells = {name: [str(v).replace("nan", "") for v in values] for name, values in columns.items()}
    return Table.of("t", cells)


@pytest.mark.parametrize("options", [{}, {"select": "stepwise"}])
@pytest.mark.parametrize("method", ["folds", "leave-one-out", "training", "test"])
def test_blank_rows_are_in_no_score(method, options):
    if options and method == "leave-one-out":
        options = {"divisor": "unbiased"}

    def judged(table):
        page = api.set_up(table, "lda", columns=SIZES, **options)
        return Assessment(Results(edits.with_source(page, validation=method, test=table)))

    untidy, clean = judged(PENGUINS), judged(MEASURED)
    assert [untidy.performance(kind).rows for kind in untidy.rivals] == [342] * 3
    found, wanted = (one.performance(one.settings.kind) for one in (untidy, clean))
    assert found.confusion.tolist() == wanted.confusion.tolist()
    assert_allclose(found.log_loss, wanted.log_loss)


@pytest.mark.parametrize("method", ["folds", "leave-one-out"])
def test_naive_bayes_is_validated_with_the_priors_that_blank_rows_give_it(method):
    x, y = np.array([0, 1, 2, 3, 4.5, 2, 3.5, 4, 6, 7, *[np.nan] * 20]), np.repeat([0, 1], [5, 25])
    page = api.set_up(table_with(x=x, y=np.array(["a", "b"])[y]), "nb", label="y", columns=["x"])
    page = edits.with_source(page, validation=method)
    losses = []
    for row in range(10):  # Ten folds of ten rows leave one out.
        groups = [x[(y == k) & (np.arange(30) != row)] for k in (0, 1)]
        joint = [len(g) * norm.pdf(x[row], np.nanmean(g), np.nanstd(g)) for g in groups]
        losses.append(-np.log(joint[y[row]] / sum(joint)))
    found = Assessment(Results(page)).performance(page.settings.kind)
    assert found.rows == 10
    assert_allclose(found.log_loss, np.mean(losses), 1e-6)
    assert "The other rows have no value to go by." in text(page, "Answer")


def test_each_class_has_its_own_spread_under_lda_with_gaps():
    y = np.arange(60) % 2
    x = np.random.default_rng(0).normal(size=(2, 60)) * (1 + 4 * y)
    x[1, :9] = np.nan
    table = table_with(u=x[0], v=x[1], y=np.array(["a", "b"])[y])
    page = api.set_up(table, "lda", label="y")
    wanted = [[np.nanstd(column[y == k], ddof=1) for k in (0, 1)] for column in x]
    assert_allclose([row[1:] for row in sheets(page, "Means and spreads")[1].rows], wanted)
    assert "rest on only the 51 complete rows" in text(page, "Methods")


def test_a_mixture_with_a_test_file_lists_the_rows_left_out_once():
    page = api.set_up(PENGUINS, "mixture", columns=SIZES, components=2, covariance="EEE")
    page = edits.with_rows(page, excluded=RowIds().marking(PENGUINS.row_ids[:3], True))
    found = sheets(edits.with_source(page, test=PENGUINS), "Scores", "Clusters")
    assert [sheet.rows[0] for sheet in found if sheet.header == ["", "Rows"]] == [["Kept", 341]]


def test_the_bootstrap_is_told_of_once_it_has_run():
    x = np.random.default_rng(0).normal(size=40) + 12 * (np.arange(40) % 2)
    page = api.set_up(table_with(x=x), "mixture", components=(1, 2), covariance="EEE")
    assert "bootstrap" not in text(page, "Methods") + text(page, "Answer")
    assert text(page, "Methods").count("BIC") == 1
    page = replace(
        page, view=replace(page.view, requested=frozenset({"bootstrap test", "intervals"}))
    )
    assert "bootstrap test keeps 2 components" in text(page, "Answer")
    for said in ("with 999 simulated samples", "of 999 bootstrap resamples", "0 for the bootstrap"):
        assert said in text(page, "Methods")


def test_the_fit_table_names_a_count_that_it_lacks(monkeypatch):
    page = api.set_up(PENGUINS, "mixture", columns=SIZES, components=(1, 3), covariance="EEE")
    assert "no sound fit" not in text(page, "Number of clusters")
    cells = fit_table.by_count(Results(page), False)
    monkeypatch.setattr(fit_table, "by_count", lambda *_: cells[::2])
    assert "With K = 2, the search has no sound fit" in text(page, "Number of clusters")
