"""Classes that are made of several Gaussians, and noise, in the window."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.project import edits
from gui.panels.parameters import Parameters


def cards(user):
    return user.window.findChild(Parameters).cards


def test_a_drawn_class_gains_and_loses_a_gaussian(user):
    user.example("qda")
    before = user.held
    assert not cards(user)[0].add_gaussian.isVisible()
    user.command("mda")
    user.click(cards(user)[0].add_gaussian)
    assert user.page.truth.component_names[:3] == ("A", "A 2", "B")
    user.type(cards(user)[1].share, "0.25")
    assert_allclose(user.held.priors[:2], before.priors[0] * np.array([0.75, 0.25]))
    user.command("fit view")
    means = user.held.means
    user.drag(user.mean("A 2"), 30, 0)
    assert (user.held.means != means).any(axis=1).nonzero()[0].tolist() == [1]
    user.click(cards(user)[1].remove_gaussian)
    assert user.page.truth.owners is None
    for part, old in zip(user.held.parts, before.parts, strict=True):
        assert_allclose(part, old)


def test_only_mda_follows_the_bends_and_its_classes_can_be_edited(user):
    user.example("mda")
    bayes, *others, mda = (row[1] for row in user.tab("Scores").sheets.sheets[0].rows)
    assert bayes < mda < bayes + 0.01 < min(others) - 0.1
    assert user.plot.boundary
    user.visit_all()
    user.command("keep")
    assert user.store.results.model.component_names == ("A", "A 2", "B", "B 2")
    user.drag(user.mean("B 2"), 0, 20)
    edited = user.held
    user.type(cards(user)[0].name, "C")
    assert user.store.results.model.component_names == ("B", "B 2", "C", "C 2")
    assert_allclose(user.held.means, edited.means[[2, 3, 0, 1]])
    user.type(cards(user)[0].prior, "0.8")
    assert_allclose(user.store.results.model.priors, [0.8, 0.2])
    user.visit_all()


def test_noise_is_shown_and_keeps_its_share(user):
    user.example("noise")
    noise = user.store.results.model.noise
    assert "Noise" in [entry.title for entry in user.plot.legend_entries()]
    scene = user.store.scene
    assert (scene.points.classes == scene.scored.predicted).all()
    sheets = {sheet.title: sheet for sheet in user.tab("Clusters").sheets}
    name, weight, count, _ = sheets["Sizes"].rows[2]
    assert (name, weight, count) == ("Noise", noise.prior, (scene.points.classes == 2).sum())
    bar = user.window.findChild(Parameters).priors
    user.drag(user.grip(0, bar), 40, 0)
    assert user.held.priors[0] > 0.55
    user.push("Add a component")
    user.click(cards(user)[0].remove)
    assert user.store.results.model.noise == noise
    assert user.held.priors.sum() == pytest.approx(1 - noise.prior)
    user.visit_all()


@pytest.mark.parametrize("columns", [1, 2])
def test_a_merged_cluster_is_one_class_with_locks_for_each_gaussian(user, columns):
    user.example("noise")
    page = edits.with_columns(user.page, user.page.settings.columns[:columns])
    user.store.edit("Three", lambda _: edits.with_mixture(page, components=(3, 3)))
    user.settle()
    merged = user.store.results.model.with_names("ABA")
    user.store.edit("Merge", lambda page: edits.with_parameters(page, merged))
    user.settle()
    assert [card.name.isVisible() for card in cards(user)] == [True, False, True]
    assert user.mean("A, part 2") != user.mean("A, part 1")
    user.click(cards(user)[1].locks["means"])
    assert [lock.component for lock in user.page.settings.mixture.locks] == [2]
    user.visit_all()
    user.command("draw")
    user.discard()
    assert user.store.results.data.classes == ("A", "B")
    assert user.held.priors.sum() == pytest.approx(1)
    user.visit_all()
