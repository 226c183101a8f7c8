"""Filters, exclusions and headings."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import api
from engine.data.conditions import Condition
from engine.data.headings import Heading
from engine.data.roles import Feature
from engine.data.row_choice import find_left_out
from engine.data.table import Table
from engine.files.exports.outputs import to_saved
from engine.kinds import KINDS
from engine.messages import InputError
from engine.models.settings import MixtureSettings, Settings
from engine.project import choosing, edits, rows
from engine.project.assessment import Assessment
from engine.project.explanation import Explanation
from engine.project.page import Page, TableSource
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import SCORES, sheets_of
from engine.stats.families import EEI
from tests.helpers import example


def untidy(random, size, gaps):
    """Site "far" has a class, a colour, a word, text and wild numbers that no other row has."""
    y = random.integers(3, size=size)
    a, b = (random.normal(3 * y + 20).round(2).astype(str).astype(object) for _ in "ab")
    site = random.choice(["north", "south", "far"], size)
    cells = {
        "a": a,
        "b": b,
        "site": site,
        "n": random.integers(1, 4, size).astype(str).astype(object),
        "colour": random.choice(["red", "green", "blue"], size).astype(object),
        "note": np.array([" ".join(random.choice(list("pqrst"), 3)) for _ in y], object),
        "y": np.array(["u", "v", "w"], object)[y],
    }
    if gaps:
        a[::11], b[3::13], a[5::17] = "", "<19", "999"
    far = np.flatnonzero(site == "far")
    a[far[::2]], a[far[1::4]], b[far[::3]], b[far[1]] = "1e30", "broken", "", ">5"
    for name, odd in {"y": "odd", "colour": "mauve", "note": "zebra", "n": "-1"}.items():
        cells[name][far[::2]] = odd
    return Table.of("t", {name: list(values) for name, values in cells.items()}), site != "far"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_leaving_rows_out_equals_deleting_them(kind, seed):
    random = np.random.default_rng(seed)
    table, near = untidy(random, 120, gaps=seed % 2)
    columns = (Feature("a"), Feature("b"))
    if KINDS[kind].takes_categories:
        columns += (Feature("colour"), Feature("note", "text"))
    settings = Settings(
        KINDS[kind],
        "y",
        columns,
        mixture=MixtureSettings((2, 3)),
        within_classes=MixtureSettings((1, 2), EEI),
    )
    page = edits.with_rows(
        Page(TableSource(table), settings),
        counts="n" if seed in (2, 3) else None,
        missing="drop" if seed == 5 else "use",
    )
    by_hand = random.random(len(table)) < 0.1
    kept = near & ~by_hand
    deleted = edits.with_source(page, table=table.keeping(kept))
    chosen = choosing.with_condition(page, Condition("site", "is one of", 0, ("north", "south")))
    chosen = choosing.excluding(chosen, np.flatnonzero(by_hand))
    ours, theirs = Results(chosen), Results(deleted)
    assert (ours.model.names, ours.model.features) == (theirs.model.names, theirs.model.features)
    assert (ours.fit.rows, ours.fit.bic) == pytest.approx((theirs.fit.rows, theirs.fit.bic))
    assert ours.fit.notes == theirs.fit.notes
    for part in ("priors", "means", "covariances"):
        assert_allclose(*(getattr(r.model.gaussians, part) for r in (ours, theirs)), atol=1e-6)
    posteriors = Scene(ours).scored.posteriors[:, kept]
    assert_allclose(posteriors, Scene(theirs).scored.posteriors, atol=1e-6)
    ways = ["folds", "training"] + ["leave-one-out"] * settings.kind.uses_sums(settings.options)
    for way in ways if settings.kind.classifies else ():
        one, other = (
            Assessment(Results(edits.with_source(p, validation=way))).performance(settings.kind)
            for p in (chosen, deleted)
        )
        assert_allclose(one.confusion, other.confusion)
        assert one.log_loss == pytest.approx(other.log_loss, abs=1e-6)


CELLS = Table.of(
    "t",
    {
        "x": ["1", "2", "3", "", "999", "<0.5", ">10", "NA"],
        "g": ["Red", "red", "blue", "", "?", "blue", "a.b", "Red"],
    },
)


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        (Condition("x", "<", 2), [0, 5]),
        (Condition("x", "<", 0.2), []),
        (Condition("x", "≤", 2), [0, 1, 5]),
        (Condition("x", "=", 2), [1]),
        (Condition("x", "=", 999), [4]),
        (Condition("x", "≠", 2), [0, 2, 5, 6]),
        (Condition("x", "≥", 2), [1, 2, 6]),
        (Condition("x", ">", 2), [2, 6]),
        (Condition("x", "is empty"), [3, 4, 7]),
        (Condition("x", "is not empty"), [0, 1, 2, 5, 6]),
        (Condition("g", "is one of", values=("red", "")), [0, 1, 3, 7]),
        (Condition("g", "contains", values=(".",)), [6]),
        (Condition("g", "is empty"), [3, 4]),
    ],
)
def test_the_rows_that_meet_a_condition(condition, kept):
    met = replace(condition, codes=(999.0,)).met_by(CELLS[condition.column])
    assert np.flatnonzero(met).tolist() == kept


def left_out(page):
    return np.flatnonzero(find_left_out(page.table, page.settings.rows).flags).tolist()


def test_exclusions_stay_with_their_rows():
    page = edits.with_source(example("iris").page, unlocked=True)
    page = rows.erase(choosing.excluding(page, np.array([5, 20, 149])), np.array([0, 149]))
    page = rows.write(page, [4, 148], {"Sepal.Length": ["9", "9"]})
    assert left_out(page) == [4, 19]
    assert left_out(choosing.excluding(page, np.array([4]), False)) == [19]


def test_a_test_table_is_whole_and_results_say_why_rows_are_left_out():
    page = example("iris").page
    page = choosing.excluding(edits.with_test(page, page.table), np.arange(45, 55))
    page = choosing.with_condition(page, Condition("Sepal.Length", "<", 7))
    about = Explanation(Scene(Results(page)))
    assert about.assessment.performance(page.settings.kind).confusion.sum() == 150
    _, sheet, *_ = sheets_of(SCORES, about)
    assert sheet.title == "22 of 150 rows left out"
    assert sheet.rows == [["Kept", 128], ["Fails “Sepal.Length < 7”", 13], ["Excluded by hand", 9]]
    with pytest.raises(InputError, match="Every row is left out"):
        Results(choosing.excluding(page, np.arange(150))).require_model()


def test_a_renamed_class_stays_in_its_filter():
    only = Condition("Species", "is one of", values=("setosa", "virginica"))
    page = rows.rename_label(choosing.with_condition(example("iris").page, only), "setosa", "s")
    assert Results(page).model.names == ("s", "virginica")


@pytest.mark.parametrize("edited", [False, True])
def test_a_renamed_column_is_shown_so_and_still_scores_its_file(edited):
    before = example("iris")
    page = edits.with_parameters(before.page, before.model) if edited else before.page
    page = choosing.with_heading(page, Heading("Sepal.Length", " Sepal ", "cm"))
    results = Results(page)
    assert results.model.numeric[0].title == results.data.numeric[0].title == "Sepal (cm)"
    assert replace(results.model.numeric[0], transform="log").title == "log(Sepal in cm)"
    scored = api.predict(to_saved(results), page.table)
    assert_allclose(scored.posteriors, Scene(before).scored.posteriors)
    with pytest.raises(InputError, match="Two columns would be called “Sepal"):
        choosing.with_heading(page, Heading("Species", "Sepal", "cm"))
    assert not choosing.with_heading(page, Heading("Sepal.Length", "")).view.headings
