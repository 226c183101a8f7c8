"""Automatic against mclust on the classic small tables, which come with R and scikit-learn."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

from PySide6.QtWidgets import QApplication
from sklearn.datasets import load_wine

from benchmarks.samples import write_csv
from benchmarks.timing import as_covary_runs, ours, shown, versus, within
from benchmarks.window import opened_window
from engine import api
from engine.kinds import KINDS
from engine.models.spurious import fewest_rows
from engine.project import edits
from engine.stats.families import BY_CODE

PENGUINS = Path(__file__).parent.parent / "resources" / "data" / "penguins.csv"
# mclust gets standardised columns, as Automatic does. Its BIC is given in the columns' own units.
MCLUST = """
suppressMessages(library(mclust))
folder <- commandArgs(TRUE)[1]
penguins <- read.csv(commandArgs(TRUE)[2])
tables <- list(
  iris = iris[1:4], wine = read.csv(file.path(folder, "wine.csv")), faithful = faithful,
  penguins = na.omit(penguins[grep("_(mm|g)$", names(penguins))]),
  diabetes = diabetes[-1], thyroid = thyroid[-1], banknote = banknote[-1],
  crabs = MASS::crabs[4:8], geyser = MASS::geyser, acidity = data.frame(acidity),
  pima = MASS::Pima.tr[2:7], glass = MASS::fgl[1:6], cats = MASS::cats[2:3],
  survey = na.omit(MASS::survey[c("Wr.Hnd", "NW.Hnd", "Pulse", "Height")]),
  lung = na.omit(survival::lung[c("time", "age", "meal.cal", "wt.loss")]))
invisible(Mclust(faithful, 1:2, verbose = FALSE))
for (name in names(tables)) {
  write.csv(tables[[name]], file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  x <- scale(tables[[name]])
  time <- system.time(fit <- Mclust(x, verbose = FALSE))[["elapsed"]]
  bic <- 2 * nrow(x) * sum(log(attr(x, "scaled:scale"))) - fit$bic
  cat(name, time, fit$modelName, fit$G, format(bic, digits = 12), dim(x),
      nrow(x) * min(fit$parameters$pro), "\\n")
}
"""
SAME_BIC = 0.1


def _on_screen(user, table):
    """Seconds from asking for a mixture until the first is drawn, and until all is done."""
    page = edits.with_label(edits.from_table(table), None)
    user.store.apply("Open", edits.with_kind(page, KINDS["normal"]))
    user.settle()
    start = time.perf_counter()
    user.store.apply("Mixture", edits.with_kind(user.page, KINDS["mixture"]))

    def is_drawn():
        """One component does not count, unless it is the answer."""
        drawn = user.plot.displayed
        return drawn and (len(drawn.model.gaussians) > 1 or user.store.is_idle)

    user.wait_until(is_drawn)
    QApplication.processEvents()
    first = time.perf_counter() - start
    user.settle()
    return first, time.perf_counter() - start


def classics():
    if not shutil.which("Rscript"):
        yield "Classic tables: skipped, as R with mclust is not installed", "", "", "", "", None
        return
    times, tables = [], []
    with tempfile.TemporaryDirectory() as folder:
        write_csv(Path(folder, "wine.csv"), load_wine().data)
        command = ["Rscript", "-e", MCLUST, folder, PENGUINS]
        ran = subprocess.run(command, capture_output=True, check=True, text=True)
        for line in ran.stdout.splitlines():
            name, peer, code, count, bic, rows, columns, smallest = line.split()
            tables.append(table := api.read_table(Path(folder, f"{name}.csv")))
            saved = api.fit(table, "mixture")
            own = ours(lambda table=table: api.fit(table, "mixture"))
            times.append((own, float(peer)))
            gap, model = saved.figures["bic"] - float(bic), saved.model
            passed = [note for note in saved.notes if note.startswith("BIC is lower")]
            if code in BY_CODE and float(smallest) < fewest_rows(BY_CODE[code], int(columns)):
                passed.append(f"A guard bars mclust's {float(smallest):.0f}-row component.")
            yield (
                " ".join([f"Automatic on {name}, {rows} × {columns}.", *passed]).rstrip("."),
                f"{shown(own)}; {model.family.code} {len(model.names)}, BIC {gap:+.1f}",
                f"{shown(float(peer))}; {code} {count}",
                f"{float(peer) / own:.1f}×",
                "BIC no higher",
                gap <= SAME_BIC,
            )
    means = map(geometric_mean, zip(*times, strict=True))
    yield versus(f"The same {len(times)} tables, geometric mean", *means, 2)
    with as_covary_runs(), opened_window() as user:
        first, last = map(max, zip(*[_on_screen(user, table) for table in tables], strict=True))
    remark = f" (done in {shown(last)})"
    yield within("The same, slowest to draw a first mixture", first, 0.3, remark)
