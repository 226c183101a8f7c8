"""The calculator's formulas, from a row's cells to its answer. All are in Excel 2010."""

from collections.abc import Iterable

from ... import progress
from ...analysis.scoring import ATYPICAL
from ...data.roles import Feature
from ...data.table import LARGEST_NUMBER
from ..stored.model_file import SavedModel
from .calculator_model import GAPS, RULED_OUT, ModelSheet
from .workbook import HEADER, Book, Worksheet, put

CALCULATOR, ROWS = "Calculator", 500
_ROW = "§"  # Stands for the number of a formula's own row. Users' text is never in a formula.
_TOO_FAR = '"No answer: too far from every class to compute. Check the units."'
_TRANSFORMS = {None: "{0}", "log": "LN({0})", "asinh": "SIGN({0})*ASINH(ABS({0}))"}


class WorkingSheet:
    """One step to a column, and one case to a row, level with its row of the calculator.

    The two sheets find each other's cells by row number, so that cutting, sorting or deleting
    cases breaks no reference. `answers` has the formulas that the calculator shows.
    """

    def __init__(self, book: Book, sheet: Worksheet, saved: SavedModel, at: ModelSheet) -> None:
        self._sheet, self._saved, self._at, self._width = sheet, saved, at, 1
        self._header = book.add_format(HEADER | {"text_wrap": True})
        model = saved.model
        put(sheet, 0, 0, "Row", self._header)
        sheet.write_column(1, 0, range(2, ROWS + 2))
        self._read = [self._add(f.name, self._reading(f, p)) for p, f in enumerate(model.features)]
        self._add_masks()
        self._ready = self._add_check()
        gaussians = range(len(model.gaussians) if model.numeric else 0)
        distances = [
            self._step(f"Squared distance from {model.component_names[k]}", self._distance(k))
            for k in gaussians
        ]
        self.answers = self._add_verdict(self._add_scores(distances), distances)
        sheet.set_column(1, self._width - 1, 16)
        sheet.set_row(0, 48)
        sheet.freeze_panes(1, 1)

    def _add(self, title: str, formula: str, is_array: bool = False) -> str:
        """Gives the new column's cell."""
        progress.report()
        place, self._width = self._width, self._width + 1
        put(self._sheet, 0, place, title, self._header)
        for row in range(1, ROWS + 1):
            own = "=" + formula.replace(_ROW, str(row + 1))
            if is_array:
                self._sheet.write_array_formula(row, place, row, place, own, None, "")
            else:
                self._sheet.write_formula(row, place, own, None, "")
        return f"{_letters(place)}{_ROW}"

    def _step(self, title: str, formula: str) -> str:
        return self._add(title, f'IF({self._ready},{formula},"")', is_array=True)

    def _reading(self, feature: Feature, place: int) -> str:
        """A number, or a category's place. Empty for a gap, and otherwise what is wrong."""
        cell, name = _typed(place), f"{_letters(place + 1)}$1"

        def problem(words: str) -> str:
            return f'"No answer: "&{name}&" {words}."'

        if choices := self._at.choices.get(feature.name):
            text = f'IF(ISLOGICAL({cell}),IF({cell},"true","false"),TRIM({cell}))'
            found = f"SUMPRODUCT(MAX(EXACT({choices.spellings},{text})*{choices.places}))"
            value = found + "-1" * (feature.kind == "number")
            unknown = problem("is not one of the values in its list")
            known = f'IF({found}>{len(feature.levels)},"",{value})'
            return f'IFERROR(IF({text}="","",IF({found}=0,{unknown},{known})),{unknown})'
        value = cell
        for end, function in ((feature.floor, "MAX"), (feature.ceiling, "MIN")):
            value = value if end is None else f"{function}({value},{_number(end)})"
        value = _TRANSFORMS[feature.transform].format(value)
        if feature.transform == "log":
            value = f"IFERROR({value},{problem('must be above 0')})"
        value = f"IF(ABS({cell})>{_number(LARGEST_NUMBER)},{problem('is too large')},{value})"
        if codes := self._at.codes.get(feature.name):
            value = f'IF(ISNUMBER(MATCH({cell},{codes},0)),"",{value})'
        is_gap = ",".join(f'UPPER(TRIM({cell}))="{gap}"' for gap in ("", *GAPS))
        is_limit = ",".join(f'LEFT(TRIM({cell}))="{sign}"' for sign in "<>≤≥")
        limit, typo = problem("is a limit, which only Covary can score"), problem("is not a number")
        text = f'IF(OR({is_gap}),"",IF(OR({is_limit}),{limit},{typo}))'
        return f"IF(ISNUMBER({cell}),{value},IFERROR({text},{typo}))"

    def _add_masks(self) -> None:
        """The numbers with 0 in gaps, which of them are measured, and which are at a limit."""
        numeric = list(zip(self._saved.model.numeric, self._read, strict=False))
        self._x = _span(self._add(f"{f.title}, or 0", f"N({cell})") for f, cell in numeric)
        sides = ["0"] * len(numeric)
        self._sides = ""
        if any(f.floor is not None or f.ceiling is not None for f, _ in numeric):
            for place, (feature, cell) in enumerate(numeric):
                side = "0"
                for end, test, sign in ((feature.floor, "<=", -1), (feature.ceiling, ">=", 1)):
                    if end is not None and not feature.levels:
                        side = f"IF({_typed(place)}{test}{_number(end)},{sign},{side})"
                title = f"{feature.name} at floor (−1) or ceiling (1)"
                sides[place] = self._add(title, f"IF(ISNUMBER({cell}),{side},0)")
            self._sides = _span(sides)
        self._measured = _span(
            self._add(f"{f.name} is measured", f"IF(AND(ISNUMBER({cell}),{side}=0),1,0)")
            for (f, cell), side in zip(numeric, sides, strict=True)
        )

    def _add_check(self) -> str:
        read, last = _span(self._read), _letters(len(self._read) - 1)
        otherwise = '""'
        if self._sides and self._at.shapes:
            several = '"No answer: only Covary can score several cells at a floor or ceiling."'
            otherwise = f'IF(SUMSQ({self._sides})>1,{several},"")'
        first = f"INDEX({read},1,MATCH(1,ISTEXT({read})*(LEN({read})>0),0))"
        self._problem = self._add("Problem", f"IFERROR({first},{otherwise})", is_array=True)
        filled = f"COUNTA(INDEX({CALCULATOR}!$A:${last},$A{_ROW},0))>0"
        return self._add("Can be scored", f'AND({filled},{self._problem}="")')

    def _z(self, k: int) -> str:
        return f"(({self._x}-{self._at.means[k]})/{self._at.deviations[k]})"

    def _observed(self, k: int) -> str:
        """The correlations of the measured cells, with the identity in place of the rest."""
        mask, whole = self._measured, self._at.shapes[k].correlations
        return f"{whole}*MMULT(TRANSPOSE({mask}),{mask})+{self._at.identity}*(1-{mask})"

    def _product(self, k: int, left: str, right: str) -> str:
        return f"SUM(MMULT({left},MINVERSE({self._observed(k)}))*{right})"

    def _distance(self, k: int) -> str:
        z = f"{self._z(k)}*{self._measured}"
        if not self._at.shapes:
            return f"SUMSQ({z})"
        whole = f"SUMSQ(MMULT({z},{self._at.shapes[k].whitener}))"
        return f"IF(MIN({self._measured})=1,{whole},{self._product(k, z, z)})"

    def _log_density(self, k: int, distance: str) -> str:
        at, mask, sides = self._at, self._measured, self._sides
        density = f"-{distance}/2-SUM({mask}*LN({at.deviations[k]}*SQRT(2*PI())))"
        if not at.shapes:
            beyond = f"+SUM(ABS({sides})*LN(NORMSDIST(-{sides}*{self._z(k)})))"
            return density + beyond * bool(sides)
        shape = at.shapes[k]
        density += f"-IF(MIN({mask})=1,{shape.log_determinant},LN(MDETERM({self._observed(k)})))/2"
        if not sides:
            return density
        # The chance that the one censored cell lies beyond its limit, given the measured cells.
        ties = f"MMULT({sides},{shape.correlations})*{mask}"
        expected = self._product(k, ties, f"{self._z(k)}*{mask}")
        z = f"({expected}-SUM({sides}*{self._z(k)}))/SQRT(1-{self._product(k, ties, ties)})"
        return f"{density}+IF(SUMSQ({sides})=0,0,LN(NORMSDIST({z})))"

    def _add_scores(self, distances: list[str]) -> list[list[str]]:
        """ln(weight × density) of each outcome's components, which stand side by side."""
        model, at = self._saved.model, self._at
        answers = list(zip(model.discrete, self._read[len(model.numeric) :], strict=True))
        places = [
            self._add(f"{c.feature.name}, as a row of its table", f"IF(ISNUMBER({cell}),{cell},"
                      f"{len(c.feature.levels) + 1})")
            for c, cell in answers
        ]  # fmt: skip
        owners = [*model.classes.tolist(), *[len(model.names)] * bool(model.noise)]
        names = (*model.component_names, model.outcomes[-1])
        scores: list[list[str]] = [[] for _ in model.outcomes]
        for k in sorted(range(len(owners)), key=owners.__getitem__):
            score = at.log_weights[k]
            if k < len(distances):
                score += self._log_density(k, distances[k])
            elif distances:
                score += f"-SUM({self._measured}*{at.noise_widths})"
            for logs, place in zip(at.log_chances, places, strict=True):
                score += f"+INDEX({logs[k]},{place})"
            scores[owners[k]].append(self._step(f"ln(weight × density) of {names[k]}", score))
        return scores

    def _add_verdict(self, scores: list[list[str]], distances: list[str]) -> list[str]:
        model, at = self._saved.model, self._at
        every = _span(cell for own in scores for cell in own)
        best = self._step("Largest of those", f"MAX({every})")
        # Far enough out, rounding swamps the differences between the scores.
        is_close = f"SUM(--({every}>={best}-40-ABS({best})/1E12))>1"
        ruled_out = '"No answer: every class rules this row out."'
        lost = f'IF(AND({best}<-1E8,{is_close}),{_TOO_FAR},"")'
        failure = self._step(
            "Trouble", f"IFERROR(IF({best}<{_number(RULED_OUT / 2)},{ruled_out},{lost}),{_TOO_FAR})"
        )
        self._ready = self._add("Has an answer", f'AND({self._ready},{failure}="")')
        shares = [
            self._step(f"p_{name}", f"SUM(EXP({_span(own)}-{best}))/SUM(EXP({every}-{best}))")
            for name, own in zip(model.outcomes, scores, strict=True)
        ]
        choice = f"MATCH(MAX({_span(shares)}),{_span(shares)},0)"
        if len(shares) == 2:
            negative, positive = self._saved.decision.order(model.outcomes)
            choice = f"IF({shares[positive]}>{at.threshold},{positive + 1},{negative + 1})"
        elif self._saved.decision.weighs(model.outcomes):
            risks = _span(
                self._step(f"Expected loss of {name}", f"SUMPRODUCT({_span(shares)},{losses})")
                for name, losses in zip(model.names, at.losses, strict=True)
            )
            choice = f"MATCH(MIN({risks}),{risks},0)"
        verdict = f"INDEX({at.outcomes},{choice})"
        if self._saved.decision.reject:
            verdict = f"IF(MAX({_span(shares)})<{at.level},{at.rejected},{verdict})"
        predicted = self._step("predicted", verdict)
        gaps = f'IF(COUNT({_span(self._read)})<{len(self._read)},"Rests on the cells given.","")'
        if possible := [d for d, w in zip(distances, model.gaussians.priors, strict=False) if w]:
            nearest = _span(distances) if possible == distances else ",".join(possible)
            far = f"MIN({nearest})>CHIINV({ATYPICAL},MAX(SUM({self._measured}),1))"
            gaps = f'IF({far},"Atypical: far from every class. Check its cells.",{gaps})'
        note = self._add("note", f"IF({self._ready},{gaps},{self._problem}&{failure})")
        columns = (cell.removesuffix(_ROW) for cell in (predicted, *shares, note))
        return [f"=INDEX(Working!${column}:${column},ROW())" for column in columns]


def _typed(place: int) -> str:
    return f"INDEX({CALCULATOR}!${_letters(place)}:${_letters(place)},$A{_ROW})"


def _letters(place: int) -> str:
    from xlsxwriter.utility import xl_col_to_name  # noqa: PLC0415 - slow to import

    return str(xl_col_to_name(place))


def _span(cells: Iterable[str]) -> str:
    """Of cells that stand side by side."""
    row = list(cells)
    return f"{row[0]}:{row[-1]}" if row else ""


def _number(value: float) -> str:
    return f"{value:.16G}"  # As XlsxWriter writes cells.
