from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.gui.driver import CTRL


def first_ink(grid, index):
    cell = grid.viewport().grab(grid.visualRect(index).adjusted(2, 2, -2, -2)).toImage()
    pixels = [(x, y) for x in range(cell.width()) for y in range(cell.height())]
    return next(x for x, y in pixels if cell.pixelColor(x, y).lightness() < 150)


def test_numbers_are_short_on_screen_and_whole_when_copied(user):
    user.example("iris")
    rows = user.tab("Rows")
    model, grid = rows.model, rows.grid
    titles = [model.headerData(i, Qt.Orientation.Horizontal) for i in range(model.columnCount())]
    second = {title: model.index(1, place) for place, title in enumerate(titles)}
    tiny, width = second["P(versicolor | x)"], second["Sepal.Width"]
    assert tiny.data() == second["doubt"].data() == "< 0.001"
    assert (width.siblingAtRow(0).data(), width.data()) == ("3.5", "3")
    assert abs(first_ink(grid, width.siblingAtRow(0)) - first_ink(grid, width)) <= 1
    role = Qt.ItemDataRole.TextAlignmentRole
    assert all(index.data(role) & Qt.AlignmentFlag.AlignRight for index in (tiny, width))
    assert second["predicted"].data(role) is None
    user.click(grid.viewport(), grid.visualRect(model.index(1, 0)).center())
    user.key(Qt.Key.Key_C, CTRL)
    copied = QApplication.clipboard().text().splitlines()[1].split("\t")
    assert 0 < float(copied[tiny.column()]) == user.store.scene.scored.posteriors[1, 1] < 1e-10
