"""A model's means, spreads and correlations on all of its columns, and edits of them."""

import numpy as np

from ..analysis.projection import onto_columns
from ..models.locks import Parameter
from ..models.model import Model
from ..sheets import Sheet
from ..stats.arrays import Floats
from . import edits
from .page import Page

PARTS: dict[Parameter, str] = {"means": "Mean μ", "covariances": "SD σ"}


class ParameterTable:
    """A row for each numeric column, and for each component a mean and a standard deviation."""

    def __init__(self, model: Model) -> None:
        self.model, self.names, gaussians = model, model.component_names, model.gaussians
        order = model.classes.argsort(kind="stable")
        self.columns = [(component, part) for component in order.tolist() for part in PARTS]
        both = np.stack([gaussians.means[order].T, gaussians.deviations[order].T], axis=-1)
        self.values: Floats = both.reshape(len(model.numeric), len(self.columns))

    def title(self, column: int) -> str:
        component, part = self.columns[column]
        return f"{self.names[component]}: {PARTS[part]}"

    def sheet(self, rows: list[int], columns: list[int]) -> Sheet:
        lines = [[self.model.numeric[r].title, *self.values[r, columns].tolist()] for r in rows]
        return Sheet("", ["Column", *map(self.title, columns)], lines)

    def with_value(self, page: Page, row: int, column: int, value: float) -> Page:
        """What the family ties to the cell changes with it. Correlations stay as they are."""
        (component, part), model = self.columns[column], self.model
        line = onto_columns((model.numeric[row],))
        if part == "means":
            return edits.with_parameters(page, line.with_mean(model, component, np.array([value])))
        return edits.with_parameters(page, line.with_deviation(model, component, 0, value))


def has_correlations(model: Model) -> bool:
    families = model.families or (model.family,)
    return len(model.numeric) > 1 and any(family.shape == "full" for family in families)


def shares_correlations(model: Model) -> bool:
    """Whether they are the same in every component, whatever the rows."""
    return not model.families and model.family.code[1:] == "EE"


def correlated_component(page: Page, model: Model) -> int:
    """The one whose correlations are shown."""
    names, chosen = model.component_names, page.view.correlations_of
    return names.index(chosen) if chosen in names else 0


def correlations(covariance: Floats) -> Floats:
    deviations = np.sqrt(covariance.diagonal())
    return np.asarray(covariance / deviations / deviations[:, None])
