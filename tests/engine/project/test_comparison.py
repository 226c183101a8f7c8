"""Automatic's grid: loading a cell, stepping from it, saving it, and merging its components."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import entropy

from engine.analysis.merging import most_overlapping
from engine.cache import Cache
from engine.data.row_choice import RowIds
from engine.files.stored.project_file import read_project, write_project
from engine.project import clusters, edits
from engine.project.comparison import Comparison, with_its_search
from engine.project.page import Project
from engine.project.results import Results
from engine.scheduler import Scheduler
from engine.stats.families import FAMILIES, VVV
from tests.helpers import example, naive_posteriors, table_of


@pytest.fixture(scope="module")
def searched():
    results = example("automatic")
    results.require_model()
    return results


def saved(page, tmp_path):
    write_project(tmp_path / "p.covary", Project.of(page))
    return read_project(tmp_path / "p.covary").page


def without_searching(page):
    def defer(call):
        if call.title != "Searching with EM":
            scheduler.cache.put(call, call())

    scheduler = Scheduler(Cache(), defer)
    for _ in range(5):
        Results.available(Results(page, scheduler).require_model)
    return Results(page, scheduler)


def test_a_reopened_page_has_its_grid_and_model_without_a_search(searched, tmp_path):
    again = without_searching(saved(with_its_search(searched), tmp_path))
    assert Comparison(again).cells(with_icl=True) == Comparison(searched).cells(with_icl=True)
    assert (again.fit.bic, again.fit.notes) == (searched.fit.bic, searched.fit.notes)
    assert_allclose(again.model.posteriors(again.data)[0], searched.model.posteriors(again.data)[0])
    assert with_its_search(again).search is again.page.search


def test_a_saved_grid_answers_no_other_question(searched, tmp_path):
    page = saved(with_its_search(searched), tmp_path)
    others = [
        edits.with_rows(page, excluded=RowIds().marking(np.array([5]), True)),
        edits.with_source(page, table=page.table.keeping(np.arange(344) != 7)),
        edits.without_column(page, "body_mass_g"),
        edits.with_transform(page, "log"),
        edits.with_censoring(page, "body_mass_g", "ceiling", True),
        edits.with_mixture(page, seed=1),
        edits.with_mixture(page, noise=True),
        edits.with_mixture(page, components=(1, 2)),
    ]
    for other in others:
        results = without_searching(other)
        assert results.available(results.require_model) is None
        assert with_its_search(results).search is None
    named = without_searching(edits.with_family(page, VVV))
    assert named.available(named.require_model) is None
    assert Comparison(named, beside=True).cells()[0] == page.search.cells


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.code)
def test_a_cell_loads_and_can_be_locked_stepped_and_saved(searched, family, tmp_path):
    comparison = Comparison(searched)
    cell = next(c for c in comparison.cells()[0] if (c.family, c.count) == (family, 2))
    loaded = Results(comparison.loaded(cell))
    model = loaded.model
    assert loaded.fit.bic == pytest.approx(cell.bic, abs=25)
    assert loaded.fit.bic < cell.bic + 0.01
    wider = model.with_covariance(0, 1.5 * model.gaussians.covariances[0])
    locked = edits.toggle_lock(searched.page, wider, 0, "covariances")
    run = saved(edits.start_run(locked, wider, 2), tmp_path)
    steps = [Results(edits.at_step(run, step), loaded.scheduler).step for step in (0, 2, 4, 6)]
    assert (np.diff([step.log_likelihood for step in steps]) > -1e-6).all()
    for reached in (steps[-1].model, Results(edits.refitted(locked)).model):
        assert_allclose(
            reached.gaussians.covariances[0], wider.gaussians.covariances[0], 1e-7, 1e-9
        )
        assert model.family.admits(reached.gaussians)
    assert not edits.with_family(run, family).settings.mixture.standardised


def test_a_run_from_an_automatic_fit_keeps_its_family_and_noise():
    x = np.random.default_rng(0).normal(size=(200, 2)) + np.repeat([[0, 0], [8, 8]], 100, axis=0)
    x[3, 0] = 5_000
    page = edits.from_table(table_of(x * [1, 100]))
    fit = Results(page).fit
    assert fit.model.noise
    for start in (fit.model, "k-means++"):
        last = Results(edits.at_step(edits.start_run(page, start, 2, fit.model), 200)).step
        assert last.model.family == fit.model.family
        assert last.model.noise
    from_the_fit = Results(edits.at_step(edits.start_run(page, fit.model, 2), 4)).step
    assert from_the_fit.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-3)


def test_merging_by_entropy_and_separating():
    random = np.random.default_rng(1)
    x = random.normal(size=(600, 2)) + np.repeat([[-9, 0], [0, 0], [3, 0], [12, 3]], 150, axis=0)
    page = edits.with_mixture(edits.from_table(table_of(x)), components=(4, 4), family=VVV)
    results = Results(page)
    model, z = results.model, naive_posteriors(results.model.gaussians, x)

    def left_after(pair):
        joined = np.column_stack([np.delete(z, pair, axis=1), z[:, pair].sum(axis=1)])
        return entropy(joined, axis=1).sum()

    pair = most_overlapping(model, results.data)
    assert pair == min(combinations(range(4), 2), key=left_after) == (1, 2)
    merged = Results(clusters.merge(page, model, *pair), results.scheduler)
    assert merged.model.names == ("Component 1", "Cluster 2 + 3", "Component 4")
    assert_allclose(merged.model.posteriors(merged.data)[0][1], z[:, 1:3].sum(axis=1), atol=1e-9)
    apart = Results(clusters.separate(merged.page, merged.model, 1), results.scheduler)
    assert (apart.model.names, apart.model.owners) == (model.names, None)
    assert [apart.page.style(name, 9).slot for name in model.names] == [0, 1, 2, 3]
