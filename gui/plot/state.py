"""What a plot is handed to draw."""

from dataclasses import dataclass, field
from typing import Literal

from engine.cached import cached_property
from engine.derivations import Mark
from engine.project.assessment import Assessment
from engine.project.explanation import Explanation
from engine.project.page import Page
from engine.project.results import Results
from engine.project.scene import NO_ROWS, Scene
from engine.stats.arrays import Ints
from gui.theme import Theme

Tool = Literal["handles", "lasso", "add", "move", "relabel", "erase"]


@dataclass(frozen=True, eq=False)
class PlotState:
    """A scene, and how it is being looked at. Only the scene is required."""

    scene: Scene
    theme: Theme = field(default_factory=Theme)
    selection: Ints = field(default_factory=lambda: NO_ROWS)  # (rows,)
    tool: Tool = "handles"
    brush: str = "A"  # The class that painted points get.
    in_gesture: bool = False  # A drag is under way, so the axes must hold still.
    opened: int = 0  # When this number changes, the plot fits its view afresh.
    wants_probe: bool = False  # Show the probe even if the user has not placed it.
    is_figure: bool = False  # For export: no handles, and no pixmaps in place of shapes.
    shared_explanation: Explanation | None = None  # Saves each plot from working out its own.
    pointed: Mark | None = None  # To light up, for a term of the working.
    is_moving: bool = False  # Another frame follows at once, so this one may be drawn in haste.

    @property
    def page(self) -> Page:
        return self.scene.page

    @property
    def results(self) -> Results:
        return self.scene.results

    @cached_property
    def assessment(self) -> Assessment:
        return Assessment(self.scene.results)

    @cached_property
    def explanation(self) -> Explanation:
        lone_row = int(self.selection[0]) if len(self.selection) == 1 else None
        return self.shared_explanation or Explanation(self.scene, lone_row)
