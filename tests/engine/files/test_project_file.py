import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.data.table import Table
from engine.files.exports.exporting import to_saved
from engine.files.stored import model_file
from engine.files.stored.examples import examples
from engine.files.stored.project_file import read_project, write_project
from engine.messages import InputError
from engine.project.assessment import Assessment
from engine.project.explanation import Explanation
from engine.project.results import Results
from engine.project.scene import Scene
from tests.helpers import SAMPLES, example, posteriors

ODD_VALUES = [None, -1, 0, 1e308, 10**30, "", "x", [], {}, [[]], True, [1, 2, 3], 0.5, 3]


def contents(page):
    """Everything in a page, in a form that compares by value."""
    tables = [
        t if t is None else (t.name, t.notes, t.frame().to_dicts()) for t in (page.table, page.test)
    ]
    models = [
        m and model_file.to_json(model_file.SavedModel(m)) for m in (page.truth, page.parameters)
    ]
    return tables, models, replace(page, table=None, test=None, truth=None, parameters=None)


@pytest.mark.parametrize("key", examples())
def test_a_project_comes_back_whole(key, tmp_path):
    page = example(key).page
    write_project(tmp_path / "p.covary", page)
    assert contents(read_project(tmp_path / "p.covary")) == contents(page)


def test_odd_values_come_back_and_nan_never_replaces_a_good_project(tmp_path):
    page, path = example("iris").page, tmp_path / "p.covary"
    table = replace(page.table, name="caf\udce9.csv")  # A file's name that is not UTF-8.
    page = replace(page, table=table, probe=(np.float64(0.1), 2.0))
    write_project(path, page)
    with pytest.raises(ValueError, match="float"):
        write_project(path, replace(page, probe=(np.nan, 2.0)))
    assert contents(read_project(path)) == contents(page)


def test_a_project_saved_in_version_1_opens():
    page = read_project(SAMPLES / "version-1.covary")
    assert (len(page.table), len(page.test)) == (344, 344)
    assert page.settings.columns[3].transform == "log"
    assert page.settings.mixture.locks[0].values[0] == 40
    assert page.view.styles[0].colour == "#123456"
    assert (page.run.step, page.view.box) == (2, ((30, 60), (12, 22)))
    assert Results(page).model.gaussians.means[0, 0] == 40


def test_a_model_saved_in_version_1_opens():
    saved = model_file.read_model(SAMPLES / "version-1.json")
    assert [feature.kind for feature in saved.model.features] == [
        "number",
        "yes/no",
        "category",
        "text",
    ]
    table = Table.of("q", {"size": [""], "known": ["yes"], "day": ["sun"], "note": [""]})
    a, b = 3 / 5 * 4 / 5 * 1 / 6, 2 / 5 * 1 / 4 * 3 / 5
    assert_allclose(posteriors(saved.model, table), [[a / (a + b), b / (a + b)]])
    assert saved.decision.threshold == 0.2


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(
                name,
                json.dumps(change(json.loads(old.read(name))))
                if name.endswith("json")
                else old.read(name),
            )
    return target


def test_a_newer_project_says_so(tmp_path):
    newer = rewritten(
        SAMPLES / "version-1.covary", tmp_path / "p.covary", lambda index: index | {"version": 2}
    )
    with pytest.raises(InputError, match="newer Covary"):
        read_project(newer)


def mutated(content, random):
    """With one value, anywhere inside, replaced by an odd one."""
    if not isinstance(content, dict | list) or not content or random.random() < 0.12:
        return ODD_VALUES[random.integers(len(ODD_VALUES))]
    keys = list(content) if isinstance(content, dict) else range(len(content))
    key, copy = keys[random.integers(len(keys))], content.copy()
    copy[key] = mutated(content[key], random)
    return copy


def works_or_explains(open_it):
    """True if it opened and can be used, and False if there was a clear message."""
    try:
        scene = Scene(Results(open_it()))
        Assessment(scene).standing()
        assert scene.dimension == 0 or np.isfinite(scene.extent(2)).all()
        return bool(list(Explanation(scene).working()))
    except InputError as error:
        assert len(str(error)) > 10  # noqa: PT017 - either outcome is allowed
        return False


@pytest.mark.parametrize("key", ["qda", "five-points", "likelihood", "by-hand", "sample"])
def test_a_project_with_an_odd_value_works_or_gets_a_message(key, tmp_path):
    random, source = np.random.default_rng(0), SAMPLES / "version-1.covary"
    if key != "sample":
        write_project(source := tmp_path / "source.covary", example(key).page)

    def open_mutant():
        change = lambda index: index | {"document": mutated(index["document"], random)}  # noqa: E731
        return read_project(rewritten(source, tmp_path / "p.covary", change))

    assert {works_or_explains(open_mutant) for _ in range(150)} == {True, False}


def test_a_project_with_damaged_bytes_is_whole_or_gets_a_message(random, tmp_path):
    original, path = (SAMPLES / "version-1.covary").read_bytes(), tmp_path / "p.covary"
    expected, refusals = contents(read_project(SAMPLES / "version-1.covary")), 0
    for _ in range(60):
        damaged = bytearray(
            original[: None if random.random() < 0.8 else random.integers(1, len(original))]
        )
        damaged[-random.integers(min(len(damaged), random.choice([300, 10**6]))) - 1] = (
            random.integers(256)
        )
        path.write_bytes(damaged)
        try:
            assert contents(read_project(path)) == expected
        except InputError:
            refusals += 1
    assert refusals > 30


@pytest.mark.parametrize("key", ["penguins", "votes", "spam", "qda"])
def test_a_model_with_an_odd_value_scores_or_gets_a_message(key, tmp_path):
    random, results, path = np.random.default_rng(0), example(key), tmp_path / "m.json"
    content, outcomes = model_file.to_json(to_saved(results)), set()
    table = results.page.table if key != "qda" else Table.of("q", {"x₁": ["1"], "x₂": ["2"]})
    for _ in range(200):
        path.write_text(json.dumps(mutated(content, random)))
        try:
            assert_allclose(posteriors(model_file.read_model(path).model, table).sum(axis=1), 1)
            outcomes.add("scored")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"scored", "refused"}
