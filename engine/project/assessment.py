"""How good a page's models are: true errors, validation, and what an edit has cost."""

from dataclasses import replace
from functools import partial

from ..analysis import metrics
from ..analysis.error import true_error
from ..analysis.leave_one_out import leave_one_out
from ..analysis.metrics import Predictions
from ..analysis.rechoosing import FoldColumns, Trials, columns_by_fold, validate_choices
from ..analysis.validation import cross_validate, cross_validate_by_refitting, scorable, split
from ..cached import cached_property
from ..data.dataset import Dataset
from ..data.encoding import encode
from ..data.row_choice import RowChoice
from ..jobs import job
from ..kinds import CLASSIFIERS
from ..messages import InputError, counted, quoted
from ..models import mixture
from ..models.decision import Decision
from ..models.kind import Kind
from ..models.mixture import MixtureFit
from ..models.model import Fit, Model
from ..models.settings import FitOptions, Selection
from ..scheduler import attempt
from ..sheets import formatted
from ..stats.outcomes import Outcomes
from . import selection
from .page import Edited, Imported, Stepping, TableSource, Validation
from .results import Results

METHODS: dict[Validation, str] = {
    "folds": "10-fold cross-validation",
    "leave-one-out": "Leave-one-out",
    "test": "Test file",
    "training": "Training rows (optimistic)",
}


