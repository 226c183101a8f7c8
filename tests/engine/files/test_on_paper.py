import pytest

from engine.files.exports.report import _on_paper


def test_hints_for_the_pointer_are_left_out():
    assert _on_paper("150 rows. Click a count for its rows.") == "150 rows."


@pytest.mark.parametrize(
    "text",
    [
        "Click the ad (30.5%): high x, low y.\nBrowse (69.5%): low x.",
        "The classes are “Stay. Click a link” and “Leave”. More follows.",
    ],
)
def test_a_name_that_reads_like_a_hint_stays(text):
    assert _on_paper(text) == text
