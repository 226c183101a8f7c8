"""Plots on screen, as what a figure is made of."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtWidgets import QWidget

from engine.messages import InputError
from engine.project import figures
from engine.project.page import Page
from engine.project.view import FigureStyle
from gui.layout import holding, row
from gui.plot.axes import BasePlot, plots_in
from gui.plot.figure import INCH, Figure, Maker
from gui.plot.state import PlotState


def key_of(plots: Sequence[BasePlot]) -> str:
    """What a page keeps the style of these plots under."""
    names = " and ".join(plot.accessibleName() for plot in plots)
    return figures.plot_key(names, *plots[0].titles)


@dataclass(frozen=True)
class Subject:
    """Views that are showing, each with the function that makes another like it."""

    views: Sequence[tuple[QWidget, Maker]]

    @property
    def plots(self) -> list[BasePlot]:
        return [plot for view, _ in self.views for plot in plots_in(view)]

    @property
    def shown(self) -> list[BasePlot]:
        """The first is the one that a style's axis titles are for."""
        return [plot for plot in self.plots if plot.isVisible()]

    def require_finished(self) -> None:
        if not self.shown:
            raise InputError("This view has no plot to make a figure of.")
        if problem := self.shown[0].problem:
            raise InputError(problem)
        if any(plot.is_pending for plot in self.shown):
            raise InputError("The plot is still being computed.")

    def style(self, page: Page) -> FigureStyle:
        """Until a size is chosen, it is that on screen, or as much as fits on a page."""
        style = figures.style_of(page, key_of(self.shown))
        if style.size:
            return style
        sizes = [view.contentsRect().size() for view, _ in self.views]
        size = QSizeF(sum(s.width() for s in sizes), max(s.height() for s in sizes)) * INCH / 96
        room = QSizeF(figures.USUAL[0], figures.USUAL[0]).boundedTo(size)
        size.scale(room, Qt.AspectRatioMode.KeepAspectRatio)
        width, height = (max(round(s, 1), figures.SHORTEST) for s in (size.width(), size.height()))
        return replace(style, size=(width, height), unit="cm")

    def figure(self, state: PlotState, style: FigureStyle) -> closing[Figure]:
        return closing(Figure(self.side_by_side, state, style, self.plots))

    def side_by_side(self, state: PlotState) -> QWidget:
        views = [make(state) for _, make in self.views]
        return views[0] if len(views) == 1 else holding(row(*views, spacing=8))
