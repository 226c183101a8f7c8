"""The bootstrap as a user asks for it."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint


@pytest.mark.parametrize("key", ["noise", "counts"])
def test_intervals_bring_a_band_that_leaves_with_a_drag(user, key):
    def has_band():
        return any(entry.title.startswith("95% ") and entry.ramp for entry in legend())

    user.example(key)
    view, legend = user.tab("Intervals"), user.plot.legend_entries
    assert not has_band()
    user.push("Find 95% intervals by the bootstrap")
    user.wait_until(has_band)
    _, weights, lows, highs = zip(*view.sheets[0].rows, strict=True)
    assert (np.diff([lows, weights, highs], axis=0) > 0).all()
    start = user.mean("Component 1")
    user.press(start)
    user.move(start + QPoint(20, 0))
    assert not has_band()
    user.release(start + QPoint(20, 0))
    assert not has_band()
    assert "not of the model on the canvas" in view.sheets[0].caption
    user.command("undo")
    user.wait_until(has_band)
