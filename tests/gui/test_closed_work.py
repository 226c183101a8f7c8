"""Work that has been closed gives its memory back."""

import gc
import weakref

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication


@pytest.mark.parametrize(("columns", "has_label"), [(3, True), (3, False), (1, True)])
def test_no_hidden_view_keeps_the_table(user, tmp_path, columns, has_label):
    kinds = np.arange(60) % 2
    x = np.random.default_rng(0).normal(size=(columns, 60)) + 6 * kinds
    frame = pl.DataFrame({f"x{index}": cells for index, cells in enumerate(x)})
    if has_label:
        frame = frame.with_columns(kind=pl.Series(["a", "b"]).gather(kinds))
    frame.write_csv(tmp_path / "rows.csv")
    user.open(tmp_path / "rows.csv")
    user.visit_all()
    table, data = weakref.ref(user.page.table), weakref.ref(user.store.results.data)

    user.example("iris")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()

    assert (table(), data()) == (None, None)
    assert user.tab("Rows").model.rowCount() == 150
