"""How good the page's models are: true errors, validation, and what an edit has cost."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.analysis import metrics
from engine.analysis.error import true_error
from engine.analysis.leave_one_out import leave_one_out
from engine.analysis.metrics import Predictions
from engine.analysis.scoring import Scored, score
from engine.analysis.validation import cross_validate, split
from engine.cached import cached_property
from engine.data.dataset import Dataset, encode
from engine.messages import InputError, counted, quoted
from engine.models import mixture
from engine.models.decision import Decision
from engine.models.mixture import MixtureFit
from engine.models.model import Fit, Model
from engine.models.settings import CLASSIFIERS, TITLES, FitOptions, Kind
from engine.project.cache import Pending
from engine.project.page import Validation
from engine.project.results import SLOW
from engine.project.scene import Scene
from engine.sheets import Cell, Sheet, formatted, percent
from engine.stats.arrays import Ints
from engine.stats.family import FAMILIES, Family

METHODS: dict[Validation, str] = {
    "folds": "10-fold cross-validation",
    "leave-one-out": "Leave-one-out",
    "test": "Test file",
    "training": "Training rows (optimistic)",
}
UPDATING = "…"


class Assessment:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.results, self.page = scene, scene.results, scene.page
        self.settings = self.page.settings

    def true_errors(self) -> Sheet:
        """For drawn data: how often each classifier, fitted to this sample, is really wrong."""
        results, truth = self.results, self.results.truth
        cost = 6e3 * len(truth.names) ** 3

        def error(kind: Kind | None) -> Cell:
            try:
                model = results.fit_of(kind).model if kind else truth
                if model.numeric != truth.numeric:
                    return "–"
                decision = self.settings.decision if kind else Decision()
                return results.get("Scoring", cost, _true_error, truth, model, decision, keep=4)
            except Pending:
                return UPDATING
            except InputError:
                return "–"

        errors = [error(kind) for kind in (None, *CLASSIFIERS)]
        best = errors[0]
        excess = [
            e - best if isinstance(e, float) and isinstance(best, float) else "" for e in errors[1:]
        ]
        return Sheet(
            "True error",
            ["", "Bayes (best possible)", *(TITLES[kind] for kind in CLASSIFIERS)],
            [["Error", *errors], ["Above Bayes", "", *excess]],
            "The chance of misclassifying a new row. Each model is fitted to this sample.",
        )

    @property
    def method(self) -> Validation:
        """A model made elsewhere can only be judged on the rows at hand."""
        lacks_test = self.page.validation == "test" and self.page.test is None
        if self.page.imported and (self.page.validation != "test" or lacks_test):
            return "training"
        return "folds" if lacks_test else self.page.validation

    @property
    def method_title(self) -> str:
        if self.method == "test" and self.page.test is not None:
            return f"Test file {quoted(self.page.test.name)}"
        own_rows = self.page.imported and self.method == "training"
        return "The rows of this table" if own_rows else METHODS[self.method]

    def predictions(self, kind: Kind) -> Predictions:
        results, method = self.results, self.method
        if self.settings.label is None:
            raise InputError("Choose a label column to compare the predictions with.")
        in_use = kind == self.settings.kind
        if method in ("training", "test"):
            model = results.model if in_use else results.fit_of(kind).model
            data = self.test_data(model) if method == "test" else results.data_for(kind)
            cost = results.scoring_cost(model, len(data))
            return results.get("Scoring", cost, metrics.try_model, model, data, keep=3)
        results.fit_of(kind)  # If it cannot be fitted, say why in the usual words.
        data, options = results.data_for(kind), self.settings.options
        if method == "leave-one-out":
            return results.get("Validating", SLOW, _leave_one_out, data, kind, options, keep=3)
        folds = results.get("Validating", SLOW, split, data)
        return results.get("Validating", SLOW, cross_validate, folds, kind, options, keep=3)

    def test_data(self, model: Model) -> Dataset:
        test = self.page.test
        if test is None:
            raise InputError("Choose a test file.")
        label = self.settings.class_label
        cost = 3e3 * len(test) + 1e5 * len(model.features)
        return self.results.get(
            "Reading", cost, encode, test, model.features, label, model.names, keep=3
        )

    def report(self, kind: Kind) -> metrics.Performance:
        predictions = self.predictions(kind)
        cost = 8 * len(predictions.y)
        return self.results.get(
            "Scoring", cost, metrics.report, predictions, self.settings.decision, keep=3
        )

    @cached_property
    def roc(self) -> metrics.Roc:
        predictions = self.predictions(self.settings.kind)
        return self.results.get(
            "Scoring", 60 * len(predictions.y), metrics.roc, predictions, self.settings.positive
        )

    def comparison(self) -> Sheet:
        rows: list[list[Cell]] = []
        problems = []
        scores_edit = self.results.is_edited and self.method in ("training", "test")
        for kind in [self.settings.kind] if self.page.imported else CLASSIFIERS:
            edited = scores_edit and kind == self.settings.kind and not self.page.imported
            name = TITLES[kind] + (" (edited)" if edited else "")
            try:
                found = self.report(kind)
                rates = percent(found.accuracy), percent(1 - found.accuracy)
                rows.append([name, *rates, found.errors, found.log_loss])
            except Pending:
                rows.append([name, *[UPDATING] * 4])
            except InputError as error:
                rows.append([name, *"––––"])
                in_use = kind == self.settings.kind
                problems.append(
                    str(error) if in_use else "A dash: it cannot be fitted to these columns."
                )
        if self.results.is_edited and not scores_edit:
            problems.append("Validation refits the models, so your edits play no part in it.")
        if self.method == "test":
            problems += self.results.attempt(self._test_notes) or ()
        header = ["Model", "Accuracy", "Error", "Wrong", "Log loss"]
        return Sheet(self.method_title, header, rows, " ".join(dict.fromkeys(problems)))

    def _test_notes(self) -> tuple[str, ...]:
        data = self.test_data(self.results.model)
        return data.notes + self.results.strange_columns(self.results.model, data)

    def confusion(self) -> Sheet:
        kind, names = self.settings.kind, self.results.model.names
        found = self.report(kind).confusion
        counts, remarks = found.tolist(), []
        if len(names) == 2 and found.sum(axis=1).all():
            rates = found.diagonal() / found.sum(axis=1)
            negative, positive = self.settings.decision.order(names)
            remarks += [
                f"Sensitivity {percent(rates[positive])} ({names[positive]} is positive)",
                f"Specificity {percent(rates[negative])}",
            ]
        if self.method != "test":
            remarks.append("Click a count for its rows.")
        return Sheet(
            f"{TITLES[kind]}: confusion",
            ["True \\ predicted", *names],
            [[name, *row] for name, row in zip(names, counts, strict=True)],
            "\n".join(remarks),
        )

    def rows_in(self, true: int, predicted: int) -> Ints:
        """The rows of the table behind a cell of the confusion matrix or the cross-table."""
        if self.settings.kind == "mixture":
            y, chosen = _clustered(self.results.data), self.scene.scored.predicted
        elif self.method == "test":
            raise InputError("These rows are in the test file, not in the table.")
        else:
            predictions = self.predictions(self.settings.kind)
            y, chosen = predictions.y, predictions.predicted(self.settings.decision)
        return np.flatnonzero((y == true) & (chosen == predicted))

    def clusters(self) -> Iterator[Sheet]:
        """For a mixture: the labels against the clusters, then the rows in each component."""
        results = self.results
        model, data, scored = results.model, results.data, self.scene.scored
        size = len(model.names)
        if data.classes:
            table = results.get("Scoring", 8 * len(data), _cross_table, data, scored, size)
            yield Sheet(
                "Labels against clusters",
                ["Label \\ cluster", *model.names],
                [[name, *row] for name, row in zip(data.classes, table.tolist(), strict=True)],
                f"Adjusted Rand index {formatted(metrics.adjusted_rand_index(table))}, "
                "where 1 is full agreement and 0 is chance.",
            )
        tables = [("This table", scored)]
        if (test := self.page.test) is not None:
            tables.append(
                (test.name, results.get("Scoring", SLOW, score, model, self.test_data(model)))
            )
        counts = [results.get("Scoring", 4 * len(s.predicted), _sizes, s, size) for _, s in tables]
        yield Sheet(
            "Rows in each component",
            ["", "Weight π", *(part for name, _ in tables for part in (name, "Share"))],
            [
                [name, weight, *(cell for cells in counts for cell in cells[index])]
                for index, (name, weight) in enumerate(
                    zip(
                        (*model.names, "Atypical"),
                        [*model.gaussians.priors.tolist(), ""],
                        strict=True,
                    )
                )
            ],
        )

    def log_likelihood(self, model: Model) -> float:
        if model.kind != "mixture":
            return self.results.stats.log_likelihood(model)
        cost = self.results.scoring_cost(model)
        return self.results.get(
            "Scoring", cost, metrics.mixture_log_likelihood, model, self.results.data
        )

    def as_fit(self) -> Fit:
        """The model in use, with its figures on these rows."""
        if not self.results.is_edited:
            return self.results.fit
        model, stats = self.results.model, self.results.stats
        return Fit(model, int(stats.used(model.kind).sum()), self.log_likelihood(model))

    def standing(self) -> tuple[str, str]:
        """What the handles hold, and its figures."""
        results, page = self.results, self.page
        if page.is_drawn:
            return "True classes", f"{counted(results.size, 'row')} drawn from them"
        if page.imported:
            standing = "Edited" if page.imported == "edited" else "Loaded model"
            return standing, "Not fitted to these rows" if page.has_rows else "No data"
        if page.run:
            step = results.attempt(lambda: results.step)
            return (
                "EM, step by step",
                f"Log-likelihood {formatted(step.log_likelihood, 7) if step else UPDATING}",
            )
        fit = results.attempt(lambda: results.fit)
        if not results.is_edited:
            fit = fit or results.fit
            return (
                "Fitted",
                f"Log-likelihood {formatted(fit.log_likelihood, 7)}\nBIC {formatted(fit.bic, 7)}",
            )
        own = results.attempt(lambda: self.log_likelihood(results.model))
        change = f"{own - fit.log_likelihood:+,.2f}" if fit and own is not None else UPDATING
        lines = [f"Log-likelihood {UPDATING if own is None else formatted(own, 7)} ({change})"]
        if fit and self.settings.kind in CLASSIFIERS:
            now, best = (
                results.attempt(partial(self._accuracy, m)) for m in (results.model, fit.model)
            )
            figures = UPDATING
            if now is not None and best is not None:
                figures = f"{now:.1%} ({100 * (now - best):+.1f})"
            lines.append(f"Training accuracy {figures}")
        return "Edited", "\n".join(lines).replace(" -", " −").replace("(-", "(−").replace(
            "inf", "∞"
        )

    def headline(self) -> str:
        """The one line that matters, for when the panels are hidden."""
        kind = self.settings.kind
        if self.page.is_drawn and kind in CLASSIFIERS:
            sheet = self.true_errors()
            cells = zip(("Bayes", *sheet.header[2:]), sheet.rows[0][1:], strict=True)
            return "True error:  " + ",  ".join(
                f"{name} {formatted(error, 3)}" for name, error in cells
            )
        standing, figures = self.standing()
        return f"{TITLES[kind]}, {standing.lower()}.  " + figures.replace("\n", ",  ")

    def _accuracy(self, model: Model) -> float:
        cost = self.results.scoring_cost(model)
        return self.results.get(
            "Scoring", cost, metrics.accuracy, model, self.results.data, self.settings.decision
        )

    def optima(self) -> tuple[MixtureFit, ...]:
        fit, rows = self.results.fit, self.results.mixture_data(self.settings.mixture.family.shape)
        return self.results.get("Listing the optima", SLOW, mixture.optima, rows, fit)

    def grid(self, most: int) -> dict[tuple[Family, int], MixtureFit]:
        """The fits that are ready, of every structure and up to `most` components."""
        results = self.results
        fits = {
            (family, count): results.attempt(partial(results.mixture_fit, family, count))
            for count in range(1, most + 1)
            for family in FAMILIES
        }
        return {key: fit for key, fit in fits.items() if fit}


def _true_error(truth: Model, model: Model, decision: Decision) -> float:
    return true_error(truth.gaussians, decision.rule(model.names, model.gaussians))


def _leave_one_out(data: Dataset, kind: Kind, options: FitOptions) -> Predictions:
    return Predictions.of(data, [(slice(None), leave_one_out(data, kind, options))])


def _clustered(data: Dataset) -> Ints:
    """The labels of the rows that a mixture is fitted to."""
    return np.where(data.complete, data.y, -1)


def _cross_table(data: Dataset, scored: Scored, components: int) -> Ints:
    return metrics.cross_table(_clustered(data), scored.predicted, len(data.classes), components)


def _sizes(scored: Scored, components: int) -> list[tuple[int, str]]:
    """The count and share of the rows in each component, then of the atypical ones."""
    rows = len(scored.predicted)
    counts = np.bincount(scored.predicted, minlength=components).tolist()
    return [(n, percent(n / rows) if rows else "–") for n in (*counts, int(scored.atypical.sum()))]
