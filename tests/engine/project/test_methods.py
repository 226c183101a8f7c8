"""What the Methods section records."""

from dataclasses import replace

import numpy as np
import pytest

from engine import api
from engine.data.row_choice import RowIds
from engine.data.table import Table
from engine.project import edits
from engine.project.explanation import Explanation
from engine.project.page import Edited
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import RESULTS
from engine.version import VERSION
from tests.helpers import DATA

PENGUINS = api.read_table(DATA / "penguins.csv")
SIZES = ["bill_length_mm", "body_mass_g"]


def methods(page):
    sheets = RESULTS[-1].blocks(Explanation(Scene(Results(page))))
    return " ".join(sheet.caption for sheet in sheets)


def test_each_row_left_out_has_one_reason():
    page = api.set_up(PENGUINS, "lda", label="sex", columns=SIZES, missing="drop")
    # Of 11 penguins with no sex, two have no measurements, and one of those is the fourth row.
    excluded = RowIds().marking(PENGUINS.row_ids[:4], True)
    text = methods(edits.with_rows(page, excluded=excluded))
    assert "14 were left out: 4 excluded by hand; 1 with a gap; 9 with no label." in text
    assert "rests on 330 rows" in text


@pytest.mark.parametrize(
    ("model", "options", "said"),
    [
        ("lda", {"transform": "log"}, "natural logarithm: every column"),
        ("lda", {"divisor": "unbiased"}, "unbiased divisor"),
        ("lda", {}, "2 with no value in any column"),
        ("lda", {}, "“species” is taken as the class label"),
        ("lda", {"missing_codes": [3750]}, "3750 means no answer"),
        ("lda", {"floor": ["body_mass_g"]}, "floor of 2700: “body_mass_g”"),
        ("lda", {"select": "stepwise"}, "Each fold repeats the stepwise selection"),
        ("qda", {"shrinkage": 0.25}, "shrinkage was set to 0.25"),
        ("nb", {"label": "sex", "priors": {"male": 0.75, "female": 0.25}}, "“male” 0.75"),
        ("nb", {"label": "sex", "positive": "female", "threshold": 0.3}, "“female”, is predicted"),
        ("mixture", {"components": 2, "covariance": "VEE", "seed": 7}, "seed was 7"),
        ("mixture", {"components": (1, 2), "covariance": "EEE"}, "by BIC, from 1 to 2"),
        ("normal", {}, f"Covary {VERSION}"),
    ],
)
def test_choices_are_recorded(model, options, said):
    assert said in methods(api.set_up(PENGUINS, model, columns=SIZES, **options))


def test_counts_are_cases():
    table = Table.of("t", {"x": ["1", "2", "4", "8"], "n": ["5", "0", "7", "3"]})
    text = methods(api.set_up(table, "normal", columns=["x"], counts="n"))
    assert "Left out: 1 with a count of 0" in text
    assert "rests on 15 cases" in text


def test_an_edit_is_owned_up_to():
    page = api.set_up(PENGUINS, "lda", columns=SIZES)
    model = Results(page).model
    moved = replace(model.gaussians, means=model.gaussians.means + np.array([1, 0]))
    assert "set by hand" not in methods(page)
    assert "set by hand" in methods(replace(page, state=Edited(replace(model, gaussians=moved))))
