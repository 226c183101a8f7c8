"""The project file's JSON, in the current version.

These records are the format. They share nothing with the classes that the program works with, so
those can be renamed freely. A default here is part of the format too: it must never change once
released. Any other change needs a new version, with a migration like that in `version_1.py`.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

FORMAT, VERSION = "covary-project", 3

Natural = Annotated[int, Meta(ge=0)]
Number = Annotated[float, Meta(gt=-1e200, lt=1e200)]
Positive = Annotated[float, Meta(gt=0, lt=1e200)]
Count = Annotated[int, Meta(ge=1, le=50)]
ColumnKind = Literal["number", "yes/no", "category", "text"]
ModelFile = dict[str, Any]  # As in a model file, which has a version of its own.


class Record(Struct, forbid_unknown_fields=True, frozen=True):
    """A key that is not known is an error, and never passed over."""


class Table(Record, frozen=True):
    """A table's names. Its cells are Parquet files in the same archive."""

    name: str
    member: str
    columns: tuple[str, ...]
    notes: tuple[str, ...] = ()
    decimal_commas: tuple[int, ...] = ()  # The columns that were written with them.
    spellings: str | None = None  # The member with the cells that were written in another way.
    ids: str | None = None  # The member with the rows' ids, if rows have been deleted.
    markers: Literal[1, 2] = 2  # The version whose marks for missing cells and limits apply.
    separator: str | None = None  # Of the text that it was read from.


class NoData(Record, tag="none", frozen=True):
    """A page with only a model."""


class DrawnSample(Record, tag="drawn", frozen=True):
    """A page whose rows are drawn from true classes."""

    truth: ModelFile
    size: Annotated[int, Meta(ge=2, le=10_000_000)] = 200
    seed: Natural = 0


class TableSource(Record, tag="table", frozen=True):
    """A page whose rows are one of the project's tables, given by its place among them."""

    table: Natural
    unlocked: bool = False
    truth: ModelFile | None = None
    validation: Literal["folds", "leave-one-out", "training", "test"] = "folds"
    test: Natural | None = None


class Fitted(Record, tag="fitted", frozen=True):
    """The model is fitted when the page opens."""


class Edited(Record, tag="edited", frozen=True):
    """The user's own parameters."""

    model: ModelFile


class Imported(Record, tag="imported", frozen=True):
    """A model that was made elsewhere."""

    model: ModelFile
    edited: bool = False


class Stepping(Record, tag="stepping", frozen=True):
    """A run of EM, from a named start or from given parameters."""

    start: Literal["k-means++", "random rows", "labels"] | ModelFile
    seed: Natural = 0
    step: Natural = 0


class Column(Record, frozen=True):
    """How one column is modelled."""

    name: str
    kind: ColumnKind | None = None
    transform: Literal["log", "asinh"] | None = None
    levels: tuple[str, ...] = ()
    missing_codes: tuple[Number, ...] | None = None
    floor: Number | None = None
    ceiling: Number | None = None
    reads_limits: bool = True
    # What it was taken for, if no kind was chosen. It holds even if a later guess would differ.
    guessed_kind: ColumnKind | None = None


class Lock(Record, frozen=True):
    """A parameter of a mixture that is held still."""

    component: Natural
    part: Literal["priors", "means", "covariances"]
    values: tuple[float, ...]


class ComponentNames(Record, frozen=True):
    """The names of the components of one mixture."""

    names: tuple[str, ...]
    family: str
    columns: tuple[str, ...]
    profile: tuple[tuple[str, tuple[Number, ...]], ...] = ()


class Condition(Record, frozen=True):
    """One condition of the filter."""

    column: str
    test: Literal["<", "≤", "=", "≠", "≥", ">", "is one of", "contains", "is empty", "is not empty"]
    number: Number = 0.0
    values: tuple[str, ...] = ()
    missing_codes: tuple[Number, ...] = ()


class Selection(Record, frozen=True):
    """The stepwise selection that a page's columns came from."""

    model: str
    label: str
    candidates: tuple[Column, ...]
    chosen: tuple[str, ...]


