"""The calculator's sheet of parameters, and where on it each one stands."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...data.encoding import match_levels
from ...data.levels import ANSWERS
from ...data.numbers import missing_codes
from ...data.roles import Feature
from ...models.decision import verdicts
from ...stats.arrays import Floats, log
from ...stats.gaussians import Gaussians
from ..stored.model_file import SavedModel
from .workbook import HEADER, Book, Worksheet, put, width_for

RULED_OUT = -1e300  # Stands for the log of 0, as Excel has no infinity.
GAPS = ("?", "NA", "N/A", "NAN")


@dataclass(frozen=True)
class Choices:
    """The addresses of a column's values, and of the ways to type them."""

    levels: str
    spellings: str
    places: str  # Of each spelling among the levels, from 1. One past the last is a gap.


@dataclass(frozen=True)
class Shape:
    """The addresses of one component's correlations R, and of what is worked out from them."""

    correlations: str
    whitener: str  # A row of z-scores times this has the Mahalanobis distance as its length.
    log_determinant: str


def address(row: int, column: int, rows: int = 1, columns: int = 1, sheet: str = "Model") -> str:
    from xlsxwriter.utility import xl_range_abs  # noqa: PLC0415 - slow to import

    return f"{sheet}!{xl_range_abs(row, column, row + rows - 1, column + columns - 1)}"


