import pytest

from engine.data.roles import guess_kind, guess_label, numbers_the_rows, two_values
from engine.data.table import Table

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
        ("patient_id", "17 4 4 23", False),
        ("acid", "17 4 99 23", False),
        ("year", "2001 2002 2003 2004", False),
    ],
)
def test_row_numbers(name, cells, expected):
    data = table(**{name: cells, "x": FRACTIONS})
    assert numbers_the_rows(data, data[name]) is expected


def test_the_only_numbers_are_data_even_if_they_count():
    data = table(x="1 2 3 4", kind="a a b b")
    assert not numbers_the_rows(data, data["x"])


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
