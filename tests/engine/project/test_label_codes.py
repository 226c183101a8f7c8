"""Guesses about a table, and the edits that reverse them."""

import numpy as np

from engine.kinds.lda import LDA
from engine.project import edits
from engine.project.guesses import guesses
from engine.project.results import Results
from tests.helpers import table_of


def test_a_code_in_the_label_can_be_kept_as_a_class():
    y = np.resize([1, 2, 1, 2, 99], 100)
    page = edits.from_table(table_of(np.random.default_rng(0).normal(size=(100, 2)), y))
    page = edits.with_kind(edits.with_label(page, "y"), LDA)
    assert Results(page).model.names == ("1", "2")
    guess = next(guess for guess in guesses(Results(page)) if "means no label" in guess.text)
    assert Results(guess.answered("Keep it as a class", page)).model.names == ("1", "2", "99")
