"""A project that names a column which is not there is refused, or opens and explains."""

from dataclasses import replace

import pytest

from engine.data.roles import Feature
from engine.files.stored.project_file import write_project
from engine.messages import InputError
from engine.project import edits
from engine.project.page import Edited, Imported, NoData, Project
from tests.helpers import example


def without(table, name):
    return replace(table, columns=tuple(c for c in table.columns if c.name != name))


def lacking(results, place):
    page, model = results.page, results.model
    settings, name = page.settings, model.columns[0]
    gone = replace(model, numeric=(Feature("gone", "number"), *model.numeric[1:]))
    return {
        "table": lambda: edits.with_source(page, table=without(page.table, name)),
        "label": lambda: edits.with_source(page, table=without(page.table, settings.label)),
        "parameters": lambda: replace(page, state=Edited(gone)),
        "imported": lambda: replace(page, state=Imported(gone, gone)),
        "alone": lambda: replace(page, source=NoData(), state=Imported(gone, gone)),
        "unchosen": lambda: replace(edits.without_column(page, name), state=Edited(model)),
        "test": lambda: edits.with_test(page, without(page.table, name)),
        "test label": lambda: edits.with_test(page, without(page.table, settings.label)),
        "view": lambda: edits.with_axes(page, "columns", ("gone", name)),
    }[place]()


@pytest.mark.parametrize(
    ("key", "place", "name"),
    [
        ("iris", "table", "Sepal.Length"),
        ("iris", "label", "Species"),
        ("iris", "parameters", "gone"),
        ("iris", "imported", "gone"),
        ("qda", "parameters", "gone"),
        ("votes", "unchosen", "handicapped_infants"),
    ],
)
def test_a_column_that_the_model_needs_is_named(user, tmp_path, key, place, name):
    write_project(path := tmp_path / "p.covary", Project.of(lacking(example(key), place)))
    before = user.page
    user.open(path)
    assert f"“{name}”" in user.answer("OK")
    assert user.page is before


@pytest.mark.parametrize("place", ["alone", "test", "test label", "view"])
def test_any_other_leaves_every_tab_working(user, tmp_path, place):
    write_project(path := tmp_path / "p.covary", Project.of(lacking(example("iris"), place)))
    user.open(path)
    user.visit_all()
    assert (user.window.session.path, user.dialog(), user.plot.problem) == (path, None, "")
    if place.startswith("test"):
        with pytest.raises(InputError, match="has no column"):
            user.store.assessment.test_data(user.store.results.model)
