"""Sheets and derivations as the LaTeX that a person would type. It needs only amsmath."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from .derivations import Derivation, Equation, Line
from .sheets import Cell, PValue, Share, Sheet, formatted

LINE = 60  # About as many symbols as fit across a page.
LONGEST_SUBSCRIPT = 12

# pdfLaTeX stops at a letter that it has no font for, while XeLaTeX and LuaLaTeX take any.
_ANY_SCRIPT = r"\providecommand{\anyscript}[2]{\ifdefined\Umathchar#1\else#2\fi}"
_GREEK = (
    "αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu ξxi "
    "πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi "
    "ΣSigma ΦPhi ΨPsi ΩOmega"
)
_SIGNS = "×times ·cdot →to ∞infty ≤le ≥ge ≠ne ≈approx ±pm ℓell"
_SYMBOLS = {word[0]: rf"\{word[1:]}" for word in f"{_GREEK} {_SIGNS}".split()} | {"−": "-"}
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ°", [*"0123456789-", r"\top", r"\circ"], strict=True))
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉ₖᵢ", "0123456789ki", strict=True))
_SCRIPTS = f"[{''.join(_RAISED)}]+|[{''.join(_LOWERED)}]+"
_MATHS = re.compile(f"(?:[{''.join(_SYMBOLS)}]|{_SCRIPTS})+")
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # Or they would be options of the \\ before them.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"}
    | {"–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\dots{}"}
)
_LIGATURE = re.compile("(?<=[-–—])(?=[-–—])|(?<=[!?])(?=[`‘“])")  # TeX would make one sign of two.
_ACCENTED = "[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]"


def _is_latin(char: str) -> bool:
    """Whether the default fonts have it."""
    is_accented = char < "ƀ" and re.fullmatch(_ACCENTED, unicodedata.normalize("NFD", char))
    return " " <= char <= "~" or char in "ßæÆøØœŒłŁ£€§" or bool(is_accented)


def escaped(text: str) -> str:
    """Any text, to be read as text."""

    def script(found: re.Match[str]) -> str:
        sign, table = ("^", _RAISED) if found[0][0] in _RAISED else ("_", _LOWERED)
        code = "".join(table[char] for char in found[0])
        return sign + (code if len(code) == 1 else f"{{{code}}}")

    def maths(found: re.Match[str]) -> str:
        code = re.sub(_SCRIPTS, script, found[0]).translate(str.maketrans(_SYMBOLS))
        # TeX takes no second script of a kind on one symbol.
        return "$" + re.sub(r"(_(?:\w|\{\w+\}))(?=[\^_])", r"\1{}", code) + "$"

    spaced = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))
    parts = []
    marked = _MATHS.sub(maths, "{}".join(p.translate(_ESCAPES) for p in _LIGATURE.split(spaced)))
    for is_latin, run in groupby(marked, _is_latin):
        letters = "".join(run)
        codes = " ".join(f"U+{ord(char):04X}" for char in letters)
        parts.append(letters if is_latin else rf"\anyscript{{{letters}}}{{{codes}}}")
    return "".join(parts)


def subscripts(names: Sequence[str]) -> tuple[list[str], str]:
    """Each name as LaTeX for a formula. If one is unfit for that, numbers and a key to them."""
    numbered = [re.fullmatch(r"(?:Component|Cluster) ([0-9]+)", name) for name in names]
    if len({found[1] for found in numbered if found}) == len(names):
        return [found[1] for found in numbered if found], ""
    pattern = rf"[\w .,+-]{{1,{LONGEST_SUBSCRIPT}}}"
    if all(re.fullmatch(pattern, name) and all(map(_is_latin, name)) for name in names):
        return [rf"\text{{{escaped(name)}}}" for name in names], ""
    numbers = [str(number) for number in range(1, len(names) + 1)]
    key = ", ".join(f"{number} is {name}" for number, name in zip(numbers, names, strict=True))
    return numbers, f"Here {key}."


def as_latex(sheets: Iterable[Sheet]) -> str:
    blocks = []
    for sheet in sheets:
        lines = [rf"\noindent\textbf{{{escaped(sheet.title)}}}", ""] * bool(sheet.title)
        if isinstance(sheet, Derivation):
            lines += _working(sheet.lines)
        elif sheet.rows:
            lines += _table(sheet)
        lines += [rf"\noindent {escaped(sheet.caption)}", ""] * bool(sheet.caption)
        blocks.append("\n".join([*lines, r"\medskip", ""]))
    body = "\n".join(blocks)
    preface = [r"% Needs \usepackage{amsmath}."] * (r"\begin{align*}" in body)
    return "\n".join([*preface, *[_ANY_SCRIPT] * (r"\anyscript" in body), body])


def _table(sheet: Sheet) -> list[str]:
    rows = [" & ".join(map(_cell, row)) + r" \\" for row in sheet.rows]
    if sheet.header:
        rows.insert(0, " & ".join(map(_cell, sheet.header)) + r" \\ \hline")
    alignment = "l" + "r" * (max(map(len, [sheet.header, *sheet.rows])) - 1)
    return [rf"\begin{{tabular}}{{{alignment}}}", *rows, r"\end{tabular}", ""]


def _cell(cell: Cell) -> str:
    if isinstance(cell, str | Share | PValue) or not math.isfinite(cell):
        return escaped(formatted(cell))
    number = formatted(cell).replace("−", "-").replace(",", "{,}")
    return "$" + re.sub(r"e(.+)", r" \\times 10^{\1}", number) + "$"


def _working(lines: Sequence[Line]) -> Iterator[str]:
    for are_words, run in groupby(lines, lambda line: isinstance(line, str)):
        if are_words:
            yield from (rf"\noindent {escaped(str(words))}" for words in run)
        else:
            rows = [row for line in run if isinstance(line, Equation) for row in _aligned(line)]
            yield from (r"\begin{align*}", " \\\\\n".join(rows), r"\end{align*}")
    yield ""


def _aligned(equation: Equation) -> list[str]:
    """Broken before an equals sign if it is too long for a line, and within a step if need be."""
    rows = [f"  {equation.left.latex} &"]
    for index, step in enumerate(equation.steps):
        if index and _width(rows[-1]) + sum(_width(term.latex) for term in step) > LINE:
            rows.append("    &")
        rows[-1] += "=" if rows[-1].endswith("&") else " ="
        for place, term in enumerate(step):
            if place and _width(rows[-1]) + _width(term.latex) > LINE:
                rows.append(r"    &\quad")
            rows[-1] += f" {term.latex}"
    return rows


def _width(latex: str) -> int:
    """Roughly, in symbols. A matrix is as wide as its first row."""
    first_rows = re.sub(r"\\\\.*?\\end\{bmatrix\}|\\begin\{bmatrix\}", "..", latex)
    return len(re.sub(r"[{}^_ ]", "", re.sub(r"\\[a-zA-Z]+", "..", first_rows)))
