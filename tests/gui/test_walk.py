import json

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt
from sklearn.metrics import homogeneity_score

from tests.gui.driver import CTRL
from tests.helpers import DATA


def test_the_whole_walk(user, tmp_path):
    window, store = user.window, user.store
    card, scores = (
        window.side.parameters.cards[0],
        window.reading.results.folds["Scores"].body.sheets,
    )
    assert scores.sheets[0].rows[0][1] == pytest.approx(0.06164, abs=1e-5)
    picture, points = user.plot.grab().toImage(), store.scene.points.at.copy()

    user.drag(user.mean("A"), -60, 30)
    moved = np.array([-60, 30]) / user.plot.frame.scale
    assert_allclose(user.held.means[0], moved)
    assert_allclose((store.scene.points.at - points)[:, 0], moved)
    assert float(card.means[0].text().replace("−", "-")) == pytest.approx(moved[0], rel=1e-3)
    assert scores.sheets[0].rows[0][1] < 0.03
    assert user.plot.grab().toImage() != picture

    end = user.grip(("end", 0, 0))
    user.drag(end, -70, -60)
    assert (user.grip(("end", 0, 0)) - end).toTuple() == pytest.approx((-70, -60), abs=1)

    for title, shared, diagonal in (
        ("LDA", True, False),
        ("Naive Bayes", False, True),
        ("QDA", False, False),
    ):
        user.push(title)
        fitted = store.results.model.gaussians
        assert (fitted.is_shared, fitted.is_diagonal) == (shared, diagonal)
        assert user.plot.boundary
        assert user.plot.true_boundary

    user.open(DATA / "penguins.csv")
    fitted = user.held
    assert store.results.model.names == ("Adelie", "Chinstrap", "Gentoo")
    # One bird has only its year, so the likeliest mean is the regression's at the mean year.
    adelie = pl.read_csv(DATA / "penguins.csv", null_values="NA").filter(species="Adelie")
    measured = adelie.drop_nulls("bill_length_mm")
    line = np.polyfit(measured["year"], measured["bill_length_mm"], 1)
    assert fitted.means[0, 0] == pytest.approx(np.polyval(line, adelie["year"].mean()))
    assert store.scene.projection.titles[0].startswith("Discriminant")
    user.choose(window.canvas.plane.axes, "Two columns")
    hidden = [f not in store.scene.projection.features for f in store.results.model.numeric]
    user.drag(user.mean("Gentoo"), -80, -40)
    assert window.side.parameters.standing.text() == "Edited"
    assert "Training accuracy" in window.side.parameters.figures.text()
    assert_array_equal(user.held.means[2, hidden], fitted.means[2, hidden])
    user.key(Qt.Key.Key_Z, CTRL)
    assert user.held is fitted

    user.push("Mixture")
    data = store.results.data
    assert (  # BIC parts the sexes of a species too, but no cluster mixes species.
        homogeneity_score(data.y[data.complete], store.scene.scored.predicted[data.complete]) > 0.9
    )

    clusters = user.held
    user.with_file(tmp_path / "model.json", "export json")
    assert (
        json.loads((tmp_path / "model.json").read_bytes())["classes"][0]["mean"]
        == clusters.means[0].tolist()
    )
    user.push("LDA")
    user.open(tmp_path / "model.json")
    assert user.button("Mixture").isChecked()
    assert_array_equal(user.held.covariances, clusters.covariances)
    assert user.mean("Component 3")


def test_drawn_classes_are_exported_and_come_back_as_drawn(user, tmp_path):
    user.drag(user.mean("B"), 30, 30)
    truth = user.held
    user.with_file(tmp_path / "truth", "export json")
    user.example("bayes")
    user.open(tmp_path / "truth.json")
    assert user.page.is_drawn
    assert_array_equal(user.held.means, truth.means)
