import numpy as np
import pytest

from engine.data.identifiers import identifies_rows
from engine.data.labels import guess_label
from engine.data.roles import guess_kind, two_values
from engine.data.table import Table
from engine.kinds import KINDS
from engine.kinds.defaults import default_settings
from engine.messages import InputError

FRACTIONS = "1.5 2.5 0.5 3.5"


def table(**columns):
    return Table.of("test", {name: cells.split() for name, cells in columns.items()})


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"first": "a b a b", "last": "u v u v", "x": FRACTIONS}, "last"),
        ({"kind": "a b a b", "constant": "u u u u"}, "kind"),
        ({"x": FRACTIONS, "code": "1 2 1 2"}, "code"),
        ({"x": "5 7 9 4", "code": "1 2 1 2"}, None),
        ({"code": "1 2 1 2", "x": FRACTIONS}, None),
        ({"sex": "m f m f", "age": "5 7 9 4", "bought": "0 1 1 0"}, "bought"),
        ({"x": "5 7 9 4", "Class": "2 4 2 4"}, "Class"),
        ({"Species": "a b a b", "sex": "m f m f", "x": FRACTIONS}, "Species"),
        ({"true_label": "1 2 1 2", "sex": "m f m f", "smoker": "0 1 1 0"}, "true_label"),
        ({"social class": "a b a b", "x": FRACTIONS, "vote": "u v u v"}, "vote"),
        ({"outcome": FRACTIONS, "arm": "1 2 1 2", "x": FRACTIONS}, "arm"),
        ({"Class": "1st 2nd 3rd 1st", "x": FRACTIONS, "Survived": "0 1 1 0"}, "Survived"),
        ({"class": "1 2 1 2", "x": FRACTIONS, "has_passed": "no yes yes no"}, "has_passed"),
        ({"Class": "a b a b", "x": FRACTIONS, "smoker": "0 1 1 0"}, "Class"),
        ({"Species": "a b a b", "x": FRACTIONS, "survived": "0 1 1 0"}, "Species"),
        ({"q1": "0 1 0 1", "q2": "0 1 1 1", "q3": "1 1 0 0"}, None),
        ({"x": FRACTIONS, "region": "EU NA EU NA"}, "region"),
        ({"x": FRACTIONS, "censored": "<0.5 <0.5 <0.5 0.7"}, None),
    ],
)
def test_the_guessed_label(columns, label):
    assert guess_label(table(**columns)) == label


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("n", "1 2 3 4", True),
        ("n", "0 1 2 3", True),
        ("patient_id", "17 4 99 23", True),
        ("patient_id", "17 4 4 23", True),
        ("row.names", "1 2 NA 4", True),
        ("site_id", "1 2 1 2", False),
        ("visit date", "45123 45010 45200 45123", True),
        ("DateOfBirth", "19800102 19751130 19910215 19800102", True),
        ("update", "45123 45010 45200 45123", False),
        ("day", "3 1 4 1", False),
        ("acid", "17 4 99 23", False),
        ("year", "2001 2002 2003 2004", False),
    ],
)
def test_row_numbers(name, cells, expected):
    data = table(**{name: cells, "x": FRACTIONS})
    assert identifies_rows(data, data[name]) is expected


def test_the_only_numbers_are_data_even_if_they_count():
    data = table(x="1 2 3 4", kind="a a b b")
    assert not identifies_rows(data, data["x"])


@pytest.mark.parametrize(
    ("cells", "pair"),
    [("y n ? y", ("n", "y")), ("0 0 0", ("0", "1")), ("2 1 NA", ("1", "2")), ("a b c", None)],
)
def test_two_values(cells, pair):
    assert two_values(table(x=cells)["x"]) == pair


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (FRACTIONS.split(), "number"),
        (["0", "1", "1"], "yes/no"),
        (["red", "green", "blue", "red"], "category"),
        (["see you soon", "win a prize", "call me later"], "text"),
        ([f"p{number}" for number in range(30)], None),
        (["", "?"], None),
    ],
)
def test_the_kind_for_naive_bayes(cells, kind):
    assert guess_kind(Table.of("test", {"x": cells})["x"]) == kind


