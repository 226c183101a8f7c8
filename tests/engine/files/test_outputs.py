import csv
import errno
import io
import json
import os
import runpy
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from engine.data.table import Table
from engine.files.atomic import replacing
from engine.files.exports.outputs import export_parameters, export_scored
from engine.files.opening import open_model
from engine.files.stored import model_reading, model_writing
from engine.files.stored.examples import examples
from engine.files.stored.tables import write_frame
from engine.kinds import KINDS
from engine.messages import InputError
from engine.models.decision import Decision
from engine.project import classes, edits
from engine.project.listing import Listing
from engine.project.page import Page
from engine.project.results import Results
from engine.project.scene import Scene
from engine.stats.families import VVI
from tests.helpers import DATA, example, load, posteriors

HOSTILE = ['=HYPERLINK("x")', '"""); import os; os._exit(3) #\\', "@x\n<b>"]
BY_HAND = {
    "format": "covary-model", "version": 1, "model": "qda", "columns": ["x"],
    "classes": [
        {"name": "A", "prior": 0.4, "mean": [2], "covariance": [[1]]},
        {"name": "B", "prior": 0.6, "mean": [3], "covariance": [[4]]},
    ],
}  # fmt: skip


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def penguins(kind):
    page = edits.with_column(edits.from_table(load(DATA / "penguins.csv")), "sex")
    page = edits.with_column(edits.with_kind(page, KINDS[kind]), "body_mass_g", transform="log")
    return Results(edits.with_column(page, "island") if kind == "nb" else page)


def clusters(*answers, noise=False, merged=False):
    """The penguins have gaps, and the floor censors some of them."""
    page = edits.with_kind(edits.from_table(load(DATA / "penguins.csv")), KINDS["mixture"])
    for name in answers:
        page = edits.with_column(page, name)
    page = edits.with_column(page, "bill_length_mm", floor=36.0)
    page = edits.with_mixture(page, components=(3, 3), family=VVI, noise=noise)
    model = Results(page).model
    if noise:  # The fit gives it next to nothing.
        model = classes.with_priors(model, np.array([0.3, 0.3, 0.2, 0.2]))
    return Results(edits.with_parameters(page, model.with_names("ABA") if merged else model))


