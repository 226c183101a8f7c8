import json
import zipfile
from dataclasses import MISSING, astuple, fields, is_dataclass, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.data.conditions import Condition
from engine.data.headings import Heading
from engine.data.roles import Feature
from engine.data.row_choice import RowChoice, RowIds
from engine.data.table import Table
from engine.files.exports.outputs import to_saved
from engine.files.stored import model_file, model_reading, model_writing
from engine.files.stored.examples import examples
from engine.files.stored.project_file import read_project, write_project
from engine.kinds import KINDS
from engine.messages import InputError
from engine.models.decision import Decision
from engine.models.grid import Cell, SavedSearch
from engine.models.locks import Lock
from engine.models.model import Discriminant, Fit, Model
from engine.models.settings import MixtureSettings, Selection
from engine.project import edits
from engine.project.assessment import Assessment
from engine.project.explanation import Explanation
from engine.project.page import Edited, Fitted, NoData, Project
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import working_sheets
from engine.project.slide import Slide
from engine.project.view import FigureStyle, ProfileLook, Style, View
from engine.stats.families import EEE, EEI
from engine.stats.family import Family
from tests.helpers import SAMPLES, example, posteriors

ODD_VALUES = [None, -1, 0, 1e308, 10**30, "", "x", [], {}, [[]], True, [1, 2, 3], 0.5, 3]


def contents(value):
    """Anything in a project, in a form that compares by value."""
    if isinstance(value, Table):
        return value.name, value.notes, value.row_ids.tolist(), value.frame().to_dicts()
    if isinstance(value, Model):
        return model_writing.to_json(model_file.SavedModel(value))
    if is_dataclass(value):
        return type(value), {f.name: contents(getattr(value, f.name)) for f in fields(value)}
    return [*map(contents, value)] if isinstance(value, tuple) else value


@pytest.mark.parametrize("key", examples())
def test_a_project_comes_back_whole(key, tmp_path):
    page = example(key).page
    write_project(tmp_path / "p.covary", Project.of(page))
    assert contents(read_project(tmp_path / "p.covary").page) == contents(page)


def test_odd_values_come_back_and_nan_never_replaces_a_good_project(tmp_path):
    page, path = example("iris").page, tmp_path / "p.covary"
    table = replace(page.table, name="caf\udce9.csv")  # A file's name that is not UTF-8.
    page = replace(edits.with_source(page, table=table), probe=(np.float64(0.1), 2.0))
    write_project(path, Project.of(page))
    with pytest.raises(ValueError, match="float"):
        write_project(path, Project.of(replace(page, probe=(np.nan, 2.0))))
    readable = edits.with_source(page, table=replace(table, name="caf?.csv"))
    assert contents(read_project(path).page) == contents(readable)


def test_a_project_saved_in_version_1_opens():
    page = read_project(SAMPLES / "version-1.covary").page
    assert (len(page.table), len(page.test)) == (344, 344)
    assert page.settings.columns[3].transform == "log"
    assert page.settings.mixture.locks[0].values[0] == 40
    assert page.view.styles[0].colour == "#123456"
    assert (page.stepping.step, page.view.box) == (2, ((30, 60), (12, 22)))
    assert Results(page).model.gaussians.means[0, 0] == 40


def test_every_field_of_version_1_arrives():
    page = read_project(SAMPLES / "version-1-every-field.covary").page
    source, settings, state = page.source, page.settings, page.state
    assert (source.table.name, source.table.notes) == ("train.csv", ("About train.csv.",))
    assert (len(source.table), len(source.test), source.table.names) == (30, 8, ("x", "y", "sort"))
    assert (source.unlocked, source.validation, source.truth.family) == (True, "test", EEE)
    assert (settings.kind.key, settings.label) == ("mixture", "sort")
    as_read = {"codes": (), "reads_limits": False}
    assert settings.columns == (
        Feature("x", "number", "log", **as_read),
        Feature("y", "number", **as_read),
    )
    assert settings.rows == RowChoice("complete", label_codes=())
    assert astuple(settings.options)[:4] == ("unbiased", (("a", 0.3), ("b", 0.7)), 0.5, 0.25)
    assert (settings.mixture.components, settings.mixture.family) == ((2, 2), EEI)
    assert (settings.mixture.seed, settings.mixture.locks) == (7, (Lock(0, "priors", (0.4,)),))
    assert Results(edits.refitted(page)).model.names == ("low", "high")
    assert (settings.decision.threshold, state.seed, state.step) == (0.2, 3, 4)
    assert (page.probe, page.case, page.pinned) == ((1.5, 2.5), (("x", "2"),), ((1, 2),))
    styles, box = (Style("low", 4, "#123456"),), ((0, 1), (2, 3))
    assert page.view == View(
        "principal", ("y", "x"), frozenset({"legend"}), styles, box, shown="Rows"
    )
    assert (page.caption, page.notes) == ("A caption.", ("A guess.",))
    shown_when_saved = [
        [1.997652098594965, 2.746104467773601],
        [-0.05035165514930562, 0.1915586070282087],
    ]
    assert_allclose(Results(page).model.gaussians.means, shown_when_saved)


