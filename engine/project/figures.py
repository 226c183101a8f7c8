"""The size of a figure, and the styles that a page keeps for its plots."""

from dataclasses import replace

from .page import Page
from .view import FigureStyle

CENTIMETRES = {"cm": 1.0, "in": 2.54}  # In each unit.
SHORTEST, LONGEST = 1.0, 100.0  # A side, in centimetres.
USUAL = 16.0, 11.0  # Centimetres: the width of the text on A4 or Letter paper.


def centimetres(style: FigureStyle) -> tuple[float, float]:
    if style.size is None:
        return USUAL
    width, height = (min(max(s * CENTIMETRES[style.unit], SHORTEST), LONGEST) for s in style.size)
    return width, height


def plot_key(name: str, x_title: str, y_title: str) -> str:
    """What a style is kept under. Words written for one pair of axes would mislabel another."""
    return "\n".join((name, x_title, y_title))


def style_of(page: Page, key: str) -> FigureStyle:
    """The style kept for a plot, or else its latest on other axes, without the words."""
    name = key.partition("\n")[0]
    alike = [style for style in page.view.figures if style.plot.partition("\n")[0] == name]
    if own := next((style for style in alike if style.plot == key), None):
        return own
    if alike:
        return replace(alike[-1], plot=key, title="", x_title=None, y_title=None)
    return FigureStyle(key)


def with_style(page: Page, style: FigureStyle) -> Page:
    others = (kept for kept in page.view.figures if kept.plot != style.plot)
    return replace(page, view=replace(page.view, figures=(*others, style)))
