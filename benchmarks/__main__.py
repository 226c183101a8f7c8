"""Prints the table of docs/performance.md. Name groups to run only those."""

import sys
import warnings

from benchmarks import (
    bootstrap,
    choice,
    classics,
    classifiers,
    coverage,
    files,
    frames,
    gaps,
    growth,
    large_mixtures,
    mixtures,
    undo,
    wide,
)

GROUPS = {
    "frames": frames.dragging,
    "tabs": frames.tabs_and_dialogs,
    "em": mixtures.iterations,
    "gaps": gaps.gaps,
    "search": mixtures.search,
    "large-mixture": mixtures.large,
    "automatic-large": large_mixtures.automatic,
    "bic": mixtures.bic,
    "choice": choice.choice,
    "classics": classics.classics,
    "bootstrap": bootstrap.speed,
    "bootstrap-coverage": bootstrap.coverage,
    "bootstrap-level": bootstrap.level,
    "classifiers": classifiers.gaussian,
    "text": classifiers.text,
    "files": files.files,
    "undo": undo.undo,
    "wide": wide.wide,
    "growth": growth.growth,
    "coverage": coverage.coverage,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The peers warn that they have not converged.
    print("| Work | Covary | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or GROUPS:
        for *cells, met in GROUPS[name]():
            print(
                "|",
                " | ".join(cells),
                "|",
                {True: "yes", False: "**no**", None: ""}[met],
                "|",
                flush=True,
            )
