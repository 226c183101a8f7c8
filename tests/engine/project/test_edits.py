import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.analysis.projection import onto_axes
from engine.cache import Cache
from engine.data.roles import Feature
from engine.files.exports.outputs import to_saved
from engine.kinds import KINDS
from engine.models.decision import Decision
from engine.models.model import Model
from engine.project import classes, edits
from engine.project.results import Results
from engine.project.scene import Scene
from engine.scheduler import Pending, Scheduler
from engine.stats.families import VVI, VVV
from tests.helpers import example, naive_posteriors, posteriors, random_gaussians, table_of


def test_renaming_keeps_edits_priors_and_the_meaning_of_the_threshold():
    page = edits.with_options(example("ten-points").page, priors=(("0", 0.8), ("1", 0.2)))
    model = classes.with_prior(Results(page).model, 0, 0.3)
    page = edits.with_threshold(edits.with_parameters(page, model), 0.25)
    renamed = Results(classes.rename(page, model, 0, "zero"))
    assert renamed.model.names == renamed.data.classes == ("1", "zero")
    assert_allclose(
        [renamed.model.gaussians.priors, renamed.fit.model.gaussians.priors],
        [[0.7, 0.3], [0.2, 0.8]],
    )
    assert renamed.settings.decision == Decision(0.25, positive="1")


def test_choosing_what_is_already_chosen_changes_nothing():
    results = example("local-optimum")
    page = edits.toggle_lock(results.page, results.model, 0, "means")
    assert edits.with_kind(page, KINDS["mixture"]) is page
    assert edits.with_mixture(page, components=(3, 3)) is page
    assert edits.without_column(page, "y").settings.mixture.locks == ()


def test_choosing_a_label_does_not_refit_a_loaded_model():
    results = example("iris")
    few = results.page.table.keeping(np.arange(150) % 5 == 0)
    page = edits.applied_elsewhere(results.page, results.model, few)
    assert Results(edits.with_label(edits.with_label(page, None), "Species")).model is results.model


def test_drawn_classes_are_exported_as_what_they_are():
    results = Results(edits.with_kind(example("qda").page, KINDS["lda"]))
    assert (to_saved(results, truth=True).model.kind.key, to_saved(results).model.kind.key) == (
        "qda",
        "lda",
    )


def test_slow_work_is_deferred_and_found_only_by_its_inputs():
    cache, jobs = Cache(), []
    page = edits.resampled(example("qda").page, size=500_000)
    with pytest.raises(Pending):
        Results(page, Scheduler(cache, jobs.append)).require_model()
    cache.put(jobs[0], jobs[0]())
    assert Results(page, Scheduler(cache, jobs.append)).fit.rows == 500_000
    with pytest.raises(Pending):
        Results(edits.resampled(page, seed=1), Scheduler(cache, jobs.append)).require_model()


def test_writing_a_cell_leaves_the_earlier_table_as_it_was():
    table = table_of([1.5, 2.5])
    typed, worded = (table.with_cells([1, 2], {"c0": [cell, ""]}) for cell in ("7", "lost"))
    assert_allclose(typed["c0"].numbers, [1.5, 7, np.nan])
    assert worded["c0"].text.to_list() == ["1.5", "lost", None]
    table.with_cells([0], {"c0": ["9"]})
    assert table["c0"].cells.to_list() == [1.5, 2.5]


def test_components_keep_their_names_through_other_counts_and_structures():
    results = example("clusters")
    page = edits.refitted(results.page)
    page = classes.rename(page, results.fit.model, 0, "small")
    for change in ({"components": (4, 4)}, {"family": VVI}):
        other = edits.with_mixture(page, **change)
        assert Results(other).model.names[0] == "Component 1"
        back = edits.with_mixture(other, components=(3, 3), family=VVV)
        assert Results(back).model.names[0] == "small"


def test_a_measurement_as_the_label_does_not_stop_a_mixture():
    results = Results(edits.with_label(edits.refitted(example("clusters").page), "bill_length_mm"))
    assert len(results.model.names) == 3
    assert any("label is not used" in note for note in results.notes)


def test_discriminant_axes_follow_a_second_loaded_model_but_not_a_drag():
    cache, results = Cache(), example("wine")

    def weights(page):
        return Scene(Results(page, Scheduler(cache))).projection.weights

    first, second = (
        edits.applied_elsewhere(results.page, model, results.page.table)
        for model in (
            results.model,
            Results(edits.with_options(results.page, priors="equal")).model,
        )
    )
    dragged = edits.with_parameters(first, classes.with_prior(first.parameters, 0, 0.9))
    assert weights(first) is weights(dragged)
    assert_allclose(weights(second), onto_axes(second.parameters, "discriminant").weights)


@pytest.mark.parametrize("factor", [1e-3, 0.01, 2.2, 1000])
def test_a_column_in_other_units_is_named(random, factor):
    x = random.normal([50, 170], [8 if factor > 1 else 20, 9], (200, 2))
    results = Results(edits.from_table(table_of(x, "ab" * 100)))

    def notes(rows):
        return Results(edits.applied_elsewhere(results.page, results.model, table_of(rows))).notes

    assert not notes(x[:40])
    assert [note[:4] for note in notes(x * [factor, 1])] == ["“c0”"]


def test_components_of_one_class_add_their_posteriors(random):
    gaussians, x = random_gaussians(random, 3, 2), random.normal(size=(20, 2))
    features = Feature("c0", "number"), Feature("c1", "number")
    model = Model(KINDS["qda"], ("a", "b"), features, gaussians, VVV, owners=(0, 1, 0))
    each = naive_posteriors(gaussians, x)
    assert_allclose(posteriors(model, table_of(x)).T, [each[:, 0] + each[:, 2], each[:, 1]])
    assert model.priors[1] == gaussians.priors[1]


@pytest.mark.parametrize(("between", "threshold"), [("normal", 0.2), ("mixture", 0.5)])
def test_the_positive_class_outlasts_a_model_without_classes(between, threshold):
    page = edits.with_decision(example("ten-points").page, Decision(0.2, "0"))
    back = edits.with_kind(edits.with_kind(page, KINDS[between]), KINDS["lda"])
    assert back.settings.decision == Decision(threshold, "0")


@pytest.mark.parametrize("old", [None, "a", "b"])
@pytest.mark.parametrize("new", ["a", "b"])
def test_the_threshold_turns_round_with_the_positive_class(old, new):
    expected = Decision(0.2 if new == (old or "b") else 0.8, new)
    assert Decision(0.2, old).with_positive(("a", "b"), new) == expected
