import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal, norm

from engine.analysis.worked.logistic import logistic_sheets
from engine.data.roles import Feature
from engine.derivations import Derivation, Equation
from engine.files.stored.examples import examples
from engine.kinds import KINDS, LDA
from engine.latex import as_latex, escaped
from engine.models.decision import Decision
from engine.models.model import Model
from engine.project import edits
from engine.project.explanation import Explanation
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import working_sheets
from engine.sheets import Sheet
from engine.stats.gaussians import Gaussians
from tests.helpers import example, random_gaussians, random_rows, table_of

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass")

HOSTILE = [
    r"\input{x}",
    "a_b & 50%",
    "#$^~{",
    "中文 🐧",
    "Ёж ðą",
    "[x]*",
    "σ²₁²ᵀ₂",
    "a\nb\x00",
    "é-_1",
]


def working(page, row=None):
    return list(working_sheets(Explanation(Scene(Results(page)), row)))


def values(sheets, title):
    found = next(sheet for sheet in sheets if sheet.title == title)
    return {line.name: np.squeeze(line.value) for line in found.lines if isinstance(line, Equation)}


def by_hand(latex):
    """What a calculator makes of a step, or None if it has symbols."""

    def matrix(found):
        return "M([[" + found[1].replace("&", ",").replace("\\\\", "],[") + "]])"

    code = re.sub(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}", matrix, latex)
    code = re.sub(r"\\left|\\right", "", code).replace("}{", "})/({")
    code = re.sub(r"(\d) \\times 10\^\{(-?\d+)\}", r"\1e\2", code).replace("e^{", r"\exp{")
    code = re.sub(r"\\ln \\frac\{(.*?)\}\)/\(\{(.*?)\}", r"\\ln((\1)/(\2))", code)
    while (start := code.rfind(r"\frac")) >= 0:
        end, depth = code.index("})/({", start) + 5, 1
        while depth:
            depth, end = depth + {"{": 1, "}": -1}.get(code[end], 0), end + 1
        inner = code[start + 5 : end].replace("})/({", "}/{", 1)
        code = f"{code[:start]}({inner}){code[end:]}"
    code = code.replace(r"\times", "*").replace("^", "**").replace("\\", " ")
    code = code.replace("{", "(").replace("}", ")")
    code = re.sub(r"(\d|\)|pi)\s*(?=\(|M|ln|exp|sqrt|pi)", r"\1*", code)
    names = {"M": np.asmatrix, "ln": np.log, "exp": np.exp, "sqrt": np.sqrt, "pi": np.pi}
    if set(re.findall(r"(?<![\d])[A-Za-z]+", code)) - set(names):
        return None
    with np.errstate(over="ignore"):
        return np.squeeze(np.asarray(eval(code.strip(), names), float))


def reproduced(sheets):
    """Check every step that is all numbers, and count those that are not just the result."""
    count = 0
    for sheet in sheets:
        for line in getattr(sheet, "lines", ()):
            if isinstance(line, Equation) and line.value:
                value = np.squeeze(line.value)
                for step in line.steps:
                    latex = " ".join(term.latex for term in step)
                    if (found := by_hand(latex)) is not None:
                        size = np.abs(value).max()
                        can_cancel = line.name in ("z", "θ₀", "Sum") or "ℓ" in line.name
                        slack = 4e-3 * size + 0.01 * can_cancel + 1e-12 * ("x − μ" in line.name)
                        assert_allclose(found, value, atol=slack, err_msg=f"{sheet.title}: {latex}")
                        count += step is not line.steps[-1]
    return count


@cache
def every_example():
    found = {}
    for key in examples():
        results = example(key)
        page = results.page
        found[key] = working(page)
        if page.table is not None and not page.stepping:
            found[key] += working(page, 1)
        if page.stepping:
            found[key] += working(edits.at_step(page, 2))
    return found


def test_every_line_of_every_example_follows_from_the_numbers_shown():
    for key, sheets in every_example().items():
        assert reproduced(sheets) >= 3, key


