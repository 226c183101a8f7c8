"""The options of the model that is chosen."""

from functools import partial

from engine.analysis.validation import best_shrinkage
from engine.models.partial import unlabelled_rows
from engine.models.settings import MOST_COMPONENTS, parse_components
from engine.project import edits
from engine.project.page import Page
from engine.stats.families import FAMILIES
from gui.controls import Choice, Field, NumberField, Slider
from gui.layout import button, label, row
from gui.panels.data import MOST_SEED
from gui.panels.form import Form
from gui.store import Store

DIVISORS = {"mle": "n (max. likelihood)", "unbiased": "n − 1 (unbiased)"}
PRIORS = {"shares": "Class shares", "equal": "Equal", "given": "As in the bar"}
TICKS = 20  # Slider positions for each unit.


class Options(Form):
    """The controls of the options that the chosen kind of model has."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.divisor = Choice(
            store, "the divisor", lambda page, way: edits.with_options(page, divisor=way)
        )
        self.priors = Choice(store, "the priors", self._with_priors, PRIORS)
        self.unlabelled = Choice(
            store,
            "the use of unlabelled rows",
            lambda page, way: edits.with_options(page, unlabelled=way),
            {"ignore": "Only score them", "use": "Learn from them"},
        )
        self.alpha = NumberField(
            store, "the smoothing", lambda page, alpha: edits.with_options(page, smoothing=alpha)
        )
        self.smoothing = Slider(
            store,
            "the smoothing",
            lambda page, at: edits.with_options(page, smoothing=at / TICKS),
            5 * TICKS,
        )
        self.shrinkage = Slider(
            store,
            "the shrinkage",
            lambda page, at: edits.with_options(page, shrinkage=at / TICKS),
            2 * TICKS,
        )
        self.shrunk = label()
        self.tune = button("Choose", "Choose the shrinkage by cross-validated log loss", self._tune)
        self.components = Field(
            store,
            "the components",
            lambda page, text: edits.with_mixture(page, components=parse_components(text)),
        )
        shapes = {family: str(family) for family in FAMILIES}
        self.family = Choice(
            store, "the covariance", lambda page, s: edits.with_mixture(page, family=s), shapes
        )
        self.seed = NumberField(
            store,
            "the seed of the starts",
            lambda page, n: edits.with_mixture(page, seed=n),
            (0, MOST_SEED),
        )
        self.more = button("More ▸", "Show the options that are rarely needed", store.refresh, "")
        self.more.setCheckable(True)

        def has(*options: str) -> partial[bool]:
            return partial(_has_option, options)

        def counts(page: Page) -> bool:
            data = store.results.available(lambda: store.results.data) if page.table else None
            return has("smoothing")(page) and bool(data and data.discrete)

        def lacks_labels(page: Page) -> bool:
            if not (has("unlabelled")(page) and page.settings.label):
                return False
            count = store.results.available(
                lambda: store.results.get(unlabelled_rows, store.results.data)
            )
            return page.runs_em or bool(count)

        def shrinks(page: Page) -> bool:
            return has("shrinkage")(page) and (
                self.more.isChecked() or page.settings.options.shrinkage > 0
            )

        self.add_heading("MODEL", lambda page: page.has_rows)
        self.add(
            "Divisor",
            self.divisor,
            lambda page: has("divisor")(page) and store.scene.dimension,
            "What the scatter is divided by",
        )
        self.add("Priors π", self.priors, has("priors"), "The priors that Fit uses")
        self.add(
            "Unlabelled",
            self.unlabelled,
            lacks_labels,
            "Rows with no label can join the fit, by EM",
        )
        self.add("Smoothing α", self.alpha, counts, "Added to every count; 1 is Laplace smoothing")
        self.add("", self.smoothing, counts)
        tip = f"A number up to {MOST_COMPONENTS}, or a range such as 1-9 for BIC to choose from"
        self.add("Components", self.components, has("components"), tip)
        self.add(
            "Covariance",
            self.family,
            lambda page: has("covariance")(page) and store.scene.dimension,
        )
        self.add("", row(self.more, None), has("shrinkage", "seed"))
        self.add("", row(self.shrunk, None, self.tune), shrinks)
        self.add("", self.shrinkage, shrinks, "From QDA through LDA to one diagonal covariance")
        stops = (label(text, "muted") for text in ("QDA", "LDA", "Diag."))
        self.add("", row(next(stops), None, next(stops), None, next(stops)), shrinks)
        self.add(
            "Seed",
            self.seed,
            lambda page: has("seed")(page) and self.more.isChecked(),
            "Of the random starts",
        )

    def show_values(self, page: Page) -> None:
        settings, options = page.settings, page.settings.options
        self.divisor.offer(
            DIVISORS | ({"unbiased": "n − K (unbiased)"} if settings.kind.family.shared else {})
        )
        self.divisor.show_value(options.divisor)
        self.priors.show_value(options.priors if isinstance(options.priors, str) else "given")
        self.unlabelled.show_value(options.unlabelled)
        self.smoothing.show_position(round(min(options.smoothing, 5) * TICKS))
        self.shrinkage.show_position(round(options.shrinkage * TICKS))
        low, high = self.store.results.components
        self.components.show_text(str(low) if low == high else f"{low}-{high}")
        self.family.show_value(settings.mixture.family)
        self.seed.show_number(settings.mixture.seed)
        self.more.setText("Less ▾" if self.more.isChecked() else "More ▸")

    def show_live_values(self, page: Page) -> None:
        self.alpha.show_number(page.settings.options.smoothing)
        self.shrunk.setText(f"Shrinkage {page.settings.options.shrinkage:g}")

    def _with_priors(self, page: Page, way: str) -> Page:
        if way != "given":
            return edits.with_options(page, priors=way)
        model = self.store.results.draggable
        given = tuple(zip(model.names, model.gaussians.priors.tolist(), strict=True))
        return edits.with_options(page, priors=given)

    def _tune(self) -> None:
        store, asked = self.store, self.store.page
        if (data := store.results.available(lambda: store.results.data)) is None:
            return

        def use(shrinkage: float) -> None:
            if store.page is asked:
                store.apply("Choose the shrinkage", edits.with_options(asked, shrinkage=shrinkage))

        store.run(
            "Choosing the shrinkage",
            partial(best_shrinkage, data, asked.settings.kind, asked.settings.options),
            use,
            "tune",
        )


def _has_option(options: tuple[str, ...], page: Page) -> bool:
    return page.has_rows and any(option in page.settings.kind.options for option in options)
