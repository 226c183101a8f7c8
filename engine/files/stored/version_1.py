"""Project files of version 1, which held one page, and their migration to version 2."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from ...data.roles import two_values, words_per_cell
from ...data.table import Column, Markers, Table
from .schema import FORMAT, ColumnKind, ModelFile, Page, Record, TableSource

Json = dict[str, Any]  # Passed on as it is, for version 2's schema to check.

_FAMILIES = {"full": ("VVV", "EEE"), "diagonal": ("VVI", "EEI"), "spherical": ("VII", "EII")}
# What version 1 always did, or did when a file said nothing. Later defaults must not apply.
_COMPONENTS = 1, 9
_ROWS: Json = {"missing": "complete", "counts": None, "label_codes": []}
_CELLS = {"missing_codes": [], "reads_limits": False}
MARKERS = Markers(
    errors=(),
    missing_numbers=(
        *("?", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "unknown", "<na>"),
        *("n.a", "n.d.", "nd", "#n/a", "#na", "#nv", "#null!", "\\n"),
        *(".", "..", "-", "--", "---", "–", "—"),
    ),
    not_given=("nan", "null", "n/a", "#n/a", "<na>"),
    bound=r"^[<>≤≥]=?\s*[-+]?[0-9.,]+$",
)


class _Structure(Record, frozen=True):
    """A covariance family."""

    shape: Literal["full", "diagonal", "spherical"] = "full"
    shared: bool = False


class _Mixture(Record, frozen=True):
    """The settings of a mixture."""

    components: tuple[int, int] | None = None
    structure: _Structure = _Structure()
    seed: int = 0
    locks: tuple[Json, ...] = ()
    names: tuple[str, ...] = ()


class _Settings(Record, frozen=True):
    """The model and its options."""

    kind: str = "qda"
    label: str | None = None
    columns: tuple[Json, ...] = ()
    estimator: Json = msgspec.field(default_factory=dict)
    mixture: _Mixture = _Mixture()
    threshold: float = 0.5


class _Run(Record, frozen=True):
    """EM being stepped."""

    start: str
    seed: int = 0
    step: int = 0


class _Document(Record, frozen=True):
    """The one page. Which of its optional fields were set gave its source and its state."""

    settings: _Settings = _Settings()
    table: Json | None = None
    unlocked: bool = False
    truth: ModelFile | None = None
    sample_size: int = 200
    sample_seed: int = 0
    parameters: ModelFile | None = None
    imported: Literal["fitted", "edited"] | None = None
    run: _Run | None = None
    validation: str = "folds"
    test: Json | None = None
    probe: Any = None
    case: Any = ()
    pinned: Any = ()
    view: Json = msgspec.field(default_factory=dict)
    hint: str = ""
    notes: Any = ()


def migrated(content: Json) -> Json:
    old = msgspec.convert(content.get("document"), _Document)
    page = {
        "source": _source(old),
        "settings": _settings(old),
        "state": _state(old),
        "caption": old.hint,
        **{key: getattr(old, key) for key in ("probe", "case", "pinned", "view", "notes")},
    }
    tables = [table | {"markers": 1} for table in (old.table, old.table and old.test) if table]
    return {"format": FORMAT, "version": 2, "tables": tables, "pages": [page]}


def with_guessed_kinds(page: Page, tables: Sequence[Table]) -> Page:
    """The part of the migration that needs the cells."""
    if not isinstance(page.source, TableSource):
        return page
    table = tables[page.source.table]

    def guessed(name: str) -> ColumnKind | None:
        matters = name in table and (page.settings.model == "nb" or table[name].holds_text)
        return _guess_kind(table[name]) if matters else None

    columns = tuple(
        c if c.kind else replace(c, guessed_kind=guessed(c.name)) for c in page.settings.columns
    )
    return replace(page, settings=replace(page.settings, columns=columns))


def _guess_kind(column: Column) -> ColumnKind:
    if two_values(column):
        return "yes/no"
    if column.is_numeric:
        return "number"
    if column.values(1) == ():
        return "category"
    sample = column.text.drop_nulls().head(2_000)
    words, distinct = words_per_cell(sample), sample.n_unique()
    is_text = (words >= 2 and distinct > len(sample) / 2) or (words >= 4 and distinct > 20)
    return "text" if is_text else "category"


def _source(old: _Document) -> Json:
    if old.table:
        return {
            "type": "table",
            "table": 0,
            "unlocked": old.unlocked,
            "truth": old.truth,
            "validation": old.validation,
            "test": 1 if old.test else None,
        }
    if old.truth:
        return {
            "type": "drawn",
            "truth": old.truth,
            "size": old.sample_size,
            "seed": old.sample_seed,
        }
    return {"type": "none"}


def _state(old: _Document) -> Json:
    if old.run:
        start = old.parameters if old.run.start == "parameters" else old.run.start
        return {"type": "stepping", "start": start, "seed": old.run.seed, "step": old.run.step}
    if old.imported:
        model = old.parameters and old.parameters | {"limits_as_gaps": old.parameters["columns"]}
        return {"type": "imported", "model": model, "edited": old.imported == "edited"}
    return {"type": "edited", "model": old.parameters} if old.parameters else {"type": "fitted"}


def _settings(old: _Document) -> Json:
    settings, mixture = old.settings, old.settings.mixture
    family = _FAMILIES[mixture.structure.shape][mixture.structure.shared]
    titles = [
        f"{column['transform']}({column['name']})" if column.get("transform") else column["name"]
        for column in settings.columns
    ]
    named = {"names": mixture.names, "family": family, "columns": titles}
    # A mixture read every column as a number, two-valued ones too.
    cells = _CELLS | ({"kind": "number"} if settings.kind == "mixture" else {})
    return settings.estimator | {
        "model": settings.kind,
        "label": settings.label,
        "columns": [column | cells for column in settings.columns],
        **_ROWS,
        # With true classes, no range still means as many components as there are classes.
        "components": mixture.components or (None if old.truth else _COMPONENTS),
        "family": family,
        "seed": mixture.seed,
        "locks": mixture.locks,
        "component_names": [named] if mixture.names else [],
        "threshold": settings.threshold,
    }
