"""The boundaries as equations."""

from collections.abc import Iterator

from ...analysis.equations import equations_sheet, linear_scores_sheet, regions_sheet
from ...messages import InputError
from ...models.decision import Decision
from ...sheets import Sheet, formatted
from ..explanation import Explanation


def equations(about: Explanation) -> Iterator[Sheet]:
    scene, is_drawn = about.scene, about.page.is_drawn
    axes, truth = scene.projection.titles, scene.draggable
    # Each has a title, the model, its decision, and the classes that its errors are counted under.
    sources = [("True boundary", truth, Decision(), truth)] * is_drawn
    if model := about.results.available(lambda: about.model) if is_drawn else about.model:
        title = f"{model.kind.title} boundary"
        if scene.caption:
            title += f" ({scene.caption.lower()})"
        if scene.decision.threshold != 0.5:
            title += f" at threshold {formatted(scene.decision.threshold)}"
        against = truth if is_drawn and model.kind.classifies else scene.displayed
        sources.append((title, scene.displayed, scene.decision, against))
    if not (sources := [source for source in sources if len(source[1].styles) > 1]):
        raise InputError("One class has no boundary.")
    for title, drawn, decision, real in sources:
        names = drawn.model.names
        if len(axes) == 1:
            rule, column = decision.rule(names, drawn.gaussians), scene.projection.features[0]
            yield regions_sheet(f"{title}: cut-offs", names, rule, real.gaussians, column)
        yield equations_sheet(title, names, drawn.gaussians, axes, decision)


def linear_scores(about: Explanation) -> Iterator[Sheet]:
    model = about.results.available(lambda: about.model)
    if model and model.family.shared and len(model.numeric) > 2 and not model.discrete:
        yield linear_scores_sheet(model, about.scene.decision)