def is_left_out(values):
    data = Table.of("test", {"v": [f"{v:.0f}" for v in values], "x": ["1.5"] * len(values)})
    return identifies_rows(data, data["v"])


@pytest.mark.parametrize("rows", [12, 80, 3000])
def test_case_numbers_are_found_without_a_name(random, rows):
    numbers = 1000 + 5.0 * np.arange(rows)
    with_gap, with_repeat = numbers.copy(), numbers.copy()
    with_gap[3], with_repeat[-1] = np.nan, numbers[-2]
    assert all(map(is_left_out, [numbers, random.permutation(numbers), with_gap, with_repeat]))
    assert is_left_out(np.sort(random.integers(45_000, 45_400, rows)))
    assert rows < 80 or is_left_out(numbers[random.random(rows) < 0.75])


@pytest.mark.parametrize("rows", [10, 20, 50, 300, 5000])
@pytest.mark.parametrize("spread", [3, 30, 300, 3000, 1e6])
def test_a_sorted_measurement_stays(random, rows, spread):
    assert not is_left_out(np.sort(random.normal(14 * spread, spread, rows)))
    assert not is_left_out(np.sort(random.uniform(0, spread, rows)))


@pytest.mark.parametrize(
    ("name", "low", "high", "form", "expected"),
    [
        ("steps_per_day", 10_000, 19_000, "shuffled", False),
        ("visit cost", 10_000, 19_000, "shuffled", False),
        ("salary", 42_000, 43_400, "sorted", False),
        ("dose", 10, 600, "even", False),
        ("Dose (mg)", 1, 60, "even", False),
        ("time", 10_000, 50_000, "sorted", False),
        ("time", 45_000, 45_090, "shuffled", False),
        ("signal", 45_000, 45_090, "fractions", False),
        ("Record", 1_000, 5_000, "shuffled", False),
        ("dose number", 1, 60, "even", True),
        ("pay date", 44_000, 45_000, "shuffled", True),
        ("time", 45_000, 45_090, "fractions", True),
        ("time_s", 1.6e9, 1.7e9, "shuffled", False),
        ("onset (ms)", 1.6e12, 1.7e12, "fractions", False),
        ("StartTime", 1.6e9, 1.7e9, "shuffled", True),
        ("admitted", 38_000, 38_900, "sorted", True),
        ("patient_code", 1_000, 5_000, "shuffled", True),
        ("Record", 1_000, 1_400, "sorted", True),
        ("lab ref", 1_000, 90_000, "sorted", True),
    ],
)
def test_a_name_settles_what_the_numbers_cannot(random, name, low, high, form, expected):
    drawn = random.uniform(low, high, 60)
    values = {
        "shuffled": drawn.round(),
        "sorted": np.sort(drawn).round(),
        "fractions": np.sort(drawn),
        "even": np.linspace(low, high, 60),
    }[form]
    data = Table.of("test", {name: [f"{v:.12g}" for v in values], "x": ["1.5"] * 60})
    assert identifies_rows(data, data[name]) is expected


def test_a_large_category_is_kept(random):
    cells = [f"shop {number}" for number in random.permutation(100_000) % 10_000]
    assert guess_kind(Table.of("test", {"x": cells})["x"]) == "category"


def test_the_scores_in_a_scored_file_are_neither_label_nor_columns():
    scores = {"predicted": "a b b b", "p_a": FRACTIONS, "atypical": "false true false false"}
    settings, _ = default_settings(table(x=FRACTIONS, sort="a b a b", **scores))
    assert (settings.label, [feature.name for feature in settings.columns]) == ("sort", ["x"])


@pytest.mark.parametrize("kind", ["mda", "mixture"])
def test_far_too_many_columns_are_refused_before_their_roles_are_guessed(kind):
    with pytest.raises(InputError, match="2,000 numeric columns, not 4,001"):
        default_settings(table(**{f"g{number}": FRACTIONS for number in range(4001)}), KINDS[kind])
