"""Start Covary: the window, or a command such as `fit` or `predict`."""

import gc
import os
import sys
from pathlib import Path

COMMANDS = ("fit", "predict", "export", "-h", "--help", "--version")


def main() -> int:
    # Installed, `engine` and `gui` live inside the `covary` package and not in site-packages.
    sys.path.insert(0, str(Path(__file__).parent))
    # The engine shares blocks of rows between the cores itself; BLAS threads would fight it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    if arguments[:1] == ["--readstat"]:  # The self-contained app, started by itself to read a file.
        from engine.files.reading import readstat  # noqa: PLC0415 - needs the path above

        return readstat.main(*arguments[1:])
    if arguments[:1] == ["report"]:  # The one command that needs Qt, for its figures.
        from engine import cli  # noqa: PLC0415 - needs the path above
        from gui.report.publishing import publish  # noqa: PLC0415 - needs the path above

        return cli.main(arguments, publish)
    if arguments and arguments[0] in COMMANDS:
        from engine import cli  # noqa: PLC0415 - needs the path above

        return cli.main(arguments)
    gc.disable()  # The window collects for itself; during its imports there is nothing to collect.
    from gui import application  # noqa: PLC0415 - the other commands must never import Qt

    return application.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
