import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from engine import api, cli
from engine.files.stored.examples import examples
from engine.files.stored.project_file import write_project
from engine.project.page import Project
from tests.helpers import DATA

ROOT = Path(__file__).parents[2]


def test_the_documented_script_runs_under_the_installed_name(tmp_path):
    shutil.copytree(ROOT / "engine", tmp_path / "covary" / "engine")
    shutil.copy(DATA / "ten_points.csv", tmp_path / "homework.csv")
    (tmp_path / "questions.csv").write_text("x1,x2\n3.4,3.4\n")
    manual = (ROOT / "docs" / "scripting.md").read_text(encoding="utf-8")
    script = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    script += "import sys; assert not {'engine', 'PySide6'} & set(sys.modules)"
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "0.45426" in done.stdout


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (f.parent for top in ("engine", "gui") for f in (ROOT / top).rglob("__init__.py"))
    assert {".".join(("covary", *f.relative_to(ROOT).parts)) for f in folders} <= set(listed)


def test_predict_and_export_take_the_page_that_was_open(tmp_path):
    pages = tuple(examples()[key].load().page for key in ("iris", "ten-points"))
    write_project(project := tmp_path / "p.covary", Project(pages, current=1))
    (data := tmp_path / "d.csv").write_text("x1,x2\n3.4,3.4\n")
    assert cli.main(["predict", str(project), str(data), f"-o{tmp_path / 's.csv'}"]) == 0
    assert_allclose(api.read_table(tmp_path / "s.csv")["p_1"].numbers, 0.41807, atol=5e-6)
    for source, target in (("p.covary", "m.json"), ("m.json", "again.json"), ("m.json", "m.py")):
        assert cli.main(["export", str(tmp_path / source), f"-o{tmp_path / target}"]) == 0
    written = json.loads((tmp_path / "m.json").read_bytes())
    assert (written["fit"]["rows"], written["classes"][0]["mean"]) == (10, [2, 2.25])
    assert json.loads((tmp_path / "again.json").read_bytes()) == written
    assert cli.main(["export", str(project), f"-o{tmp_path / 'm.doc'}"]) == 2
    assert cli.main(["export", str(tmp_path / "m.json"), f"-o{tmp_path / 'm.json'}"]) == 2


def test_an_unknown_model_is_named():
    with pytest.raises(api.InputError, match="“svm” is no model"):
        api.fit(api.read_table(DATA / "iris.csv"), "svm")


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("divisor", "n-1", "“n-1” is no divisor. Choose from “mle” and “unbiased”"),
        ("shrinkage", 7, "from 0 to 2, not 7"),
        ("shrinkage", "some", "from 0 to 2, not 'some'"),
        ("smoothing", -1, "from 0 to 1,000,000,000, not -1"),
        ("smoothing", float("nan"), "not nan"),
        *(("components", value, "from 1 to 50") for value in [(3, 1), 0, 51, 2.5, (1, 2, 3)]),
        ("transform", "sqrt", "“sqrt” is no transform"),
        ("priors", "uniform", "“uniform” is no rule for priors"),
        ("priors", {"setosa": -1}, "A prior is a number from 0 to 1"),
        ("missing", "x", "“x” is no rule for gaps"),
        ("missing_codes", ["none"], "A missing code is a number"),
        ("seed", -1, "A seed is a whole number"),
        ("threshold", "half", "strictly between 0 and 1"),
    ],
)
def test_an_impossible_option_is_named(option, value, message):
    with pytest.raises(api.InputError, match=message):
        api.fit(api.read_table(DATA / "iris.csv"), "qda", **{option: value})


def test_an_output_has_the_form_that_its_name_promises(tmp_path, capsys):
    iris, model = str(DATA / "iris.csv"), str(tmp_path / "m.json")
    assert cli.main(["fit", iris, "--model=lda", f"-o{tmp_path / 'z.covary'}"]) == 2
    assert "would not be a real .covary file" in capsys.readouterr().err
    assert cli.main(["fit", iris, "--model=lda", f"-o{model}"]) == 0
    assert cli.main(["predict", model, iris, f"-o{tmp_path / 'o.XLS'}"]) == 2
    assert cli.main(["predict", model, iris, f"-o{tmp_path / 'o.tsv'}"]) == 0
    assert {line.count("\t") for line in (tmp_path / "o.tsv").read_text().splitlines()} == {9}
    assert {path.name for path in tmp_path.iterdir()} == {"m.json", "o.tsv"}