@pytest.mark.parametrize("kind", ["lda", "qda", "nb"])
@pytest.mark.parametrize(
    ("classes", "columns", "offset"), [(2, 1, 1e6), (2, 3, 1e4), (9, 2, 0), (2, 20, 0)]
)
def test_the_density_agrees_with_scipy(random, kind, classes, columns, offset):
    x, y = random_rows(random, random_gaussians(random, classes, columns), 400)
    page = edits.with_kind(edits.from_table(table_of(x + offset, y)), KINDS[kind])
    sheets, model = working(page, 0), Results(page).model
    assert reproduced(sheets) > 10
    index = model.names.index(str(y[0]))
    own = x[y == y[0]]
    assert_allclose(model.gaussians.means[index] - offset, own.mean(axis=0), atol=1e-6)
    density = multivariate_normal(own.mean(axis=0), model.gaussians.covariances[index]).pdf(x[0])
    found = values(sheets, f"Density of {y[0]}")
    found = found["f(x)"] if "f(x)" in found else np.exp(found["ln f(x)"])
    assert found == pytest.approx(density, rel=1e-5, abs=0)
    joint = [
        np.log(prior) + multivariate_normal(mean, covariance).logpdf(x[y == int(name)] + offset)
        for name, prior, mean, covariance in zip(model.names, *model.gaussians.parts, strict=True)
    ]
    assert values(sheets, "Log-likelihood")["ℓ"] == pytest.approx(np.hstack(joint).sum())


def test_far_from_the_data_the_working_is_in_logs():
    sheets = working(replace(example("bayes").page, probe=(1000.0,)))
    assert values(sheets, "Density of A (true)")["ln f(x)"] == pytest.approx(norm(2).logpdf(1000))
    assert reproduced(sheets) > 10


def test_an_em_step_agrees_with_the_textbook():
    page = example("five-points").page
    start, x = Results(edits.at_step(page, 0)).model, Results(page).data.x[0]
    gaussians, first = start.gaussians, start.names[0]
    q = gaussians.priors[:, None] * norm(gaussians.means, gaussians.deviations).pdf(x)
    q = q[0] / q.sum(axis=0)
    sheets = working(edits.at_step(page, 2))
    assert values(sheets, "E-step: Bayes' rule at row 1, under θ(0)")[
        f"Q, {first}"
    ] == pytest.approx(q[0])
    found, mean = values(sheets, f"M-step to θ(1) for {first}"), q @ x / q.sum()
    assert_allclose(
        [found["n"], found["μ"], found["σ²"]], [q.sum(), mean, q @ (x - mean) ** 2 / q.sum()]
    )
    assert values(sheets, "M-step to θ(1): priors")[f"π, {first}"] == pytest.approx(q.mean())
    assert r"\sum_i Q_i (x_i - \mu)^2" in as_latex(sheets)


def test_the_latex_reads_as_a_person_would_type_it():
    latex = as_latex(every_example()["ten-points"])
    assert r"\mu &= \begin{bmatrix} 2 \\ 2.25 \end{bmatrix}" in latex
    assert r"\pi_{\text{0}} &= \frac{n_{\text{0}}}{n} = \frac{4}{10} = 0.4" in latex
    assert escaped("Σ⁻¹ of café_1") == r"$\Sigma^{-1}$ of café\_1"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_copied_latex_compiles(tmp_path, random):
    x, y = random_rows(random, random_gaussians(random, 2, 2), 60)
    sheets = [sheet for own in every_example().values() for sheet in own]
    for name in HOSTILE:
        table = table_of(x, [name if label else "b" for label in y])
        sheets += working(edits.with_kind(edits.from_table(table), KINDS["lda"]))
    letters = "".join(map(chr, [*range(0x500), *range(0x2000, 0x2300)]))
    sheets += [Sheet("Every letter", (), (), " ".join(letters)), Derivation.of("[a]", HOSTILE)]
    text = r"\documentclass{article}\usepackage{amsmath}\begin{document}" + "\n" + as_latex(sheets)
    (tmp_path / "working.tex").write_text(text + r"\end{document}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "working.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, input=b"", check=False)
    assert done.returncode == 0, done.stdout[-600:].decode(errors="replace")


def test_signs_in_a_name_do_not_run_together():
    assert escaped("CD4--, a-b, 1–2, who?`") == "CD4-{}-, a-b, 1--2, who?{}`"


def test_a_prior_near_one_keeps_the_digits_that_its_odds_need():
    pair = Gaussians(np.array([2e-5, 1 - 2e-5]), np.array([[0.0], [1.0]]), np.ones((2, 1, 1)))
    model = Model(LDA, ("a", "b"), (Feature("x"),), pair, LDA.family)
    assert r"\ln \frac{0.99998}{1 - 0.99998}" in as_latex(
        logistic_sheets(model, Decision(), None, None)
    )
