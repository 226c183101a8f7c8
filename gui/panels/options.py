"""The options of the model that is chosen."""

from functools import partial

from engine.analysis.validation import best_shrinkage
from engine.models.partial import unlabelled_rows
from engine.models.settings import ANY_COMPONENTS, MOST_COMPONENTS, parse_components
from engine.project import edits
from engine.project.page import Page
from engine.project.sections.chosen import what_was_chosen
from gui.controls import Choice, Field, NumberField, Slider
from gui.layout import button, label, menu_button, row
from gui.panels.data import MOST_SEED
from gui.panels.families import FamilyChoice
from gui.panels.form import Form
from gui.panels.merging import MergeMenu
from gui.store import Store

DIVISORS = {"mle": "n (max. likelihood)", "unbiased": "n − 1 (unbiased)"}
PRIORS = {"shares": "Class shares", "equal": "Equal", "given": "As in the bar"}
AUTOMATIC = "Automatic"
NOISE = {None: "For wild rows", False: "No", True: "Yes"}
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
            lambda page, at: _with_shrinkage(page, at / TICKS, is_tuned=False),
            2 * TICKS,
        )
        self.shrunk = label()
        self.tune = button("Choose", "Choose the shrinkage by cross-validated log loss", self._tune)
        self.components = Field(store, "the components", _with_components)
        self.any_count = button(
            "Auto",
            "Let BIC choose the number of components",
            lambda: store.edit("Set the components", partial(_with_components, text="")),
        )
        self.family = FamilyChoice(store, "the covariance", edits.with_family, automatic=True)
        self.chosen = label(role="muted", wrap=True)
        self.merge = menu_button(
            "Merge", "Join components into one cluster", MergeMenu(store, self)
        )
        self.noise = Choice(
            store, "the noise", lambda page, on: edits.with_mixture(page, noise=on), NOISE
        )
        self.seed = NumberField(
            store,
            "the seed of the starts",
            lambda page, n: edits.with_searching(page, seed=n),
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
                self.more.isChecked()
                or page.settings.options.shrinkage > 0
                or page.settings.is_tuned
            )

        def merges(page: Page) -> bool:
            if not (page.has_rows and page.settings.kind.finds_components):
                return False
            model = store.results.available(lambda: store.results.model)
            return model is not None and len(model.gaussians) > 1

        self.begin("divisor")
        self.add(
            "Divisor",
            self.divisor,
            lambda page: has("divisor")(page) and store.scene.dimension,
            "What the scatter is divided by",
        )
        self.begin()
        self.add("Priors π", self.priors, has("priors"), "The priors that Fit uses")
        self.begin("unlabelled")
        self.add(
            "Unlabelled",
            self.unlabelled,
            lacks_labels,
            "Rows with no label can join the fit, by EM",
        )
        self.begin("smoothing")
        self.add("Smoothing α", self.alpha, counts, "Added to every count; 1 is Laplace smoothing")
        self.add("", self.smoothing, counts)
        self.begin("components")
        tip = f"A number up to {MOST_COMPONENTS}, or a range such as 1-9 for BIC to choose from"
        self.add("Components", row(self.components, self.any_count), has("components"), tip)
        self.add(
            "Covariance",
            self.family,
            lambda page: has("covariance")(page) and store.scene.dimension,
            "What the components have in common",
        )
        self.add("", self.chosen, has("covariance"))
        self.begin("merge")
        self.add("", row(self.merge, None), merges)
        self.begin()
        self.add("", row(self.more, None), has("shrinkage", "seed"))
        self.begin("shrinkage")
        self.add("", row(self.shrunk, None, self.tune), shrinks)
        self.add("", self.shrinkage, shrinks, "From QDA through LDA to one diagonal covariance")
        stops = (label(text, "muted") for text in ("QDA", "LDA", "Diag."))
        self.add("", row(next(stops), None, next(stops), None, next(stops)), shrinks)
        self.add(
            "",
            label("Chosen from the data, and again in each fold.", "muted", wrap=True),
            lambda page: shrinks(page) and page.settings.is_tuned,
        )
        self.begin("noise")
        self.add(
            "Noise",
            self.noise,
            lambda page: (
                has("noise")(page) and (self.more.isChecked() or page.settings.mixture.noise)
            ),
            "One more component, spread evenly, for rows that belong to no cluster",
        )
        self.begin()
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
        search, results = settings.searching, self.store.results
        within = search.components or ANY_COMPONENTS
        low, high = counts = within if settings.kind.classifies else results.components
        span = str(low) if low == high else f"{low}-{high}"
        self.components.show_text(AUTOMATIC if counts == ANY_COMPONENTS else span)
        self.any_count.setVisible(counts != ANY_COMPONENTS)
        self.family.show_family(search.family)
        if _has_option(("covariance",), page):
            self.chosen.setText(what_was_chosen(results))
        self.noise.offer(NOISE if search.family is None else {False: "No", True: "Yes"})
        self.noise.show_value(search.noise if search.family is None else bool(search.noise))
        self.seed.show_number(search.seed)
        self.more.setText("Less ▾" if self.more.isChecked() else "More ▸")

    def show_live_values(self, page: Page) -> None:
        self.alpha.show_number(page.settings.options.smoothing)
        self.shrunk.setText(f"Shrinkage {page.settings.options.shrinkage:g}")

    def _with_priors(self, page: Page, way: str) -> Page:
        if way != "given":
            return edits.with_options(page, priors=way)
        model = self.store.results.draggable
        given = tuple(zip(model.names, model.priors.tolist(), strict=True))
        return edits.with_options(page, priors=given)

    def _tune(self) -> None:
        store, asked = self.store, self.store.page
        if (data := store.results.available(lambda: store.results.data)) is None:
            return

        def use(shrinkage: float) -> None:
            if store.page is asked:
                store.apply(
                    "Choose the shrinkage", _with_shrinkage(asked, shrinkage, is_tuned=True)
                )

        store.run(
            "Choosing the shrinkage",
            partial(best_shrinkage, data, asked.settings.kind, asked.settings.options),
            use,
            "tune",
        )


def _with_shrinkage(page: Page, shrinkage: float, is_tuned: bool) -> Page:
    page = edits.with_options(page, shrinkage=shrinkage)
    return edits.with_settings(page, tuned_shrinkage=shrinkage if is_tuned else None)


def _with_components(page: Page, text: str) -> Page:
    """Nothing, or the start of the word, means Automatic."""
    if AUTOMATIC.lower().startswith(text.strip().lower()):
        return edits.with_searching(page, components=ANY_COMPONENTS if page.truth else None)
    return edits.with_searching(page, components=parse_components(text))


def _has_option(options: tuple[str, ...], page: Page) -> bool:
    return page.has_rows and any(option in page.settings.kind.options for option in options)
