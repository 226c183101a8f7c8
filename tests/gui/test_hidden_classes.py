"""Latent classes and partial labels in the window."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtWidgets import QLabel

from engine.analysis.metrics import adjusted_rand_index, cross_table
from engine.project import clusters, edits
from engine.project.guesses import guesses
from engine.project.results import Results
from engine.project.sections import working_sheets
from gui.panels.card import Card
from gui.panels.options import Options
from tests.helpers import DATA, naive_posteriors


def sheet(user, title):
    return next(s for s in working_sheets(user.store.explanation) if s.title.startswith(title))


def first_chance(user):
    line = sheet(user, "Chances from counts").lines[3]
    hits, total = line.steps[0][0].latex.removeprefix(r"\frac{").removesuffix("}").split("}{")
    return float(hits), float(total), line.value[0][0]


def reopened(user, path):
    user.with_file(path, "save")
    user.example("qda")
    user.open(path)
    return user.store.results


def test_latent_classes_are_dragged_locked_stepped_and_saved(user, tmp_path):
    user.example("latent")
    fit = user.store.results.fit
    assert fit.log_likelihood == pytest.approx(-3104.698, abs=1e-3)
    assert not user.window.findChild(Options).family.isVisible()
    assert {"Scores", "EM", "Number of clusters", "Boundary"}.intersection(user.visit_all()) == {
        "EM",
        "Number of clusters",
    }
    hits, total, phi = first_chance(user)
    assert hits / total == pytest.approx(phi, abs=1e-3)
    bars = user.window.canvas.plane.current.bars
    column, level = place = bars.places[0]
    user.drag(user.grip(("bar", place, 1), bars), -round(bars.frame.scale[0] / 2), 0)
    dragged = user.store.results.model.discrete[column].phi[1, level]
    assert dragged == pytest.approx(fit.model.discrete[column].phi[1, level] - 0.5, abs=0.02)
    user.click(user.window.findChild(Card).locks["priors"])
    for _ in range(4):
        user.command("move")
    assert not user.window.findChild(Options).chosen.text()
    stepped = user.store.results.model
    assert stepped.gaussians.priors == pytest.approx(fit.model.gaussians.priors)
    assert stepped.discrete[column].phi[1, level] > dragged + 0.3
    hits, total, phi = first_chance(user)
    assert hits / total == pytest.approx(phi, abs=1e-4)
    user.visit_all()
    again = reopened(user, tmp_path / "votes.covary").model
    assert again.discrete[column].phi == pytest.approx(stepped.discrete[column].phi)


def test_a_table_of_answers_has_latent_classes_whose_model_file_scores_it(user, tmp_path):
    votes = pl.read_csv(DATA / "house_votes_84.csv").select(pl.nth(range(2, 7)))
    votes.write_csv(path := tmp_path / "answers.csv")
    user.open(path)
    user.push("Use no label")
    fit = user.store.results.fit
    assert fit.model.columns == votes.columns
    assert len(fit.model.names) > 1
    user.visit_all()
    posteriors = user.store.scene.scored.posteriors
    user.with_file(tmp_path / "model.json", "export json")
    user.open(tmp_path / "model.json")
    assert user.page.is_imported
    assert user.store.scene.scored.posteriors == pytest.approx(posteriors)
    user.visit_all()


def test_answers_colour_the_points_of_a_mixed_model(user):
    user.example("clusters")
    user.store.edit("Island", lambda page: edits.with_column(page, "island"))
    user.settle()
    assert "Evidence" in user.visit_all()
    scene, model = user.store.scene, user.store.results.model
    rows = np.flatnonzero(scene.sample.complete)
    by_numbers = naive_posteriors(model.gaussians, scene.sample.x.T[rows]).T
    joint = by_numbers * model.discrete[0].phi[:, scene.sample.answers[0][rows]]
    assert scene.shares[:, rows] == pytest.approx(joint / joint.sum(axis=0))
    assert scene.points.classes[rows].tolist() == joint.argmax(axis=0).tolist()
    user.command("move")
    user.command("move")
    user.visit_all()


def test_a_few_points_are_labelled_and_the_rest_follow(user, tmp_path):
    penguins = pl.read_csv(DATA / "penguins.csv", null_values="NA").drop_nulls("bill_length_mm")
    penguins.select("bill_length_mm", "flipper_length_mm").write_csv(path := tmp_path / "t.csv")
    user.open(path)
    user.command("unlock")
    user.push("Relabel")
    brush = user.window.canvas.plane.tools.brush
    for index, place in enumerate([(38, 188), (50, 196), (47, 215)]):
        if index:
            user.choose(brush, brush.itemText(brush.count() - 1))
        user.click(user.at_data(*place))
    scene, data = user.store.scene, user.store.results.data
    assert user.page.table.names[-1] == "class"
    assert len(data.classes) == 3
    assert 3 <= scene.points.labelled.sum() == (data.y >= 0).sum() < 60
    species = np.unique(penguins["species"].to_numpy(), return_inverse=True)[1]
    assert adjusted_rand_index(cross_table(species, scene.points.classes, 3, 3, None)) > 0.85
    assert {"Scores", "EM", "Number of clusters", "Boundary"}.difference(user.visit_all()) == {
        "Number of clusters"
    }
    assert user.store.assessment.performance(user.page.settings.kind).accuracy > 0.9
    sheets = working_sheets(user.store.explanation)
    counts = [s.rows[0][1] for s in sheets if s.title.startswith("Estimates for")]
    assert sum(counts) == pytest.approx(342)
    means = user.held.means
    assert reopened(user, tmp_path / "t.covary").model.gaussians.means == pytest.approx(means)


@pytest.mark.parametrize("kind", ["lda", "qda", "nb"])
def test_unlabelled_rows_are_offered_and_stepped(user, kind):
    user.open(DATA / "penguins_few_labels.csv")
    user.command(kind)
    assert user.store.results.fit.rows == 6
    assert "EM" not in user.visit_all()
    user.push("Learn from unlabelled rows")
    fit = user.store.results.fit
    assert fit.rows == 342
    assert not any("not trained on" in note for note in user.store.results.notes)
    user.tab("EM")
    user.push("E-step")
    assert sheet(user, "E-step: responsibilities").rows[0][3:] == [1, 0, 0]
    user.push("M-step")
    user.visit_all()
    assert user.page.settings.mixture.components is None
    end = Results(user.page).timeline.at(10_000)
    assert end.log_likelihood == pytest.approx(fit.log_likelihood)
    user.choose(user.window.findChild(Options).unlabelled, "Only score them")
    assert user.store.results.fit.rows == 6


def test_merged_latent_classes_name_the_parts_whose_odds_are_drawn(user):
    user.example("latent")
    user.type(user.window.side.options.components, "3")
    model = user.store.results.model
    user.store.edit("Merge", lambda page: clusters.merge(page, model, 0, 1))
    user.settle()
    shown = [label.text() for label in user.window.findChildren(QLabel) if label.isVisible()]
    assert {"Part 1", "Part 2"} <= set(shown)
    assert not any("Gaussian" in text for text in shown)
    plot = user.window.canvas.plane.current.waterfall
    title = plot.getAxis("bottom").label
    favoured, rival = plot.steps.classes
    names = "Cluster 1 + 2 (Part 1)", "Cluster 1 + 2 (Part 2)", "Component 3"
    said = " ".join(title.toPlainText().split())
    assert said == f"Log odds of {names[favoured]} against {names[rival]}"
    assert plot.sceneRect().contains(title.sceneBoundingRect())
    middle = plot.box.sceneBoundingRect().center().x()
    assert title.sceneBoundingRect().center().x() == pytest.approx(middle, abs=2)


def test_rows_that_are_only_scored_are_not_counted_as_used_with_gaps(user, tmp_path):
    iris = pl.read_csv(DATA / "iris.csv")
    for row in range(5):
        iris[row, "Sepal.Width"] = None
    iris[0, "Species"] = iris[1, "Species"] = None
    iris.write_csv(path := tmp_path / "gaps.csv")
    user.open(path)

    def said():
        return [guess.text for guess in guesses(user.store.results)]

    assert "3 rows with gaps are used." in said()
    user.push("MDA")
    assert "3 rows with gaps are used." in said()
    user.push("QDA")
    user.push("Learn from unlabelled rows")
    assert "5 rows with gaps are used." in said()
