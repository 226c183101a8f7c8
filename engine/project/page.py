"""A project and its pages: all that the user has given or chosen. The rest is derived."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ..data.conditions import Condition
from ..data.headings import Heading
from ..data.table import Table
from ..kinds.qda import QDA
from ..messages import Notes, quoted
from ..models.grid import SavedSearch
from ..models.model import Model
from ..models.settings import Settings
from ..models.timeline import Start
from .slide import Slide
from .view import Style, View

Validation = Literal["folds", "leave-one-out", "training", "test"]


@dataclass(frozen=True)
class NoData:
    """The source of a model that stands alone."""


@dataclass(frozen=True)
class DrawnSample:
    """Rows drawn from true classes, which the handles hold."""

    truth: Model
    size: int = 200
    seed: int = 0


@dataclass(frozen=True)
class TableSource:
    """Rows that were read, typed or kept from a drawn sample."""

    table: Table
    unlocked: bool = False  # Whether the rows may be edited.
    truth: Model | None = None  # What a kept sample was drawn from. It is shown, but not used.
    validation: Validation = "folds"
    test: Table | None = None


Source = NoData | DrawnSample | TableSource


@dataclass(frozen=True)
class Fitted:
    """The model is the fit to the page's rows."""


@dataclass(frozen=True)
class Edited:
    """The user's own parameters stand in place of the fit."""

    model: Model


@dataclass(frozen=True)
class Imported:
    """A model that was made elsewhere, and is not refitted when the rows change."""

    model: Model
    loaded: Model  # As it arrived. Derived axes come from this, so they hold still in a drag.
    is_edited: bool = False


@dataclass(frozen=True)
class Stepping:
    """EM is being stepped through by hand."""

    start: Start | Model
    seed: int = 0
    step: int = 0  # In half-steps: odd ones are E, even ones M.


State = Fitted | Edited | Imported | Stepping


@dataclass(frozen=True)
class Page:
    """Data, a model of it, and a view of both."""

    source: Source = NoData()
    settings: Settings = Settings(QDA)
    state: State = Fitted()
    probe: tuple[float, ...] | None = None  # In drawn coordinates.
    case: tuple[tuple[str, str], ...] = ()  # The cells of a row to try naive Bayes on.
    pinned: tuple[tuple[float, float], ...] = ()  # Candidate normals, as (μ, σ).
    view: View = View()
    title: str = ""
    caption: str = ""
    notes: Notes = ()  # What was guessed when the table was opened.
    search: SavedSearch | None = None  # As it was saved, to spare Automatic its work.
    slide: Slide = Slide()

    @property
    def table(self) -> Table | None:
        return self.source.table if isinstance(self.source, TableSource) else None

    @property
    def test(self) -> Table | None:
        return self.source.test if isinstance(self.source, TableSource) else None

    @property
    def unlocked(self) -> bool:
        return isinstance(self.source, TableSource) and self.source.unlocked

    @property
    def truth(self) -> Model | None:
        return None if isinstance(self.source, NoData) else self.source.truth

    @property
    def is_drawn(self) -> bool:
        return isinstance(self.source, DrawnSample)

    @property
    def has_rows(self) -> bool:
        return not isinstance(self.source, NoData)

    @property
    def is_imported(self) -> bool:
        return isinstance(self.state, Imported)

    @property
    def runs_em(self) -> bool:
        return self.has_rows and self.settings.kind.uses_em(self.settings)

    @property
    def stepping(self) -> Stepping | None:
        return self.state if isinstance(self.state, Stepping) else None

    @property
    def parameters(self) -> Model | None:
        """Those that the user set or loaded."""
        match self.state:
            case Edited(model) | Imported(model) | Stepping(Model() as model):
                return model
        return None

    @property
    def name(self) -> str:
        """Its title or, without one, what it holds."""
        data = "drawn sample" if self.is_drawn else "no data"
        data = data if self.table is None else self.table.name
        return self.title or f"{self.settings.kind.title}, {data}"

    def looking_like(self, other: "Page") -> "Page":
        """With the other's view and tab, and its zoom if that is of the same axes."""
        own, seen = ((p.view.axes, p.view.columns, p.settings.columns) for p in (self, other))
        box = other.view.box if own == seen else None
        view = replace(self.view, shown=other.view.shown, tab=other.view.tab, box=box)
        return replace(self, view=view)

    def heading(self, column: str) -> Heading:
        return next((h for h in self.view.headings if h.column == column), Heading(column, column))

    def in_words(self, condition: Condition) -> str:
        return condition.in_words(self.heading(condition.column).name)

    @property
    def reasons(self) -> tuple[str, ...]:
        """For leaving a row out, in the order of `LeftOut`."""
        unmet = (f"Fails {quoted(self.in_words(one))}" for one in self.settings.rows.conditions)
        return *unmet, "Excluded by hand"

    def style(self, name: str, index: int) -> Style:
        return next((s for s in self.view.styles if s.name == name), Style(name, index))


class PageKey:
    """Tells a page from the others as it is edited and moved. It is not stored."""


@dataclass(frozen=True)
class Project:
    """Pages in order, one of which is open. They may share a table."""

    pages: tuple[Page, ...]
    current: int = 0
    example: str | None = None  # The key of the built-in example that this began as.
    keys: tuple[PageKey, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.keys) != len(self.pages):
            object.__setattr__(self, "keys", tuple(PageKey() for _ in self.pages))

    @staticmethod
    def of(page: Page) -> "Project":
        return Project((page,))

    @property
    def page(self) -> Page:
        return self.pages[self.current]

    @property
    def key(self) -> PageKey:
        return self.keys[self.current]

    @property
    def work(self) -> tuple[Page, ...]:
        """The pages, apart from which is open and how each is being looked at."""
        return tuple(page.looking_like(Page()) for page in self.pages)

    def with_page(self, page: Page) -> "Project":
        """With `page` in place of the open one."""
        pages = (*self.pages[: self.current], page, *self.pages[self.current + 1 :])
        return replace(self, pages=pages)