def hostile():
    cells = {"+x": [str(v * v % 7) for v in range(12)], "y": HOSTILE * 4, "id": ["007"] * 12}
    return Results(edits.from_table(Table.of("t", cells)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: penguins("lda"),
        lambda: penguins("nb"),
        lambda: example("spam"),
        lambda: example("slow"),
        hostile,
        lambda: penguins("mda"),
        lambda: clusters(merged=True),
        lambda: clusters(noise=True),
        lambda: clusters("island", "sex", noise=True, merged=True),
        lambda: clusters("island", "sex"),
    ],
)
def test_the_model_file_and_the_python_function_reproduce_the_posteriors(make, tmp_path):
    results = make()
    table = results.page.table
    expected = posteriors(results.model, table)
    export_parameters(tmp_path / "m.json", results)
    assert_array_equal(
        posteriors(model_reading.read_model(tmp_path / "m.json").model, table), expected
    )

    export_parameters(tmp_path / "exported.py", results)
    script = (
        "import json, sys, exported; "
        "print(json.dumps([exported.posteriors(r) for r in json.load(sys.stdin)]))"
    )
    rows = json.dumps(table.frame().to_dicts())
    run = subprocess.run(
        [sys.executable, "-S", "-c", script],
        input=rows,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    found = json.loads(run.stdout)
    assert tuple(found[0]) == results.model.outcomes
    assert_allclose([list(row.values()) for row in found], expected, atol=1e-10)


def test_an_edited_model_is_marked_and_stays_so(tmp_path):
    results = example("likelihood")
    export_parameters(tmp_path / "m.json", results)
    written = json.loads((tmp_path / "m.json").read_text(encoding="utf-8"))
    assert written["origin"] == "edited"
    assert written["fit"]["log_likelihood"] == pytest.approx(-388.4409, abs=1e-4)
    export_parameters(tmp_path / "m.csv", Results(open_model(tmp_path / "m.json", Page())))
    rows = read_rows(tmp_path / "m.csv")
    assert [(row["parameter"], float(row["value"]), row["origin"]) for row in rows[1:3]] == [
        ("mean", 3, "edited"),
        ("sd", 1.8, "edited"),
    ]


def test_the_threshold_travels_with_the_model(tmp_path):
    page = edits.with_threshold(example("ten-points").page, 0.9999)
    export_parameters(tmp_path / "m.json", Results(page))
    export_scored(
        tmp_path / "s.csv", Results(open_model(tmp_path / "m.json", example("ten-points").page))
    )
    rows = read_rows(tmp_path / "s.csv")
    assert [row["predicted"] == "1" for row in rows] == [float(row["p_1"]) > 0.9999 for row in rows]
    assert any(0.5 < float(row["p_1"]) < 0.9999 for row in rows)


def test_no_cell_of_a_csv_runs_as_a_formula_and_others_keep_their_text(tmp_path):
    export_scored(tmp_path / "s.csv", hostile())
    export_parameters(tmp_path / "p.csv", hostile())
    scored = read_rows(tmp_path / "s.csv")
    assert (scored[0]["y"], scored[0]["id"]) == ("'" + HOSTILE[0], "007")
    for row in scored + read_rows(tmp_path / "p.csv"):
        assert not any(text.startswith(("=", "@", "+")) for text in (*row, *row.values()))


def test_scoring_a_scored_file_keeps_both_sets_of_columns(tmp_path):
    results = example("ten-points")
    export_scored(tmp_path / "s.csv", results)
    export_scored(
        tmp_path / "t.csv", Results(edits.with_source(results.page, table=load(tmp_path / "s.csv")))
    )
    row = read_rows(tmp_path / "t.csv")[0]
    assert row["input_p_0"] == row["p_0"]


def test_the_parameters_list_components_and_noise(tmp_path):
    results = clusters("island", noise=True, merged=True)
    export_parameters(tmp_path / "p.csv", results)
    rows, model = read_rows(tmp_path / "p.csv"), results.model
    found = {tuple(row.values())[:5]: float(row["value"]) for row in rows}
    assert len(found) == len(rows)
    assert found["A", "", "prior", "", ""] == pytest.approx(0.5)
    assert found["A", "2", "weight", "", ""] == found["Noise", "", "prior", "", ""] == 0.2
    assert found["A", "2", "mean", "body_mass_g", ""] == model.gaussians.means[2, 3]
    assert found["B", "1", "phi", "island", "Dream"] == model.discrete[0].phi[1, 1]
    assert found["Noise", "", "high", "body_mass_g", ""] == pytest.approx(6300)


IN_PARTS = BY_HAND | {
    "version": 2, "model": "mixture", "order": [0, 2, 1],
    "noise": {"prior": 0.1, "low": [-5], "high": [15]},
    "classes": [
        {"name": "A", "prior": 0.5, "components": [
            {"prior": 0.2, "mean": [2], "covariance": [[1]]},
            {"prior": 0.3, "mean": [5], "covariance": [[9]]},
        ]},
        {"name": "B", "prior": 0.4, "mean": [3], "covariance": [[4]]},
    ],
}  # fmt: skip


def test_components_and_noise_can_be_typed_by_hand():
    saved = model_reading.from_json(IN_PARTS)
    assert saved.model.component_names == ("A, part 1", "B", "A, part 2")
    joint = np.array(
        [0.2 * norm.pdf(3, 2, 1) + 0.3 * norm.pdf(3, 5, 3), 0.4 * norm.pdf(3, 3, 2), 0.1 / 20]
    )
    assert_allclose(posteriors(saved.model, Table.of("q", {"x": ["3"]})), [joint / joint.sum()])
    written = json.loads(json.dumps(model_writing.to_json(saved)))
    assert {key: written[key] for key in IN_PARTS} == IN_PARTS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"prior": 0.3', '"prior": 0.1', "components whose priors add up to its own"),
        ('"components"', '"mean": [1], "components"', "either its own numbers"),
        ("[[9]]", "[[0]]", "“A” has an impossible covariance"),
        ("[0, 2, 1]", "[0, 2, 2]", "number each component once"),
        ("[15]", "[-5]", 'a "low" below a "high"'),
        ("[15]", "[15, 16]", 'a "low" below a "high"'),
        ('"mixture"', '"mda"', 'Only a mixture has "noise"'),
        ('"prior": 0.1', '"prior": 0.3', "add up to 1.2"),
        ('"B"', '"Noise"', "no class can be called “Noise”"),
        ('"order"', '"family": "XYZ", "order"', "family"),
        ('"order"', '"family": "EEE", "order"', "should be of the family"),
        ('"order"', '"family": "VVV", "scales": [1, 2], "order"', '"scales" for each column'),
    ],
)
def test_bad_components_or_noise_are_named(old, new, message):
    with pytest.raises(InputError, match=message):
        model_reading.from_json(json.loads(json.dumps(IN_PARTS).replace(old, new)))