def test_the_other_sources_and_states_of_version_1_arrive():
    drawn = read_project(SAMPLES / "version-1-drawn.covary").page
    assert (drawn.source.size, drawn.source.seed, drawn.state) == (77, 5, Fitted())
    shown_when_saved = [
        [-0.041191304522195306, -0.2566061734245563],
        [1.9532594936092598, 1.9783287245012902],
    ]
    assert_allclose(Results(drawn).model.gaussians.means, shown_when_saved)
    alone = read_project(SAMPLES / "version-1-imported.covary").page
    assert (alone.source, alone.state.is_edited) == (NoData(), True)
    assert alone.state.model.names == ("low", "high")


def test_a_project_of_version_2_opens_on_the_same_pages():
    project = read_project(SAMPLES / "version-2.covary")
    flowers, drawn = project.pages
    assert (project.current, drawn.view.tab, drawn.is_drawn) == (1, "Boundary", True)
    assert (flowers.view.shown, flowers.view.tab, flowers.view.axes) == ("Rows", None, "columns")
    assert_allclose(Results(flowers).model.gaussians.means[0], [5.006, 3.428, 1.462, 0.246])


def left_at_default(value, seen):
    """Notes each field, and whether it was ever found to differ from its default."""
    if isinstance(value, tuple):
        for item in value:
            left_at_default(item, seen)
    elif is_dataclass(value) and not isinstance(value, Table | Model | Family):
        for field in fields(value):
            own, key = getattr(value, field.name), f"{type(value).__name__}.{field.name}"
            seen[key] = (
                seen.get(key, True) and field.default is not MISSING and own == field.default
            )
            left_at_default(own, seen)
    return {key for key, is_default in seen.items() if is_default}


def test_every_field_of_a_project_is_stored_and_tables_are_stored_once(tmp_path):
    full, *others = (
        read_project(SAMPLES / f"version-1-{name}.covary").page
        for name in ("every-field", "drawn", "imported")
    )
    table = replace(full.table.keeping(np.arange(30) != 4), separator=";")
    full = edits.with_source(full, table=table)
    model = others[1].state.model
    model = replace(model, discriminants=(Discriminant(0.5, (2.0,) * len(model.numeric)),))
    others[1] = replace(others[1], state=replace(others[1].state, model=model, loaded=model))
    slide = Slide(("models", "fit"), "Scores", "Confusion matrix", hides_answers=True)
    edited = replace(full, state=Edited(full.parameters), title="A title", slide=slide)
    edited = edits.with_decision(edited, Decision(0.3, "low", (("low", "high", 4.0),), 0.6, True))
    columns = tuple(
        replace(column, levels=("no", "yes"), floor=-1.0, ceiling=9.0)
        for column in edited.settings.columns
    )
    condition = Condition("x", "≥", 1.5, ("a",), (999.0,))
    rows = RowChoice("drop", "x", (condition,), RowIds().marking(np.array([2, 17]), True), (99.0,))
    edited = edits.with_view(
        edited,
        tab="Working",
        headings=(Heading("x", "Length", "mm"),),
        slice_row=3,
        conditional=("x", 1.5),
        angle=(40.0, 10.0),
        overlays=frozenset({"fan"}),
        correlations_of="high",
        requested=frozenset({"intervals"}),
        pairs=("y", "x"),
        profile=ProfileLook(False, True, True),
        figures=(FigureStyle("Plane", "Title", "Across", "Up", "none", (4, 3), "in", 600, True),),
    )
    edited = replace(edited, settings=replace(edited.settings, columns=columns, rows=rows))
    options = replace(edited.settings.options, unlabelled="use")
    named = edited.settings.mixture.with_names(full.parameters, edited.settings.columns).named
    edited = edits.with_mixture(edited, named=named)
    edited = edits.with_mixture(edited, noise=True, standardised=True)
    within = MixtureSettings((2, 3), EEE, 4)
    edited = replace(
        edited,
        settings=replace(edited.settings, options=options, within_classes=within),
        state=Edited(full.parameters),
        search=SavedSearch(
            "abc",
            (Cell(EEE, 2, 3.0, 2.0, 4.0, True, 0.9, 0.25, True),),
            Fit(full.parameters, 9, -1.5, ("A note.",)),
        ),
    )
    made = Selection(KINDS["lda"], "sort", columns, ("x",))
    edited = replace(
        edited, settings=replace(edited.settings, selection=made, tuned_shrinkage=0.25)
    )
    project = Project((full, edited, *others), current=1)
    never_stored = {"Project.example", "Feature.measured", "Feature.heading"}
    assert left_at_default(project, {}) == never_stored  # A new field belongs in this test.
    write_project(path := tmp_path / "p.covary", project)
    again = replace(read_project(path), keys=project.keys)  # Those last only as long as a run.
    assert contents(again) == contents(project)
    assert again.pages[0].table is again.pages[1].table