class Settings(Record, frozen=True):
    """The model, and every choice that decides its fit."""

    model: str
    label: str | None = None
    columns: tuple[Column, ...] = ()
    divisor: Literal["mle", "unbiased"] = "mle"
    priors: Literal["shares", "equal"] | tuple[tuple[str, float], ...] = "shares"
    smoothing: Annotated[float, Meta(ge=0, le=1e9)] = 1.0
    shrinkage: Annotated[float, Meta(ge=0, le=2)] = 0.0
    components: tuple[Count, Count] | None = None
    family: str | None = "VVV"  # None is Automatic.
    noise: bool | None = None
    standardised: bool = False
    class_components: tuple[Count, Count] | None = None  # These three are for MDA.
    class_family: str | None = None
    class_seed: Natural = 0
    unlabelled: Literal["use", "ignore"] = "ignore"
    seed: Natural = 0
    locks: tuple[Lock, ...] = ()
    component_names: tuple[ComponentNames, ...] = ()
    threshold: float = 0.5
    positive: str | None = None
    losses: tuple[tuple[str, str, float], ...] = ()  # True class, predicted class, loss.
    reject: float = 0.0
    threshold_held: bool = False
    missing: Literal["use", "drop", "complete"] = "use"
    counts: str | None = None
    conditions: tuple[Condition, ...] = ()
    excluded: bytes = b""  # In base64, a bit for each row's id, from the highest of each byte.
    label_codes: tuple[float, ...] | None = None
    selection: Selection | None = None
    tuned_shrinkage: Annotated[float, Meta(ge=0, le=2)] | None = None


class Style(Record, frozen=True):
    """A class's place in the palette, and any colour of its own."""

    name: str
    slot: int
    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")] | None = None


class Heading(Record, frozen=True):
    """The name and unit that a column is shown with."""

    column: str
    name: str
    unit: str = ""


Layer = Literal[
    "shading", "boundary", "ellipses", "points", "densities", "weighted", "legend",
    "grid", "fitted", "arrows", "probe", "histogram", "below",
]  # fmt: skip
Overlay = Literal[
    "marginals", "conditional", "eigenvectors", "beside", "fan", "logistic", "k-means"
]
Length = Annotated[float, Meta(gt=0, le=1000)]


class Profile(Record, frozen=True):
    """The choices of the Profile view."""

    standardised: bool = True
    by_separation: bool = False
    rows: bool = False


class Figure(Record, frozen=True):
    """How one plot is exported."""

    plot: str
    title: str = ""
    x_title: str | None = None
    y_title: str | None = None
    legend: Literal["auto", "top left", "top right", "bottom left", "bottom right", "none"] = "auto"
    size: tuple[Length, Length] | None = None
    unit: Literal["cm", "in"] = "cm"
    dpi: Annotated[int, Meta(ge=1, le=2400)] = 300
    greyscale: bool = False


class View(Record, frozen=True):
    """How a page is shown."""

    axes: Literal["best", "columns", "discriminant", "principal"] = "columns"
    columns: tuple[str, ...] = ()
    hidden: tuple[Layer, ...] = ("densities",)
    styles: tuple[Style, ...] = ()
    box: tuple[tuple[Number, Number], ...] | None = None
    tab: str | None = None
    headings: tuple[Heading, ...] = ()
    shown: Literal["Plane", "Pairs", "Profile", "Parameters", "Surface", "Rows"] = "Plane"
    slice_row: Natural | None = None
    pairs: tuple[str, ...] = ()
    profile: Profile = Profile()
    figures: tuple[Figure, ...] = ()
    conditional: tuple[str, Number] | None = None
    angle: tuple[Number, Annotated[float, Meta(ge=0, le=90)]] = (-30.0, 28.0)
    correlations_of: str | None = None
    overlays: tuple[Overlay, ...] = ()
    requested: tuple[str, ...] = ()


class Cell(Record, frozen=True):
    """The figures of one family with one number of components."""

    family: str
    components: Count
    bic: Number
    aic: Number
    icl: Number | None = None
    spurious: bool = False
    entropy: Number | None = None
    smallest: Number | None = None
    rough: bool = False


class Search(Record, frozen=True):
    """What Automatic compared and chose. It is used only while its fingerprint holds."""

    fingerprint: str  # SHA-256 of the rows, the columns and the settings of the search.
    cells: tuple[Cell, ...]
    model: ModelFile
    rows: Annotated[int, Meta(ge=1)]
    log_likelihood: Number
    notes: tuple[str, ...] = ()


class Slide(Record, frozen=True):
    """How a page is presented."""

    controls: tuple[str, ...] | None = None
    section: str | None = None
    part: str = ""
    hides_answers: bool = False


class Page(Record, frozen=True):
    """Data, a model and a view."""

    source: NoData | DrawnSample | TableSource
    settings: Settings
    state: Fitted | Edited | Imported | Stepping = Fitted()
    probe: tuple[Number, ...] | None = None
    case: tuple[tuple[str, str], ...] = ()
    pinned: tuple[tuple[Number, Positive], ...] = ()
    view: View = View()
    title: str = ""
    caption: str = ""
    notes: tuple[str, ...] = ()
    search: Search | None = None
    slide: Slide = Slide()


class Project(Record, frozen=True):
    """The whole of `project.json`."""

    format: str
    version: int
    pages: Annotated[tuple[Page, ...], Meta(min_length=1)]
    tables: tuple[Table, ...] = ()
    current: Natural = 0
