"""Every pair of columns as a small picture. A click puts that pair on the canvas."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from engine.messages import counted
from engine.project import edits
from gui.layout import as_tip, button, column, label
from gui.plot.points import density_image
from gui.store import Store

MOST_COLUMNS = 14
SIDE = 560  # Of the whole grid, in pixels.


class Pairs(QDialog):
    """Shows every pair of columns as a picture to choose from."""

    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose a pair of columns")
        self._store, scene, theme = store, store.scene, store.theme
        features = scene.features[:MOST_COLUMNS]
        cell = min(SIDE // (len(features) - 1), 150)
        size = QSize(int(1.3 * cell) - 4, cell - 4)
        colours = [theme.muted, *map(theme.colour, scene.point_styles)]
        grid, metrics = QGridLayout(), self.fontMetrics()
        grid.setSpacing(2)
        for line, up in enumerate(features[1:]):
            grid.addWidget(
                label(metrics.elidedText(up.title, Qt.TextElideMode.ElideRight, 150)), line, 0
            )
            below = label(
                metrics.elidedText(features[line].title, Qt.TextElideMode.ElideRight, size.width())
            )
            grid.addWidget(below, len(features), line + 1, Qt.AlignmentFlag.AlignHCenter)
            for place, across in enumerate(features[: line + 1]):
                counts = scene.overview((across, up), (size.width() // 2, size.height() // 2))
                title = f"{up.title} against {across.title}"
                choice = button("", as_tip(title), partial(self._choose, (across.name, up.name)))
                choice.setAccessibleName(title)
                picture = density_image(counts, colours).flipped(Qt.Orientation.Vertical)
                choice.setIcon(QIcon(QPixmap.fromImage(picture.scaled(size * 2))))
                choice.setIconSize(size)
                choice.setFixedSize(size + QSize(2, 2))
                grid.addWidget(choice, line, place + 1)
        hidden = len(scene.features) - len(features)
        more = (
            f" The x and y menus also have the other {counted(hidden, 'column')}." if hidden else ""
        )
        self.setLayout(column(label(f"Click a pair to show it.{more}", "muted"), grid, margin=10))

    def _choose(self, names: tuple[str, str]) -> None:
        self._store.edit("Set the axes", lambda page: edits.with_axes(page, "columns", names))
        self.accept()
