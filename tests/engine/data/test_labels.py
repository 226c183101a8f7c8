import pytest

from engine.data.encoding import encode
from engine.data.table import Table
from engine.messages import InputError


def labelled(labels, x=None):
    return encode(Table.of("test", {"x": x or ["1"] * len(labels), "y": labels}), (), "y")


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("setosa", "Setosa"),
        ("New York", "New  York"),
        ("café", "cafe\u0301"),
        ("male", "ｍａｌｅ"),
        ("male", "male."),
        ("no", "NO"),
        ("1", "1.0"),
    ],
)
def test_spellings_merge_under_the_commonest(usual, other):
    data = labelled([other, usual, usual, "zebra"])
    assert data.classes == (usual, "zebra")
    assert data.y.tolist() == [0, 0, 0, 1]
    assert "merged" in data.notes[0]


@pytest.mark.parametrize("codes", [["AA", "Aa", "aa"], ["AaBb", "AABB", "aabb"], ["A", "a"]])
def test_codes_stay_apart(codes):
    assert sorted(labelled(codes).classes) == sorted(codes)


def test_na_is_a_class_unless_it_marks_missing_numbers():
    labels = ["EU", "NA", "EU"]
    assert labelled(labels, ["1", "", "3"]).classes == ("EU", "NA")
    assert labelled(labels, ["1", "2", "NA"]).y.tolist() == [0, -1, 0]


def test_empty_and_question_marks_are_no_label():
    assert labelled(["a", "", "?", "b"]).y.tolist() == [0, -1, -1, 1]


def test_classes_are_in_natural_order():
    assert labelled(["g10", "10", "g2", "2"]).classes == ("2", "10", "g2", "g10")


def test_an_id_is_refused_as_the_label():
    with pytest.raises(InputError, match="looks like an ID"):
        labelled([f"p{number}" for number in range(50)])