@pytest.mark.parametrize("version", [1, 2])
def test_an_unknown_key_in_a_project_is_named(version, tmp_path):
    source = SAMPLES / "version-1.covary"
    if version == 2:
        write_project(tmp_path / "new.covary", read_project(source))
        source = tmp_path / "new.covary"

    def misspelt(index):
        return json.loads(json.dumps(index).replace('"smoothing"', '"smothing"'))

    with pytest.raises(InputError, match="smothing"):
        read_project(rewritten(source, tmp_path / "p.covary", misspelt))


def test_a_model_saved_in_version_1_opens():
    saved = model_reading.read_model(SAMPLES / "version-1.json")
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
        SAMPLES / "version-1.covary", tmp_path / "p.covary", lambda index: index | {"version": 4}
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
        Assessment(scene.results).standing()
        assert scene.dimension == 0 or np.isfinite(scene.extent(2)).all()
        return bool(list(working_sheets(Explanation(scene))))
    except InputError as error:
        assert len(str(error)) > 10  # noqa: PT017 - either outcome is allowed
        return False


@pytest.mark.parametrize("key", ["qda", "five-points", "likelihood", "by-hand", "sample"])
def test_a_project_with_an_odd_value_works_or_gets_a_message(key, tmp_path):
    random, source = np.random.default_rng(0), SAMPLES / "version-1.covary"
    if key != "sample":
        write_project(source := tmp_path / "source.covary", Project.of(example(key).page))

    part = "document" if key == "sample" else "pages"

    def open_mutant():
        change = lambda index: index | {part: mutated(index[part], random)}  # noqa: E731
        return read_project(rewritten(source, tmp_path / "p.covary", change)).page

    assert {works_or_explains(open_mutant) for _ in range(150)} == {True, False}


def test_a_project_with_damaged_bytes_is_whole_or_gets_a_message(random, tmp_path):
    original, path = (SAMPLES / "version-1.covary").read_bytes(), tmp_path / "p.covary"
    expected, refusals = contents(read_project(SAMPLES / "version-1.covary").page), 0
    for _ in range(60):
        damaged = bytearray(
            original[: None if random.random() < 0.8 else random.integers(1, len(original))]
        )
        damaged[-random.integers(min(len(damaged), random.choice([300, 10**6]))) - 1] = (
            random.integers(256)
        )
        path.write_bytes(damaged)
        try:
            assert contents(read_project(path).page) == expected
        except InputError:
            refusals += 1
    assert refusals > 30


@pytest.mark.parametrize("key", ["penguins", "votes", "spam", "qda"])
def test_a_model_with_an_odd_value_scores_or_gets_a_message(key, tmp_path):
    random, results, path = np.random.default_rng(0), example(key), tmp_path / "m.json"
    content, outcomes = model_writing.to_json(to_saved(results)), set()
    table = results.page.table if key != "qda" else Table.of("q", {"x₁": ["1"], "x₂": ["2"]})
    for _ in range(200):
        path.write_text(json.dumps(mutated(content, random)))
        try:
            assert_allclose(posteriors(model_reading.read_model(path).model, table).sum(axis=1), 1)
            outcomes.add("scored")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"scored", "refused"}


def test_version_1_keeps_the_classes_levels_and_kinds_that_it_had(tmp_path):
    project = read_project(SAMPLES / "version-1-guesses.covary")
    write_project(tmp_path / "p.covary", project)
    page = read_project(tmp_path / "p.covary").page
    shorter = edits.with_source(page, table=page.table.keeping(np.arange(6_000) > 0))
    for one in (project.page, page, edits.refitted(shorter)):
        model = Results(one).model
        assert model.names == ("#N/A", "a", "b")
        kinds = {feature.name: feature.kind for feature in model.features}
        assert kinds == {"ratio": "category", "level": "category", "who": "text"}
        assert model.features[0].levels == ("#DIV/0!", "x", "y")
    assert_allclose(Results(edits.refitted(page)).model.gaussians.priors, 1 / 3)
    assert to_saved(Results(page)).origin == "edited"


def test_a_stored_guess_outlasts_a_change_of_the_rule(tmp_path):
    table = Table.of("t", {"pet": ["cat", "dog", "eel"] * 2, "class": ["a", "b"] * 3})
    write_project(path := tmp_path / "p.covary", Project.of(edits.from_table(table)))

    def guessed_otherwise(index):
        (column,) = index["pages"][0]["settings"]["columns"]
        assert (column["kind"], column["guessed_kind"]) == (None, "category")
        column["guessed_kind"] = "text"
        return index

    page = read_project(rewritten(path, tmp_path / "q.covary", guessed_otherwise)).page
    assert Results(page).model.features[0].kind == "text"


def test_parameters_for_other_classes_than_the_tables_are_refused(tmp_path):
    iris = example("iris")
    page = edits.with_parameters(iris.page, iris.model)
    page = edits.with_source(page, table=page.table.keeping(np.arange(150) < 100))
    write_project(tmp_path / "p.covary", Project.of(page))
    with pytest.raises(InputError, match=r"but its table has “setosa” and “versicolor”\."):
        read_project(tmp_path / "p.covary")