class ModelSheet:
    """Writes the parameters as titled tables. Its attributes are their addresses."""

    def __init__(self, book: Book, sheet: Worksheet, saved: SavedModel) -> None:
        self._sheet, self._header, self._row = sheet, book.add_format(HEADER), 0
        self._over_numbers = book.add_format(HEADER | {"align": "right"})
        model, gaussians = saved.model, saved.model.gaussians
        names, titles = model.component_names, [feature.title for feature in model.numeric]
        sheet.set_column(0, 0, 44)
        sheet.set_column(1, max(len(titles), len(names) + 1), width_for("ln(weight)", *titles))

        top = self._table("Class", ["Prior"], model.outcomes, model.outcome_priors[:, None])
        self.outcomes = address(top, 0, len(model.outcomes))
        weights = np.append(gaussians.priors, model.noise.prior if model.noise else [])
        everyone = (*names, *model.outcomes[len(model.names) :])
        self.log_weights = self._rows("Component", ["ln(weight)"], everyone, _ln(weights)[:, None])
        if len(model.outcomes) == 2:
            positive = model.outcomes[saved.decision.order(model.outcomes)[1]]
            level = [[saved.decision.cut(model.outcomes)]]
            (self.threshold,) = self._rows("Predicted above", ["Threshold"], [positive], level)
        if saved.decision.weighs(model.outcomes):
            losses, said = saved.decision.matrix(model.names).T, model.names
            self.losses = self._rows(
                "Loss of predicting (down) for the true class", said, said, losses
            )
        if saved.decision.reject:
            word, level = verdicts(model.outcomes)[-1], [[saved.decision.reject]]
            top = self._table("If every posterior is under", ["Level"], [word], level)
            self.rejected, self.level = address(top, 0), address(top, 1)
        if titles:
            self.means = self._rows("Mean", titles, names, gaussians.means)
            self.deviations = self._rows("Standard deviation", titles, names, gaussians.deviations)
        if titles and model.noise:
            widths = model.noise.log_widths[None]
            (self.noise_widths,) = self._rows("Noise", titles, ["ln(width of its box)"], widths)
        self.shapes: list[Shape] = []  # None are needed if the columns are independent.
        if titles and not gaussians.is_diagonal:
            self.identity = self._matrix("Identity", titles, np.eye(len(titles)))
            owners = ["all"] if gaussians.is_shared else names
            self.shapes = [self._shape(n, titles, gaussians[[k]]) for k, n in enumerate(owners)]
            self.shapes *= len(names) // len(owners)
        self.log_chances: list[list[str]] = []  # By discrete column, and then by component.
        for column in model.discrete:
            levels = column.feature.levels
            chances = np.vstack([column.phi, np.full(len(levels), 1 / max(len(levels), 1))])
            logs = np.vstack([_ln(chances[: len(everyone)].T), np.zeros(len(everyone))])
            top = self._table(f"ln P({column.feature.name})", everyone, [*levels, "(gap)"], logs)
            self.log_chances.append([address(top, k + 1, len(logs)) for k in range(len(everyone))])
        self.codes = {
            f.name: self._rows(f.name, [""] * len(codes), ["Means no answer"], [codes])[0]
            for f in model.numeric
            if not f.levels and (codes := missing_codes(f))
        }
        self.choices = {
            f.name: self._choices(f) for f in model.features if f.levels or f.kind != "number"
        }

    def _table(
        self,
        title: str,
        columns: Sequence[str],
        names: Sequence[str | float],
        values: Floats | Iterable[Sequence[float]],
    ) -> int:
        """Gives the row of its first values."""
        top = self._row + 1
        put(self._sheet, top - 1, 0, title, self._header)
        for place, text in enumerate(columns, 1):
            put(self._sheet, top - 1, place, text, self._over_numbers)
        for row, (name, line) in enumerate(zip(names, values, strict=True), top):
            for place, value in enumerate([name, *map(float, line)]):
                put(self._sheet, row, place, value)
        self._row = top + len(names) + 1
        return top

    def _rows(
        self,
        title: str,
        columns: Sequence[str],
        names: Sequence[str],
        values: Floats | Iterable[Sequence[float]],
    ) -> list[str]:
        top = self._table(title, columns, names, values)
        return [address(top + row, 1, 1, len(columns)) for row in range(len(names))]

    def _matrix(self, title: str, names: Sequence[str], values: Floats) -> str:
        return address(self._table(title, names, names, values), 1, len(names), len(names))

    def _shape(self, name: str, titles: Sequence[str], one: Gaussians) -> Shape:
        scales = one.deviations[0]
        log_determinant = one.log_determinants - 2 * np.log(scales).sum()
        correlations = one.covariances[0] / scales / scales[:, None]
        return Shape(
            self._matrix(f"Correlations R of {name}", titles, correlations),
            self._matrix(f"Inverse root of R of {name}", titles, (one.whiteners[0] * scales).T),
            self._rows(f"R of {name}", [""], ["ln(determinant)"], [log_determinant.tolist()])[0],
        )

    def _choices(self, feature: Feature) -> Choices:
        spellings = _spellings(feature)
        places = [[place + 1] for place in spellings.values()]
        top = self._table(f"Ways to type {feature.name}", ["Value"], list(spellings), places)
        return Choices(
            address(top, 0, max(len(feature.levels), 1)),
            address(top, 0, len(places)),
            address(top, 1, len(places)),
        )


def _spellings(feature: Feature) -> dict[str | float, int]:
    """The levels, and then other likely ways to type them, each matched as in scoring."""
    levels, codes = feature.levels, [f"{code:.15g}" for code in feature.codes or ()]
    numbers = [f"{float(n):.15g}" for n in levels if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", n)]
    words = [*levels, *ANSWERS, *GAPS]
    cases = (case(w) for case in (str.lower, str.upper, str.capitalize, str.title) for w in words)
    tried = list(dict.fromkeys([*levels, *numbers, *codes, *cases]))
    found: dict[str | float, int] = {}
    for text, place in zip(tried, match_levels(tried, levels), strict=True):
        if place >= 0 or text in codes or text.upper() in GAPS:
            found[text] = place if place >= 0 else len(levels)
    # As numbers too, which Excel writes with the decimal mark of whoever opens the file.
    return found | {float(n): found[n] for n in (*numbers, *codes) if "." in n and n in found}


def _ln(chances: Floats) -> Floats:
    return np.maximum(log(chances), RULED_OUT)