class Assessment:
    """The figures by which a page's model, and its rivals, are judged."""

    def __init__(self, results: Results) -> None:
        self.results, self.page, self.settings = results, results.page, results.settings

    @property
    def rivals(self) -> tuple[Kind, ...]:
        """The classifiers to compare. One that needs a search joins only where it is wanted."""
        is_apt = self.page.truth is not None and self.page.truth.owners is not None
        return tuple(
            kind
            for kind in CLASSIFIERS
            if is_apt or kind is self.settings.kind or kind.uses_sums(FitOptions())
        )

    @property
    def compares_mixtures(self) -> bool:
        """Whether some rival can follow a class that is made of several Gaussians."""
        return not all(kind.uses_sums(FitOptions()) for kind in self.rivals)

    def true_error(self, kind: Kind | None) -> float:
        """Of a classifier fitted to the drawn sample. Without one, the Bayes error."""
        truth = self.results.truth
        model = kind.fit(self.results).model if kind else truth
        if model.numeric != truth.numeric:
            raise InputError("The fit leaves a column out.")
        return self.results.get(
            error_under, truth, model, self.settings.decision if kind else Decision()
        )

    @property
    def method(self) -> Validation:
        """A model made elsewhere can only be judged on the rows at hand."""
        source = self.page.source
        chosen = source.validation if isinstance(source, TableSource) else "folds"
        chosen = "folds" if chosen == "test" and self.page.test is None else chosen
        return "training" if self.page.is_imported and chosen != "test" else chosen

    @property
    def method_title(self) -> str:
        if self.method == "test" and self.page.test is not None:
            return f"Test file {quoted(self.page.test.name)}"
        own_rows = self.page.is_imported and self.method == "training"
        return "The rows of this table" if own_rows else METHODS[self.method]

    def predictions(self, kind: Kind) -> Predictions:
        results, method = self.results, self.method
        if self.settings.label is None:
            raise InputError("Choose a label column to compare the predictions with.")
        if method in ("training", "test"):
            model = results.model if kind is self.settings.kind else kind.fit(results).model
            if method == "test":
                data = results.get(scorable, self.test_data(model), self.test_data(results.model))
            else:
                data = self.scorable_rows(results.data_for(kind))
            return results.get(metrics.try_model, model, data)
        kind.fit(results)  # If it cannot be fitted, say why in the usual words.
        whole, options = results.data_for(kind), self.settings.options
        data = self.scorable_rows(whole)
        within, one_by_one = self.settings.within_classes, method == "leave-one-out"
        if one_by_one and not kind.uses_sums(options):
            raise InputError(
                f"{kind.title} would have to be searched for again for each row. "
                "Use cross-validation."
            )
        tunes = self._tunes(kind)
        if made := selection.in_force(self.page):
            trials, columns = self._selected_again(made, kind, one_by_one)
            return results.get(validate_choices, trials, columns, tunes, kind, options, within)
        if tunes:
            trials = Trials(data, one_by_one)
            return results.get(validate_choices, trials, None, tunes, kind, options, within)
        if one_by_one:
            return results.get(_leave_one_out, whole, data, kind, options)
        if not kind.uses_sums(options):
            folds = results.get(split, data)
            return results.get(cross_validate_by_refitting, folds, kind, options, within)
        # Naive Bayes counts blank rows towards its priors, so its folds must too.
        also = (0, whole) if kind.takes_categories and whole is not data else ()
        return results.get(cross_validate, results.get(split, data, *also), kind, options)

    def scorable_rows(self, data: Dataset) -> Dataset:
        """Rivals may read other columns, but are scored on the rows of the model in use."""
        return self.results.get(scorable, data, self.results.data)

    def _tunes(self, kind: Kind) -> bool:
        return self.settings.is_tuned and "shrinkage" in kind.options

    def _selected_again(
        self, made: Selection, kind: Kind, one_by_one: bool
    ) -> tuple[Trials, FoldColumns]:
        """Rivals share each fold's columns, and read only those that some fold has selected."""
        results, added = self.results, selection.added_by_hand(self.page, made)
        offered = self.scorable_rows(
            selection.on_columns(results, made.candidates).data_for(made.kind)
        )
        found = results.get(columns_by_fold, Trials(offered, one_by_one), made.kind)
        needed = frozenset(made.chosen).union(*found)
        features = (*(f for f in made.candidates if f.name in needed), *added)
        data = self.scorable_rows(selection.on_columns(results, features).data_for(kind))
        if self.settings.rows.missing == "drop":  # The folds are of the rows that had no gap.
            if offered.classes != results.data.classes:
                raise InputError("A class has no row with all the candidate columns. Use the gaps.")
            data = results.get(_with_rows_of, data, offered)
        names = {feature.name for feature in added}
        return Trials(data, one_by_one), tuple(chosen | names for chosen in found)

    @property
    def chosen_again(self) -> str:
        """A sentence on what validation chooses afresh; empty if there is nothing."""
        made = ["the stepwise selection"] * bool(selection.in_force(self.page))
        made += ["the choice of shrinkage"] * any(map(self._tunes, self.rivals))
        if not made or self.method in ("training", "test"):
            return ""
        return f"Each fold repeats {' and '.join(made)}."

    def test_data(self, model: Model) -> Dataset:
        if (test := self.page.test) is None:
            raise InputError("Choose a test file.")
        counts, label = self.settings.rows.counts, self.settings.class_label
        rows = RowChoice(counts=counts if counts in test else None)
        return self.results.get(encode, test, model.features, label, model.names, rows)

    def performance(self, kind: Kind) -> metrics.Performance:
        return self.results.get(metrics.performance, self.predictions(kind), self.settings.decision)

    @cached_property
    def roc(self) -> metrics.Roc:
        predictions = self.predictions(self.settings.kind)
        return self.results.get(metrics.roc, predictions, self.settings.decision.positive)

    def log_likelihood(self, model: Model) -> float:
        return self.settings.kind.log_likelihood(self.results, model)

    def as_fit(self) -> Fit:
        """The model in use, with its figures on these rows."""
        if not self.results.is_edited:
            return self.results.fit
        model, stats = self.results.model, self.results.stats
        return Fit(model, round(model.kind.rows_used(stats).sum()), self.log_likelihood(model))

    def standing(self) -> tuple[str, str]:
        """What the handles hold, and its figures."""
        results = self.results
        if self.page.is_drawn:
            return "True classes", f"{counted(results.size, 'row')} drawn from them"
        match self.page.state:
            case Imported(is_edited=is_edited):
                rows = "Not fitted to these rows" if self.page.has_rows else "No data"
                return "Edited" if is_edited else "Loaded model", rows
            case Stepping():
                reached = attempt(lambda: results.step.log_likelihood).shown_as(_in_full)
                return "EM, step by step", f"Log-likelihood {reached}"
            case Edited(model):
                return "Edited", self._losses(model)
        fit = results.fit
        return "Fitted", f"Log-likelihood {_in_full(fit.log_likelihood)}\nBIC {_in_full(fit.bic)}"

    def _losses(self, model: Model) -> str:
        """The figures of an edited model, each with its change from the fit's."""
        results = self.results

        def accuracies() -> list[float]:
            data = self.scorable_rows(results.data)
            asked = (
                partial(results.get, metrics.accuracy, one, data, self.settings.decision)
                for one in (model, results.fit.model)
            )
            return [ask() for ask in asked]

        attempt(lambda: results.fit)  # Or each frame of a drag would cancel a fit that is running.
        own = attempt(lambda: self.log_likelihood(model)).shown_as(_in_full)
        change = attempt(lambda: self.log_likelihood(model) - results.fit.log_likelihood)
        text = f"Log-likelihood {own} ({change.shown_as('{:+,.2f}'.format)})"
        if self.settings.kind.classifies:
            among = " if not rejected" * bool(self.settings.decision.reject)
            text += f"\nTraining accuracy{among} " + attempt(accuracies).shown_as(
                lambda both: f"{both[0]:.1%} ({100 * (both[0] - both[1]):+.1f})"
            )
        return text.replace("(-", "(−").replace("inf", "∞")

    def headline(self) -> str:
        """The one line that matters, for when the panels are hidden."""
        kind = self.settings.kind
        if self.page.is_drawn and kind.classifies:
            return (
                f"True error{' before rejection' * bool(self.settings.decision.reject)}:  "
                + ",  ".join(
                    f"{rival.title if rival else 'Bayes'} "
                    + attempt(partial(self.true_error, rival)).shown_as(
                        partial(formatted, digits=3)
                    )
                    for rival in (None, *self.rivals)
                )
            )
        standing, figures = self.standing()
        return f"{kind.title}, {standing.lower()}.  " + figures.replace("\n", ",  ")

    def optima(self) -> tuple[Fit, ...]:
        fit = self.results.fit
        return self.results.get(mixture.optima, fit) if isinstance(fit, MixtureFit) else (fit,)


def _with_rows_of(data: Dataset, other: Dataset) -> Dataset:
    return replace(data, classes=other.classes, y=other.y, counts=other.counts)


def _in_full(value: float) -> str:
    return formatted(value, 7)


def _error_size(truth: Model, model: Model, decision: Decision) -> float:
    if decision.weighs(model.names) and len(model.numeric) == 2:
        return 1.2e5 * len(truth.gaussians) * len(model.gaussians) ** 2
    is_sampled = model.owners is not None and len(model.numeric) == 2
    each = 1.5e5 * len(model.gaussians) if is_sampled else 6e3 * len(model.gaussians) ** 2
    return each * len(truth.gaussians)


@job("Scoring", _error_size)
def error_under(truth: Model, model: Model, decision: Decision) -> float:
    real, fitted = (Outcomes(one.gaussians, one.classes) for one in (truth, model))
    return true_error(real, decision.rule(model.names, fitted))


@job("Validating")
def _leave_one_out(whole: Dataset, scored: Dataset, kind: Kind, options: FitOptions) -> Predictions:
    return Predictions.of(scored, [(slice(None), leave_one_out(whole, kind, options))])
