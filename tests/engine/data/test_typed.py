import pytest

from engine.data.typed import parse_number
from engine.messages import InputError


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1/3", 1 / 3),
        ("2e-4", 0.0002),
        ("−1.5", -1.5),
        ("0,25", 0.25),
        (" 25 %", 0.25),
        ("1,000,000", 1e6),
    ],
)
def test_numbers_as_people_type_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "abc", "1/0", "nan", "inf", "1e200", "1,234", "2**3"])
def test_what_is_not_clearly_a_number_is_refused(text):
    with pytest.raises(InputError):
        parse_number(text)
