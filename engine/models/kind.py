"""What every kind of model answers for. The kinds themselves are in `engine.kinds`."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol, TypeVar, TypeVarTuple

from ..data.dataset import Dataset
from ..messages import Notes
from ..sheets import Sheet
from ..stats.arrays import Floats
from ..stats.families import VVV
from ..stats.family import Family

if TYPE_CHECKING:
    from .grid import SavedSearch
    from .mixture_data import MixtureData
    from .model import Fit, Model
    from .settings import FitOptions, MixtureSettings, Settings
    from .sufficient_stats import SufficientStats

Answer = TypeVar("Answer")
Arguments = TypeVarTuple("Arguments")


class Pipeline(Protocol):
    """What a kind may ask of the page that it is fitted on."""

    @property
    def settings(self) -> "Settings": ...
    @property
    def components(self) -> tuple[int, int]: ...
    @property
    def pinned(self) -> tuple[tuple[float, float], ...]: ...
    @property
    def search(self) -> "SavedSearch | None": ...
    @property
    def fit(self) -> "Fit": ...
    @property
    def draggable(self) -> "Model": ...
    def data_for(self, kind: "Kind") -> Dataset: ...
    def stats_for(self, kind: "Kind") -> "SufficientStats": ...
    def get(self, function: Callable[[*Arguments], Answer], *arguments: *Arguments) -> Answer: ...


class Kind:
    """One kind of model: its options, what it can do, its fit, and the sheets that explain it."""

    key: str  # As in `--model` and in files.
    title: str
    tip: str
    options: tuple[str, ...] = ()  # Those of the fit that have an effect.
    family: Family = VVV  # Unless that is one of its options.
    classifies = False  # It learns from a label.
    finds_components = False  # Without labels; their number is the user's to choose.
    has_one_class = False
    takes_categories = False  # Answers, categories and words, beside numbers.

    def __repr__(self) -> str:
        return self.key

    def fit(self, pipeline: Pipeline) -> "Fit":
        raise NotImplementedError

    def best_so_far(self, pipeline: Pipeline) -> "Model | None":
        """To show while a long fit is on its way."""
        return None

    def uses_em(self, settings: "Settings") -> bool:
        """Whether the fit is one run of EM, which can be stepped."""
        return False

    def em_rows(self, pipeline: Pipeline) -> tuple["MixtureData", Family]:
        raise NotImplementedError

    def uses_sums(self, options: "FitOptions") -> bool:
        """If so a classifier is validated by `estimate`, and otherwise by `learn`."""
        return True

    def learn(self, data: Dataset, options: "FitOptions", within: "MixtureSettings") -> "Model":
        raise NotImplementedError

    def log_likelihood(self, pipeline: Pipeline, model: "Model") -> float:
        """Of the page's rows, under any model of this kind."""
        raise NotImplementedError

    def stats(self, pipeline: Pipeline) -> "SufficientStats | None":
        """The sums behind the fit, if they are not simply those of each class's own rows."""
        return None

    def rows_used(self, stats: "SufficientStats") -> Floats:
        """Of each class."""
        return stats.observed

    def estimate(self, stats: "SufficientStats", options: "FitOptions") -> tuple["Model", Notes]:
        """The fit from sums alone."""
        raise NotImplementedError

    def held_out_densities(
        self, data: Dataset, stats: "SufficientStats", model: "Model", options: "FitOptions"
    ) -> Floats | None:
        """Log densities, (classes, rows), each row left out of its fit. NaN or None: refit."""
        return None

    def summary_sheets(self, pipeline: Pipeline) -> Iterable[Sheet]:
        """The working that comes before Bayes' rule, on a page with rows."""
        return ()

    def form_sheets(
        self, pipeline: Pipeline, model: "Model", x: Floats | None, row: int | None
    ) -> Iterable[Sheet]:
        """Other ways to write any model of this kind, worked at `x`: a `row`, or the probe."""
        return ()

    def estimation_sheets(self, pipeline: Pipeline) -> Iterable[Sheet]:
        """From the rows to the fit."""
        return ()
