"""How the blocks of any section are shown."""

import numpy as np
import pytest

from engine.charts import Chart, Series
from engine.messages import InputError
from engine.project.sections.section import Section, on_request
from engine.sheets import Sheet
from gui.panels.section import SectionView

X = np.arange(4.0)


def failing(about):
    raise InputError("Too few rows.")


def charts(about):
    yield Chart("Points", "x", "y", [Series("a", X, X**2, "points", rows=np.array([7, 5, 3, 1]))])
    bars = Series("", X + 1, X, "bars", interval=(X, X + 3))
    yield Chart("Bars", "size", "", [bars], y_ticks=list(enumerate("abcd")))


def slow(about):
    yield Sheet("Slow", ["a"], [[1]])


@pytest.fixture
def view(user):
    writers = failing, charts, on_request("slow test", "Run it", slow)
    view = SectionView(user.store, Section("Trial", "Read it so.", writers, bool))
    user.window.reading.results.widget().layout().insertWidget(0, view)
    user.settle()
    return view


def test_a_part_that_fails_says_why_and_the_others_are_shown(view):
    assert [sheet.caption for sheet in view.sheets] == ["Too few rows."]
    assert view.charts["Bars"].chart.extent().tolist() == [[0, 6], [-0.5, 3.5]]


def test_a_click_on_a_point_selects_its_row(user, view):
    plot = view.charts["Points"].plot
    user.click(user.at(plot, plot.frame.at(2, 4)))
    assert user.store.selection.tolist() == [3]


def test_slow_work_waits_to_be_asked_for_and_can_be_undone(user, view):
    user.push("Run it")
    assert (view.sheets[-1].title, user.page.view.requested) == ("Slow", {"slow test"})
    user.command("undo")
    assert "Slow" not in [sheet.title for sheet in view.sheets]
