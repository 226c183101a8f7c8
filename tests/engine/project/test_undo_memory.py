"""Edits of a long table share its memory, and give what plain copies would."""

import numpy as np
import polars as pl
from numpy.testing import assert_array_equal

from engine.data.table import Table
from engine.project import edits, rows
from engine.project.history import History
from engine.project.page import Project
from engine.project.results import Results
from tests.helpers import load


def test_a_run_of_edits_and_their_undoing_match_plain_lists(random, tmp_path):
    texts = [f"{value:.1f}0" for value in random.normal(size=30_000)]
    pl.DataFrame({"x": texts, "y": ["a", "b"] * 15_000}).write_csv(path := tmp_path / "t.csv")
    history = History(Project.of(edits.with_source(edits.from_table(load(path)), unlocked=True)))
    seen = [list(enumerate(texts))]
    for step in range(12):
        page, expected = history.current.page, list(seen[-1])
        chosen = random.choice(len(expected), 3, replace=False).tolist()
        if step % 2:
            page = rows.erase(page, np.array(chosen))
            expected = [pair for place, pair in enumerate(expected) if place not in chosen]
        else:
            page = rows.write(page, chosen, {"x": ["1.5", "2.5", "3.5"]})
            for row, text in zip(chosen, ["1.5", "2.5", "3.5"], strict=True):
                expected[row] = expected[row][0], text
        history.record("Edit", Project.of(page))
        seen.append(expected)
    for expected in reversed(seen):
        table = history.current.page.table
        written = table["x"].spelling.applied(table["x"].cells)
        assert list(zip(table.row_ids.tolist(), written, strict=True)) == expected
        assert_array_equal(Results(history.current.page).data.x[0], [float(t) for _, t in expected])
        history.undo()


def test_a_step_of_undo_holds_no_copy_of_the_rows(random):
    table = Table.of("t", {"x": pl.Series(random.normal(size=20_000))})
    page = edits.with_source(edits.from_table(table), unlocked=True)
    history, first = History(Project.of(page)), table["x"].cells.to_numpy()
    for row in (5, 900):
        earlier = history.current.page.table["x"]
        assert len(earlier.numbers) > 19_000
        history.record("Delete", Project.of(rows.erase(history.current.page, np.array([row]))))
        assert "numbers" not in vars(earlier)
    pieces = history.current.page.table["x"].cells.get_chunks()
    assert [np.shares_memory(piece.to_numpy(), first) for piece in pieces] == [True] * 3