def test_a_model_typed_by_hand_loads():
    model = model_reading.from_json(BY_HAND).model
    a, b = 0.4 * np.exp(-0.5), 0.6 / 2
    assert_allclose(posteriors(model, Table.of("q", {"x": ["3"]})), [[a / (a + b), b / (a + b)]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 4', "newer Covary"),
        ("covary-model", "other", "not a Covary model"),
        ("[[4]]", "[[-4]]", "“B” has an impossible covariance"),
        ("[[4]]", "[[NaN]]", "“B” has a number that is not finite"),
        ("[3]", "[3, 1]", "“B” needs a mean of length 1"),
        ("0.6", "0.9", "add up to 1.3"),
        ("0.6", '"0.6"', r"classes\[1\].prior"),
        ('"B"', '"A"', "name of its own"),
        ("}]}", "}", "damaged"),
        ('"columns"', '"transform": {"x": "log"}, "columns"', 'Did you mean "transforms"'),
        ('"prior": 0.6', '"prior": 0.6, "sd": [2]', "unknown field `sd`"),
        ('"qda"', '"lda"', "should be full, shared"),
        ('"qda"', '"lda", "covariance": "full"', "should be full, shared"),
        ('"columns"', '"shared": true, "columns"', "should be full, shared"),
        ('"columns"', '"positive": "C", "columns"', "the classes are “A” and “B”"),
    ],
)
def test_a_bad_model_file_names_its_fault(old, new, message, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(BY_HAND).replace(old, new))
    with pytest.raises(InputError, match=f"“m.json”.*{message}"):
        model_reading.read_model(tmp_path / "m.json")


@pytest.mark.parametrize("key", examples())
def test_every_example_says_what_to_try_and_has_a_model(key):
    results = example(key)
    assert "otice" in results.page.caption
    assert results.model.outcome_priors.sum() == pytest.approx(1)
    assert examples()[key].thumbnail.exists()
    assert not results.page.has_rows or len(Listing(Scene(results)).table) == results.size


@pytest.mark.skipif(os.name == "nt", reason="Uses POSIX limits and signals.")
@pytest.mark.parametrize(
    ("mishap", "status"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))", 2),
        ("os.fsync = lambda _: os.kill(os.getpid(), 9)", -9),
    ],
    ids=["disk full", "killed"],
)
def test_a_save_that_fails_leaves_the_old_file(mishap, status, tmp_path):
    target = tmp_path / "work.covary"
    target.write_bytes(b"old")
    script = f"""
import os, pathlib, resource, sys
from engine.files.stored.examples import examples
from engine.files.stored.project_file import write_project
from engine.messages import InputError
document = examples()["wine"].load()
{mishap}
try:
    write_project(pathlib.Path(sys.argv[1]), document)
except InputError as error:
    sys.exit(2 * ("could not be written" in str(error)))
"""
    assert subprocess.run([sys.executable, "-c", script, target], check=False).returncode == status
    assert target.read_bytes() == b"old"
    assert status < 0 or os.listdir(tmp_path) == ["work.covary"]


@pytest.mark.parametrize("place", ["absent/file", "."])
def test_an_unwritable_place_gets_a_message(place, tmp_path):
    with pytest.raises(InputError, match="written"), replacing(tmp_path / place):
        pass


def test_a_disk_that_fills_within_a_table_is_named_as_the_cause():
    class Full(io.RawIOBase):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match=r"^No space left on device$"):
        write_frame(example("wine").page.table.frame(), Full())


def exported(results, tmp_path):
    export_parameters(tmp_path / "exported.py", results)
    return SimpleNamespace(**runpy.run_path(tmp_path / "exported.py"))


def test_the_python_function_agrees_with_the_app_or_raises(tmp_path):
    cells = {
        "Body mass": [*"123578"],
        "gene": ["AA", "aa", "Aa", "aa", "aa", "AA"],
        "class": [*"aaabbb"],
    }
    cells["stain"] = ["+ve", "+ve", "-ve", "-ve", "-ve", "+ve"]
    results = Results(edits.from_table(Table.of("t", cells)))
    page = edits.with_all_columns(edits.with_kind(results.page, KINDS["nb"]))
    program, model = exported(Results(page), tmp_path), Results(page).model
    for gene in ("AA", "aa", "aA", ""):
        row = {"Body  mass\n": " 4.5", "gene": gene, "stain": "'+ve"}
        clean = Table.of("q", {"Body mass": ["4.5"], "gene": [gene], "stain": ["+ve"]})
        assert_allclose([*program.posteriors(row).values()], posteriors(model, clean)[0])
    assert program.posteriors({"Body mass": "n/a", "class": "a"}) == {"a": 0.5, "b": 0.5}
    for row in ({"Body mass": "$1,973.27"}, {"Body mass": "4,5"}, {"Mass": 4.5}):
        with pytest.raises(ValueError, match=r"not a plain number|lacks"):
            program.posteriors(row)


def test_the_first_class_can_be_the_positive_one(tmp_path):
    results = Results(edits.with_decision(example("ten-points").page, Decision(0.001, "0")))
    export_parameters(tmp_path / "m.json", results)
    assert json.loads((tmp_path / "m.json").read_bytes())["threshold"] == 0.999
    assert model_reading.read_model(tmp_path / "m.json").decision == Decision(0.001, "0")
    export_scored(tmp_path / "s.csv", results)
    rows, program = read_rows(tmp_path / "s.csv"), exported(results, tmp_path)
    expected = ["0" if float(row["p_0"]) > 0.001 else "1" for row in rows]
    assert [row["predicted"] for row in rows] == [*map(program.predict, rows)] == expected
    assert expected.count("0") > 4
