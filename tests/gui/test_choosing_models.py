"""Automatic, the fourteen families and merging, through the window."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.project.comparison import with_its_search
from engine.stats.ellipses import rotation
from engine.stats.families import BY_CODE, EEE, FAMILIES
from tests.helpers import DATA


def test_automatic_fills_the_chart_and_a_reopened_project_does_not_search(user, tmp_path):
    user.window.menus.actions["example automatic"].trigger()
    tab, options = (
        user.window.reading.results.folds["Number of clusters"].body,
        user.window.side.options,
    )
    user.wait_until(lambda: tab.plot.cells)
    assert tab.plot.is_pending
    assert not tab.compare.isVisible()
    user.settle()
    fit, cells = user.store.results.fit, tab.plot.cells
    assert tab.plot.best == (fit.model.family, len(user.held))
    assert fit.model.family.label in options.chosen.text()
    assert options.components.text() == options.family.currentText() == "Automatic"
    user.choose(tab.criterion, "ICL")
    assert tab.plot.cells[fit.model.family, len(user.held)].icl == fit.icl
    assert user.tab("Answer").sheets[0].title == f"{len(user.held)} clusters in 342 rows"
    user.tab("Number of clusters")
    user.with_file(tmp_path / "p.covary", "save")
    user.example("qda")
    user.open(tmp_path / "p.covary")
    user.tab("Number of clusters")
    assert user.store.results.fit.model.gaussians is user.page.search.fit.model.gaussians
    assert (user.store.results.fit.bic, set(tab.plot.cells)) == (fit.bic, set(cells))
    rival = list(tab.plot.cells)[1]
    user.click(user.grip(rival, tab.plot))
    assert (user.store.results.model.family, len(user.held)) == rival
    assert user.page.settings.mixture.standardised
    assert set(tab.plot.cells) == set(cells)
    user.choose(options.family, "Automatic")
    user.push("Auto")
    assert user.store.results.fit.bic == fit.bic


def test_drags_obey_every_family_and_nothing_jumps_in_a_half_turn(user):
    hints = []
    user.store.hinted.connect(hints.append)
    for family in FAMILIES:
        user.choose(user.window.side.data.family, family.label)
        start, centre = user.grip(("end", 0, 0)), user.mean("A")
        arm, before = np.array((start - centre).toTuple()), user.held.covariances
        user.press(start)
        assert ("share one" in hints[-1]) == ("E" in family.code)
        for angle in np.radians(np.arange(10, 130 if family.shape == "full" else 30, 10)):
            at = centre + QPoint(*np.round(rotation(angle) @ arm).astype(int).tolist())
            user.move(at)
            now = user.held.covariances
            assert family.admits(user.held), family.code
            steps = np.abs(now - before).max(axis=(1, 2)) / np.trace(now, axis1=1, axis2=2)
            assert steps.max() < 0.2, family.code
            before = now
        user.release(at)
        user.example("qda")


@pytest.mark.parametrize("degrees", [60, 120])
def test_shared_axes_follow_one_fast_turn(user, degrees):
    user.choose(user.window.side.data.family, BY_CODE["VVE"].label)
    start, centre, before = user.grip(("end", 0, 0)), user.mean("A"), user.held.covariances
    turn = rotation(np.radians(degrees))
    to = centre + QPoint(*np.round(turn @ (start - centre).toTuple()).astype(int).tolist())
    user.press(start)
    user.move(to)
    user.release(to)
    assert_allclose(user.held.covariances, turn.T @ before @ turn, atol=0.06)


@pytest.mark.parametrize("axes", ["Two columns", "Principal axes"])
def test_drags_obey_each_family_as_automatic_fitted_it(user, axes):
    user.example("automatic")
    user.choose(user.window.canvas.plane.axes, axes)
    chart = user.tab("Number of clusters").plot
    for family in FAMILIES:
        next(grip for grip in chart.grips() if grip.key == (family, 2)).click(None)
        user.settle()
        fitted = user.store.results.model
        assert (fitted.family, bool(fitted.family.scales)) == (family, family.depends_on_units)
        user.press(start := user.grip(("end", 0, 0)))
        user.move(start + QPoint(0, 4))
        sizes = np.einsum("ki,kj->kij", *[fitted.gaussians.deviations] * 2)
        assert (np.abs(user.held.covariances - fitted.gaussians.covariances) < 0.2 * sizes).all()
        user.move(start + QPoint(30, 40))
        user.release(start + QPoint(30, 40))
        assert not np.allclose(user.held.covariances[0], fitted.gaussians.covariances[0])
        assert fitted.family.admits(user.held), family.code
        user.tab("EM")
        user.push("E-step")
        user.push("M-step")
        assert fitted.family.admits(user.held), family.code
        user.tab("Number of clusters")


def test_a_classifier_of_mixtures_has_its_own_count_and_family(user):
    user.example("iris")
    before, options = user.page.settings.mixture, user.window.side.options
    user.push("MDA")
    user.type(options.components, "2")
    user.choose(options.family, EEE.label)
    model = user.store.results.model
    assert (len(model.gaussians), model.families) == (6, (EEE,) * 3)
    assert user.page.settings.mixture == before


def test_noise_is_under_more(user):
    user.example("clusters")
    user.push("Fit")
    noise = user.window.side.options.noise
    assert not noise.isVisible()
    user.push("More ▸")
    user.choose(noise, "Yes")
    assert user.store.results.model.noise


def test_merging_separating_and_undo(user):
    user.example("clusters")
    user.push("Fit")
    menu = user.window.side.options.merge.menu()

    def pick(text):
        menu.popup(QPoint(50, 50))
        action = next(action for action in menu.actions() if action.text() == text)
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
        user.activate()

    pick("The two that overlap most")
    merged = user.store.results.model.names
    assert len(merged) == 2
    assert len(user.held) == 3
    assert user.tab("Answer").sheets[0].title == "2 clusters of 3 components in 342 rows"
    pick(f"Separate {next(name for name in merged if '+' in name)}")
    assert user.store.results.model.names == ("Component 1", "Component 2", "Component 3")
    user.command("undo")
    assert user.store.results.model.names == merged


def test_a_spurious_fit_is_hollow_and_never_the_best(user):
    user.example("automatic")
    chart, page = user.tab("Number of clusters").plot, with_its_search(user.store.results)
    first, second, *_ = chart.cells
    apart = first[0], first[1] + 2  # No other marker lies over this one.
    at = user.at(chart, chart.frame.at(apart[1], chart.cells[apart].bic))

    def lightness():
        return user.window.grab().toImage().pixelColor(at).lightness()

    user.command("light")
    assert lightness() < 200
    cells = tuple(
        replace(cell, is_spurious=key in (first, apart)) for key, cell in chart.cells.items()
    )
    user.store.apply("Mark", replace(page, search=replace(page.search, cells=cells)))
    user.settle()
    assert chart.best == second
    assert lightness() > 200


def test_the_view_is_fitted_to_the_chosen_model_and_not_to_an_early_one(user, tmp_path):
    penguins = pl.read_csv(DATA / "penguins.csv", null_values="NA")
    penguins.select("^.*_mm$").write_csv(path := tmp_path / "penguins.csv")
    user.open(path)
    opened = user.plot.box.viewRange()
    user.push("Fit to view")
    assert_allclose(opened, user.plot.box.viewRange())
