"""LibreOffice recalculates each kind of calculator workbook to the answers of `predict`."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from engine import api
from engine.cli import main
from engine.data.table import Table
from engine.files.exports import calculator, calculator_working
from engine.messages import InputError
from engine.models.decision import verdicts

RANDOM = np.random.default_rng(0)
GROUP = np.arange(150) % 3
X = RANDOM.normal(size=(3, 150)) * (1 + GROUP / 3) + 1.5 * GROUP + RANDOM.normal(size=150) + 10
NAMES = np.array(["=1+1", '<r>"&</r>', "007"])
CELLS = {
    **dict(zip("abc", X.round(3), strict=True)),
    "offset": X[0].round(3) + 1e9,
    "humps": (X[1] + 14 * (np.arange(150) % 2)).round(3),
    "=smokes": np.where(RANDOM.random(150) < 0.2 + GROUP / 4, "yes", "no"),
    "site": np.array(["North", "a*", "A*", "01", "1.5"])[GROUP + RANDOM.integers(3, size=150)],
    "three": NAMES[GROUP],
    "two": np.where(GROUP == 0, "case", "control"),
}
USUAL = {name: cells[1].item() for name, cells in CELLS.items()}
ANSWERED = [
    *({name: cells[row].item() for name, cells in CELLS.items()} for row in range(6)),
    *({"a": cell} for cell in (None, "NA", " ", -99, 999, 1e4, 1e7)),
    {"a": None, "c": None, "=smokes": None},
    {"b": 2, "c": None},
    {"b": 25},
    *({"=smokes": cell} for cell in ("Y", "No", True, 0, 1, " yes ", "?")),
    *({"site": cell} for cell in ("NORTH", "a*", "A*", "01", 1.5, None)),
]
REFUSED = [{"a": "<0.5"}, {"a": "1O"}, {"a": "#DIV/0!"}, {"site": "N*"}, {"=smokes": "maybe"}]
EITHER = [{"a": -3}, {"a": 1e18}, {"a": -1e90}, {"a": 1e200}, {"b": 2, "c": 30}, {"site": 1}]


def table_of(cells):
    text = {n: [None if c is None else str(c).strip() for c in own] for n, own in cells.items()}
    return Table.of("t", text)


def fit(kind, columns="a b c", label="three", **options):
    return api.fit(table_of(CELLS), kind, label=label, columns=columns.split(), **options)


def merged(saved):
    return replace(saved, model=saved.model.with_names(["x", "y", "x"]))


LIMITS = {"floor": ["b"], "ceiling": ["b", "c"]}
MODELS = {
    "normal": lambda: fit("normal", "a", None),
    "lda": lambda: fit("lda", "a b c =smokes", missing_codes=[-99]),
    "threshold": lambda: fit("lda", "offset b", "two", positive="case", threshold=0.1),
    "losses": lambda: fit("lda", "a", loss={("007", "=1+1"): 30, (NAMES[1], "007"): 9}, reject=0.6),
    "two losses": lambda: fit("lda", "a", "two", loss={"case:control": 20}, reject=0.7),
    "priors": lambda: fit("qda", label="two", priors={"case": 0.9, "control": 0.1}),
    "log": lambda: fit("qda", transform="log"),
    "asinh": lambda: fit("lda", "a", transform="asinh"),
    "limits": lambda: fit("qda", **LIMITS),
    "nb": lambda: fit("nb", "a b c =smokes site", **LIMITS),
    "unsmoothed": lambda: fit("nb", "=smokes site", smoothing=0),
    "mda": lambda: fit("mda", "a humps", components=2, covariance="full"),
    "latent": lambda: fit("mixture", "a b site", None, components=2, covariance="VVI", noise=True),
    "merged": lambda: merged(
        fit("mixture", label=None, components=3, covariance="EEE", noise=True)
    ),
}
CASES = [USUAL | change for change in (*ANSWERED, *REFUSED, *EITHER)]


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("calculators")
    models = {name: make() for name, make in MODELS.items()}
    with pytest.MonkeyPatch.context() as patch:
        for module in (calculator, calculator_working):
            patch.setattr(module, "ROWS", len(CASES) + 1)
        for name, saved in models.items():
            api.export(saved, path := folder / f"{name}.xlsx")
            book = openpyxl.load_workbook(path)
            for row, case in enumerate(CASES, 2):
                for place, column in enumerate(saved.model.columns, 1):
                    book.worksheets[0].cell(row, place, case[column])
            book.save(path)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True)
    return {name: (models[name], cells_of(folder / "out" / f"{name}.xlsx")) for name in models}


def cells_of(path):
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    return sheet.to_python()


@pytest.mark.parametrize("name", MODELS)
def test_each_row_gets_the_answer_of_predict_or_a_message(recalculated, name):
    saved, (header, *rows) = recalculated[name]
    model, width = saved.model, len(saved.model.columns)
    assert header == [*model.columns, "predicted", *(f"p_{n}" for n in model.outcomes), "note"]
    scored = api.predict(saved, table_of({c: [case[c] for case in CASES] for c in model.columns}))
    for index, change in enumerate([*ANSWERED, *REFUSED, *EITHER]):
        predicted, *posteriors, note = rows[index][width:]
        if all(CASES[index][column] is None for column in model.columns):
            assert not any(rows[index])
            continue
        if change in REFUSED and (column := next(iter(change))) in model.columns:
            assert note.startswith(f"No answer: {column} is"), change
        if note.startswith("No answer"):
            assert change not in ANSWERED or (name, change) == ("log", {"a": -99}), (change, note)
            assert {predicted, *posteriors} == {""}
            continue
        assert posteriors == pytest.approx(scored.posteriors[:, index], abs=1e-6), change
        assert predicted == verdicts(model.outcomes)[scored.predicted[index]], change
        assert note.startswith("Atypical") == scored.atypical[index], change
    assert not any(cell for row in rows[len(CASES) :] for cell in row)


def test_the_command_writes_live_rows_with_lists_under_a_frozen_header(tmp_path):
    api.export(fit("nb", "a =smokes"), tmp_path / "m.json")
    assert main(["export", str(tmp_path / "m.json"), "-o", str(tmp_path / "m.xlsx")]) == 0
    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    sheet = book.worksheets[0]
    assert sheet.freeze_panes == "A2"
    assert [cell.data_type for cell in sheet[1]] == ["s"] * 7
    assert [cell.data_type for cell in sheet[501]] == ["n"] * 2 + ["f"] * 5
    (choices,) = sheet.data_validations.dataValidation
    listed = book["Model"][choices.formula1.removeprefix("Model!")]
    assert (str(choices.sqref), [cell.value for (cell,) in listed]) == ("B2:B501", ["no", "yes"])
    assert not any(cell.data_type == "f" for row in book["Model"] for cell in row)


def test_models_that_formulas_cannot_hold_are_refused(tmp_path):
    label = {"k": ["a", "b"] * 6}
    words = table_of(label | {"text": [f"win cash now {n}" for n in range(12)]})
    wide = table_of(label | {f"x{n}": RANDOM.normal(size=12) for n in range(151)})
    for table, cause in ((words, "free text in “text”"), (wide, "150 columns, not 151")):
        with pytest.raises(InputError, match=cause):
            api.export(api.fit(table, "nb", label="k"), tmp_path / "m.xlsx")
    assert not list(tmp_path.iterdir())
