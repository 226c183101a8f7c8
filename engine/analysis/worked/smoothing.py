"""From counts to the chances φ, with any Laplace smoothing."""

from collections.abc import Iterator

from ...derivations import Derivation, Line, Mark, equation, fraction, number
from ...latex import subscripts
from ...models.discrete import LevelCounts
from ...models.model import Model
from ..evidence import Place, bar_title

MOST_CHANCES, MOST_CLASSES = 4, 4


def smoothing_working(
    model: Model,
    places: list[Place],
    counts: tuple[LevelCounts, ...],
    alpha: float | None,
    caption: str = "",
) -> Derivation:
    """Of the first few `places`. Latent classes have no `alpha`."""
    title = "Chances from counts" if alpha is None else "Laplace smoothing"
    return Derivation.of(title, _lines(model, places[:MOST_CHANCES], counts, alpha), caption)


def _lines(
    model: Model, places: list[Place], counts: tuple[LevelCounts, ...], alpha: float | None
) -> Iterator[Line]:
    names, by_name = model.component_names[:MOST_CLASSES], {c.feature.name: c for c in counts}
    tags, key = subscripts(names)
    if alpha is None:
        yield equation("φ", r"\phi", fraction("c", "n"))
        yield f"c sums Q over the rows with this answer, and n over those with any. {key}".strip()
    else:
        yield equation("φ", r"\phi", fraction(r"c + \alpha", r"n + m \alpha"))
        yield f"Of a class's n rows, c have this value. There are m possible values. {key}".strip()
    for column, level in places:
        chances, title = model.discrete[column], bar_title(model, (column, level))
        own = by_name[chances.feature.name]
        at = own.feature.levels.index(chances.feature.levels[level])
        values = len(chances.feature.levels) if chances.feature.kind == "category" else 2
        yield title
        for index, (name, tag) in enumerate(zip(names, tags, strict=True)):
            above, below = (number(n, scale=1) for n in (own.hits[index, at], own.totals[index]))
            if alpha is not None:
                added = number(alpha)
                above, below = f"{above} + {added}", rf"{below} + {values} \times {added}"
            yield equation(
                f"φ of {title}, {name}",
                rf"\phi_{{{tag}}}",
                *[fraction(above, below)] * bool(own.totals[index]),
                value=chances.phi[index, level],
                mark=Mark("bar", component=index, bar=(column, level)),
            )
