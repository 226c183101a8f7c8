"""Check a built or installed Covary away from the checkout: python scripts/smoke_test.py PROGRAM

It fits and scores files of each kind through the commands, writes each kind of report and
workbook, then opens the window.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "resources" / "data"


def main(program):
    with tempfile.TemporaryDirectory() as folder:
        model, scored = Path(folder, "model.json"), Path(folder, "scored.csv")
        for data, kind, first in (
            (ROOT / "tests" / "samples" / "iris.xlsx", "qda", "setosa"),
            (ROOT / "tests" / "samples" / "trial.sav", "lda", None),
            (DATA / "messages.csv", "nb", None),
            (DATA / "three_clusters.csv", "mixture", None),
        ):
            subprocess.run(
                [program, "fit", data, "--model", kind, "-o", model], check=True, cwd=folder
            )
            subprocess.run([program, "predict", model, data, "-o", scored], check=True, cwd=folder)
            with scored.open(encoding="utf-8") as file:
                rows = list(csv.DictReader(file))
            names = {entry["name"] for entry in json.loads(model.read_bytes())["classes"]}
            assert {row["predicted"] for row in rows} == names
            assert len(names) > 1
            assert first in (None, rows[0]["predicted"])

        for name, *arguments in (
            ("report.docx", "report", DATA / "iris.csv", "--model", "lda"),
            ("report.pdf", "report", DATA / "iris.csv", "--model", "nb"),
            (
                "report.html",
                "report",
                DATA / "three_clusters.csv",
                "--model",
                "mixture",
                "--bootstrap",
            ),
            ("calculator.xlsx", "export", model),
        ):
            subprocess.run([program, *arguments, "-o", name], check=True, cwd=folder)
            assert Path(folder, name).stat().st_size > 10_000

        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        window = subprocess.Popen(
            [program, DATA / "normal_200.csv"],
            cwd=folder,
            env=environment,
            stderr=subprocess.PIPE,
            text=True,
        )
        with suppress(subprocess.TimeoutExpired):
            window.wait(8)
        still_open = window.poll() is None
        window.kill()
        errors = window.communicate()[1]
        assert still_open, errors
        assert "Traceback" not in errors, errors
    print("The app works.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
