import polars as pl
import pytest

from engine import cli
from engine.data.pairing import Pairing, paired
from engine.data.table import Table
from tests.helpers import DATA


@pytest.mark.parametrize(
    ("wanted", "own", "matches"),
    [
        ("Sepal.Length", "sepal length", True),
        ("body_mass-g", "BodyMass  G", True),
        ("x 1", "X1", True),
        ("dose 1.5", "dose 15", False),
        ("CD4-", "CD4", False),
    ],
)
def test_names_match_by_case_and_spacing(wanted, own, matches):
    assert Pairing.of([wanted], [own]).pairs == ({wanted: own} if matches else {})


def test_an_exact_name_wins_and_a_doubt_is_explained():
    assert Pairing.of(["a b"], ["A_B", "a b"]).pairs == {"a b": "a b"}
    assert Pairing.of(["x", "X"], ["x"]).pairs == {"x": "x"}
    assert "“A.b” could be any of the model's “a b” and “AB”" in (
        Pairing.of(["a b", "AB"], ["A.b"]).problem
    )


def test_a_column_that_loses_its_name_is_kept():
    table = paired(Table.of("t", {"a": ["1"], "b": ["2"]}), {"a": "b"})
    assert table.frame().to_dicts() == [{"input_a": "1", "a": "2"}]


def test_predict_matches_names_and_keeps_them(tmp_path, capsys):
    model, new, out = (str(tmp_path / name) for name in ("m.json", "new.csv", "out.csv"))
    cli.main(["fit", str(DATA / "iris.csv"), "--model", "lda", "-o", model])
    iris = pl.read_csv(DATA / "iris.csv").rename(lambda name: name.upper().replace(".", " "))
    iris.write_csv(new)
    assert not cli.main(["predict", model, new, "-o", out])
    assert "“SEPAL LENGTH” as “Sepal.Length”" in capsys.readouterr().err
    scored = pl.read_csv(out)
    assert (scored["predicted"] == scored["SPECIES"]).sum() == 147
    iris.with_columns(sepal_length=1).write_csv(new)
    assert cli.main(["predict", model, new, "-o", out]) == 2
    assert "“SEPAL LENGTH” and “sepal_length” could each be" in capsys.readouterr().err
