"""How a page is shown. Nothing here changes a result."""

from dataclasses import dataclass
from typing import Literal

from ..analysis.projection import AxesChoice
from ..data.headings import Heading
from ..models.noise import NOISE

ViewName = Literal["Plane", "Pairs", "Profile", "Parameters", "Surface", "Rows"]
Layer = Literal[
    "shading", "boundary", "ellipses", "points", "densities", "weighted", "legend",
    "grid", "fitted", "arrows", "probe", "histogram", "below",
]  # fmt: skip
OverlayName = Literal[
    "marginals", "conditional", "eigenvectors", "beside", "fan", "logistic", "k-means"
]
LegendPlace = Literal["auto", "top left", "top right", "bottom left", "bottom right", "none"]


@dataclass(frozen=True)
class Style:
    """Ties a class to its place in the palette, so that it keeps its look as others come and go."""

    name: str
    slot: int
    colour: str | None = None  # "#rrggbb", if the user chose one.


NOISE_STYLE = Style(NOISE, -2, "#858585")  # Its slot is outside the palette, and means a cross.


@dataclass(frozen=True)
class ProfileLook:
    """The choices of the Profile view."""

    standardised: bool = True
    by_separation: bool = False  # The columns that separate best come first.
    rows: bool = False  # Drawn faintly behind.


@dataclass(frozen=True)
class FigureStyle:
    """How one plot is exported. An axis title of None is the plot's own."""

    plot: str
    title: str = ""
    x_title: str | None = None
    y_title: str | None = None
    legend: LegendPlace = "auto"
    size: tuple[float, float] | None = None  # In `unit`.
    unit: Literal["cm", "in"] = "cm"
    dpi: int = 300
    greyscale: bool = False


@dataclass(frozen=True)
class View:
    """All the choices of how to show a page."""

    axes: AxesChoice = "columns"
    columns: tuple[str, ...] = ()  # The x and y, if chosen.
    hidden: frozenset[Layer] = frozenset({"densities"})
    styles: tuple[Style, ...] = ()
    box: tuple[tuple[float, float], ...] | None = None  # The zoom to open with.
    tab: str | None = None  # The tab, or the section of Results, to open with.
    headings: tuple[Heading, ...] = ()  # Of the columns that were renamed or given a unit.
    shown: ViewName = "Plane"  # The view to open with.
    slice_row: int | None = None  # The id of the row that the plane cuts through.
    pairs: tuple[str, ...] = ()  # The columns of the Pairs view, if chosen.
    profile: ProfileLook = ProfileLook()
    figures: tuple[FigureStyle, ...] = ()
    conditional: tuple[str, float] | None = None  # The title of the x axis, and the slice's place.
    angle: tuple[float, float] = (-30.0, 28.0)  # The surface's turn and tilt, in degrees.
    correlations_of: str | None = None  # The component in the heat map, if chosen.
    overlays: frozenset[OverlayName] = frozenset()  # Those that are on.
    requested: frozenset[str] = frozenset()  # The slow parts of Results that were asked for.
