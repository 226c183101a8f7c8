"""The page: everything that the user has given or chosen. All else is derived from it."""

from dataclasses import dataclass
from typing import Literal

from engine.analysis.projection import AxesChoice
from engine.data.table import Table
from engine.messages import Notes
from engine.models.model import Model
from engine.models.settings import Settings
from engine.models.timeline import Start

Validation = Literal["folds", "leave-one-out", "training", "test"]
Layer = Literal["shading", "boundary", "ellipses", "points", "densities", "weighted", "legend"]


@dataclass(frozen=True)
class Style:
    """Ties a class to its place in the palette, so that it keeps its look as others come and go."""

    name: str
    slot: int
    colour: str | None = None  # "#rrggbb", if the user chose one.


@dataclass(frozen=True)
class View:
    axes: AxesChoice = "columns"
    columns: tuple[str, ...] = ()  # The x and y, if chosen.
    hidden: frozenset[Layer] = frozenset({"densities"})
    styles: tuple[Style, ...] = ()
    box: tuple[tuple[float, float], ...] | None = None  # The zoom to open with.
    tab: str | None = None  # The tab to open with.


@dataclass(frozen=True)
class Run:
    """EM being stepped through by hand."""

    start: Start
    seed: int = 0
    step: int = 0  # In half-steps: odd ones are E, even ones M.


@dataclass(frozen=True)
class Page:
    settings: Settings = Settings()
    table: Table | None = None
    unlocked: bool = False  # Whether the table's rows may be edited.
    truth: Model | None = None  # The source of drawn data; beside a table, only a ghost.
    sample_size: int = 200
    sample_seed: int = 0
    parameters: Model | None = None  # Set by the user, in place of the fit.
    imported: Literal["fitted", "edited"] | None = None  # If they were made elsewhere, how.
    run: Run | None = None
    validation: Validation = "folds"
    test: Table | None = None
    probe: tuple[float, ...] | None = None  # In drawn coordinates.
    case: tuple[tuple[str, str], ...] = ()  # The cells of a row to try naive Bayes on.
    pinned: tuple[tuple[float, float], ...] = ()  # Candidate normals, as (μ, σ).
    view: View = View()
    hint: str = ""
    example: str | None = None  # The key of the example that this began as.
    notes: Notes = ()

    @property
    def is_drawn(self) -> bool:
        return self.table is None and self.truth is not None

    @property
    def has_rows(self) -> bool:
        return self.table is not None or self.truth is not None

    def style(self, name: str, index: int) -> Style:
        return next((s for s in self.view.styles if s.name == name), Style(name, index))
