import csv
import json
import os
import subprocess
import sys

import pytest

from engine import cli
from tests.helpers import DATA

PENGUINS = str(DATA / "penguins.csv")


def test_fit_then_predict_without_qt(tmp_path):
    script = "import sys, main; sys.exit(main.main() or 'PySide6' in sys.modules)"

    def run(*arguments):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(
            command,
            capture_output=True,
            encoding="utf-8",
            check=True,
            env=os.environ | {"PYTHONUTF8": "1"},
        ).stderr

    columns = "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"
    notes = run("fit", PENGUINS, "--model", "qda", "--columns", columns, "-o", tmp_path / "m.json")
    assert "“species” is taken as the class label" in notes
    assert json.loads((tmp_path / "m.json").read_bytes())["fit"]["rows"] == 342
    run("predict", tmp_path / "m.json", PENGUINS, "-o", tmp_path / "s.csv")
    with (tmp_path / "s.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[7:] == [
        "species",
        "predicted",
        "p_Adelie",
        "p_Chinstrap",
        "p_Gentoo",
        "atypical",
    ]
    assert float(rows[0]["p_Chinstrap"]) == pytest.approx(1.03407728545e-05)  # As R's MASS gives.
    assert float(rows[3]["p_Adelie"]) == pytest.approx(151 / 342)  # A row with no numbers.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "nope"], "no column “nope”"),
        (["--columns", "island"], "“island” holds text"),
        (["--label", "body_mass_g", "--model", "mixture", "--components", "0"], "Components are"),
        (["--priors", "Adelie=1"], "the classes are"),
        (["--label", "species", "--columns", "species"], "both the label and a column"),
        (["--label", "bill_length_mm"], "looks like an ID"),
    ],
)
def test_input_that_cannot_be_used_gives_status_2_and_no_file(options, message, tmp_path, capsys):
    assert (
        cli.main(["fit", PENGUINS, "--model", "lda", *options, "-o", str(tmp_path / "m.json")]) == 2
    )
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_predict_names_the_missing_columns_and_never_overwrites_its_input(tmp_path, capsys):
    model, data = str(tmp_path / "m.json"), tmp_path / "d.csv"
    cli.main(["fit", str(DATA / "iris.csv"), "--model", "lda", "--transform", "log", "-o", model])
    data.write_text("Sepal.Length,Sepal.Width,Petal.Length\n1,2,3\n")
    assert cli.main(["predict", model, str(data), "-o", str(tmp_path / "s.csv")]) == 2
    assert "no column “Petal.Width”" in capsys.readouterr().err
    assert cli.main(["predict", model, str(data), "-o", str(data)]) == 2
    assert data.read_text().endswith("1,2,3\n")


def test_the_log_of_zero_is_refused_with_its_row(tmp_path, capsys):
    (tmp_path / "d.csv").write_text("x\n2.5\n0\n1\n")
    assert (
        cli.main(
            [
                "fit",
                str(tmp_path / "d.csv"),
                "--model",
                "normal",
                "--transform",
                "log",
                "-o",
                str(tmp_path / "m"),
            ]
        )
        == 2
    )
    assert "“x” is 0 in row 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "empty"),
    [
        ("x1,x2\n1,2\n,\n\n3,4\n", [False, True, False]),
        ('x2,x1\n1,2\n3,4\n"",""\n', [False, False, True]),
        ("x1;x2\n1;2\n3;4\n;\n;\n;\n", [False, False]),
    ],
)
def test_predict_gives_a_row_of_empty_cells_the_priors(text, empty, tmp_path):
    model, data, scored = (tmp_path / name for name in ("m.json", "d.csv", "s.csv"))
    cli.main(["fit", str(DATA / "ten_points.csv"), "--model=lda", "--label=class", f"-o{model}"])
    data.write_text(text)
    assert cli.main(["predict", str(model), str(data), f"-o{scored}"]) == 0
    with scored.open() as file:
        rows = list(csv.DictReader(file))
    assert [
        row["x1"] + row["x2"] == "" and float(row["p_1"]) == pytest.approx(0.6) for row in rows
    ] == empty
    assert cli.main(["predict", str(model), str(data), f"-o{model}"]) == 2


def test_an_option_that_the_model_does_not_use_is_named(tmp_path, capsys):
    cli.main(["fit", PENGUINS, "--model=lda", "--shared", "--smoothing=2", f"-o{tmp_path / 'm'}"])
    assert "No effect on this model: --smoothing, --shared." in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Links need special rights.")
def test_links_neither_hide_an_input_nor_give_a_traceback(tmp_path, capsys):
    (data := tmp_path / "d.csv").write_bytes((DATA / "iris.csv").read_bytes())
    (hard := tmp_path / "hard").hardlink_to(data)
    (soft := tmp_path / "soft").symlink_to(data)
    (loop := tmp_path / "loop").symlink_to(loop)
    for source, output, message in (
        (data, hard, "would overwrite “d.csv”"),
        (data, soft, "would overwrite “d.csv”"),
        (data, loop, "“loop” could not be written"),
        (loop, tmp_path / "m.json", "“loop” could not be read"),
    ):
        assert cli.main(["fit", str(source), "--model=lda", f"-o{output}"]) == 2
        assert message in capsys.readouterr().err
    assert hard.read_bytes() == data.read_bytes() == (DATA / "iris.csv").read_bytes()


def test_running_out_of_memory_gets_a_plain_message(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(cli.api, "fit", lambda *_, **__: bytearray(2**60))
    assert cli.main(["fit", PENGUINS, "--model=lda", f"-o{tmp_path / 'm'}"]) == 2
    assert "Error: There is not enough memory." in capsys.readouterr().err
