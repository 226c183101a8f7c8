"""From sums over the rows to priors, means and covariances, which is also EM's M-step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...derivations import (
    Derivation,
    Line,
    Mark,
    Step,
    Whose,
    equation,
    factor,
    fraction,
    joined,
    number,
    numbers,
)
from ...latex import subscripts
from ...models.model import Model
from ...models.partial import memberships
from ...sheets import Sheet
from ...stats.arrays import Floats
from ...stats.family import Divisor, divisors
from ...stats.moments import Moments
from ..working import MOST_MATRICES, MOST_TYPESET, sums_sheets

MOST_ADDED = 12  # The sums of this many rows are written out, in up to two columns.


@dataclass(frozen=True, eq=False)
class Estimation:
    """A fitted model, and how its rows went into it."""

    model: Model
    divisor: Divisor
    data: Dataset
    shared_by: Model | None = None  # Under EM, the parameters that gave each row's Q.
    whose: Whose = "fit"
    title: str = "Estimates"

    def sheets(self, moments: Moments, remark: str = "") -> Iterator[Sheet]:
        """All the working. What is too large to typeset follows in tables."""
        size = moments.means.shape[1]
        columns = list(range(size if size <= MOST_TYPESET else 2))
        if len(moments.counts) > 1:
            yield self.priors(moments.counts)
        if len(columns) < size:
            remark += " These are for the first two columns. The tables below have more."
        if columns:
            yield from self.gaussians(moments.marginal(columns), columns, remark=remark.strip())
        if len(columns) < size or len(moments.counts) > MOST_MATRICES:
            tables = sums_sheets(self.model, moments, self.divisor, self.shared_by is not None)
            yield from tables[: None if len(columns) < size else 1]

    def priors(self, counts: Floats) -> Derivation:
        priors, names = self.model.gaussians.priors, self.model.component_names[:MOST_MATRICES]
        total = counts.sum() / priors.sum()  # Noise has the rest of the rows.
        are_shares = np.allclose(priors, counts / total, rtol=1e-6)
        tags, key = subscripts(names)
        lines: list[Line] = [key, "The priors are set, not estimated." * (not are_shares)]
        for index, (name, tag) in enumerate(zip(names, tags, strict=True)):
            rows = rf"\sum_i Q_{{i,{tag}}}" if self.shared_by else f"n_{{{tag}}}"
            steps = fraction(rows, "n"), fraction(number(counts[index]), number(total))
            mark, left = Mark("mean", self.whose, index), rf"\pi_{{{tag}}}"
            lines.append(
                equation(f"π, {name}", left, *steps * are_shares, value=priors[index], mark=mark)
            )
        return Derivation.of(f"{self.title}: priors", lines)

    def gaussians(
        self, moments: Moments, columns: list[int], of: str = "", remark: str = ""
    ) -> Iterator[Derivation]:
        """`moments` are of these `columns` of the model."""
        names, fitted = self.model.component_names, self.model.gaussians.marginal(columns)
        scatter, by = moments.about(fitted.means), divisors(moments.counts, self.divisor)
        is_pooled = self.model.family.shared and len(names) > 1
        rows = self._few_rows(moments, columns)
        less = " - 1" * (self.divisor == "unbiased")
        for index, name in enumerate(names[:MOST_MATRICES]):
            own = rows and (rows[0][:, rows[1][index] > 0], rows[1][index][rows[1][index] > 0])
            lines = [*self._sums(moments[index], fitted.means[index], own, index)]
            if not is_pooled and by[index] > 0:
                divided = f"n{less}", number(moments.counts[index]) + less, by[index]
                lines += self._covariance(
                    scatter[index], *divided, fitted.covariances[index], index
                )
            title = self.title + f" for {name}" * (len(names) > 1) + of
            yield Derivation.of(title, lines, remark * (index == 0))
        if is_pooled and by.sum() > 0:
            spread, total = Mark("spread", self.whose), scatter.sum(axis=0)
            added = [joined("+", map(numbers, scatter))] * (len(names) <= MOST_MATRICES)
            lines = [equation("S", "S", r"\sum_k S_k", *added, value=total, mark=spread)]
            rule = "n - K" if less else "n"
            count = number(moments.counts.sum()) + f" - {len(names)}" * bool(less)
            lines += self._covariance(total, rule, count, by.sum(), fitted.covariances[0], 0)
            yield Derivation.of(f"{self.title}: the shared covariance{of}", lines)

    def _few_rows(self, moments: Moments, columns: list[int]) -> tuple[Floats, Floats] | None:
        """The cells and each component's weights, if they are few and alone make up the sums."""
        data, classes = self.data, len(moments.counts)
        if len(data) > MOST_ADDED or len(columns) > 2:
            return None
        x = data.numbers([self.model.numeric[column] for column in columns])
        if self.shared_by:
            weights = memberships(self.shared_by, data)[:classes]
        else:
            weights = 1.0 * ((np.arange(classes)[:, None] == data.y) | (classes == 1))
        sums = moments.means * moments.counts[:, None]
        agree = np.allclose(weights.sum(axis=1), moments.counts) and np.allclose(
            weights @ x.T, sums
        )
        return (x, weights) if agree else None

    def _sums(
        self, moments: Moments, mean: Floats, rows: tuple[Floats, Floats] | None, index: int
    ) -> Iterator[Line]:
        centre, spread = Mark("mean", self.whose, index), Mark("spread", self.whose, index)
        count, weight = float(moments.counts), "Q_i " * bool(self.shared_by)
        if not count:
            yield "It has no rows."
            return
        scatter = moments.scatter + count * np.outer(moments.means - mean, moments.means - mean)
        scales = np.sqrt(np.diag(scatter) / count)
        total, written = moments.means * count, numbers(mean, scales=scales)

        def added(terms: Sequence[str]) -> list[Step]:
            if rows is None:
                return []
            if self.shared_by:
                pairs = zip(rows[1], terms, strict=True)
                terms = [rf"{factor(number(q))} \times {factor(term)}" for q, term in pairs]
            return [joined("+", terms)]

        cells = [] if rows is None else list(rows[0].T)
        shares = [joined("+", map(number, rows[1]))] if rows and self.shared_by else []
        formula = [r"\sum_i Q_i"] * bool(self.shared_by)
        yield equation("n", "n", *formula, *shares, value=count, mark=centre)
        summed = numbers(total, scales=scales * count)
        if rows:
            terms = added([numbers(x, scales=scales) for x in cells])
            left = rf"\sum_i {weight}x_i"
            yield equation("Sum", left, *terms, value=total, written=summed, mark=centre)
        steps: list[Step] = [
            rf"\frac{{1}}{{n}} \sum_i {weight}x_i",
            _divided(summed, number(count, scale=count * (scales / (abs(mean) + scales)).min())),
        ]
        if not np.allclose(mean, moments.means, rtol=1e-9, atol=1e-6 * scales):
            yield "This mean is held, not estimated."
            steps = []
        yield equation("μ", r"\mu", *steps, value=mean, written=written, mark=centre)
        if len(mean) == 1:
            square = r"(x_i - \mu)^2"
            squares = [f"({numbers(x, scales=scales)} - {factor(written)})^2" for x in cells]
        else:
            square = r"(x_i - \mu)(x_i - \mu)^\top"
            squares = [f"{numbers(x - mean)} {numbers((x - mean)[None])}" for x in cells]
        steps = [rf"\sum_i {weight}{square}", *added(squares)]
        yield equation("S", "S", *steps, value=scatter, mark=spread)

    def _covariance(
        self, scatter: Floats, rule: str, count: str, by: float, fitted: Floats, index: int
    ) -> Iterator[Line]:
        mark = Mark("spread", self.whose, index)
        name, left = ("σ²", r"\sigma^2") if len(fitted) == 1 else ("Σ", r"\Sigma")
        deviations = np.sqrt(np.diag(fitted))
        plain, scales = scatter / by, np.outer(deviations, deviations)
        formula, step = fraction("S", rule), _divided(numbers(scatter), count)
        if np.allclose(plain / scales, fitted / scales, atol=1e-6):
            yield equation(name, left, formula, step, value=fitted, mark=mark)
            return
        yield equation(f"S / ({rule})", formula, step, value=plain, mark=mark)
        if np.allclose(np.diag(np.diag(plain)) / scales, fitted / scales, atol=1e-6):
            yield "The columns are taken as independent, so only the diagonal is kept."
        else:
            yield "A constraint on its shape, a lock or shrinkage turns that into:"
        yield equation(name, left, value=fitted, mark=mark)


def _divided(above: str, below: str) -> list[str]:
    return [fraction("1", below), above] if "bmatrix" in above else [fraction(above, below)]
