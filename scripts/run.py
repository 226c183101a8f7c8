"""Set Covary up in `.venv`, then run it. Needs only Python.

python scripts/run.py [FILE]     open the window, or pass on a command such as `fit`
python scripts/run.py test       run the tests
python scripts/run.py check      run ruff, mypy and import-linter
python scripts/run.py benchmark  time Covary against its peers
python scripts/run.py build      build the self-contained app
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")

# What each task needs from pyproject.toml, and what it runs.
TASKS = {
    "test": ("dev", [[PYTHON, "-m", "pytest"]]),
    "check": (
        "dev",
        [
            [PYTHON, "-m", "ruff", "check"],
            [PYTHON, "-m", "ruff", "format", "--check"],
            [PYTHON, "-m", "mypy"],
            [str(PROGRAMS / "lint-imports")],
        ],
    ),
    "benchmark": ("benchmarks", [[PYTHON, "-m", "benchmarks"]]),
    "build": ("app", [[PYTHON, "scripts/build_app.py"]]),
}

# The system libraries that Qt loads on Linux, with their Debian and Fedora packages.
LIBRARIES = {
    "EGL": ("libegl1", "mesa-libEGL"),
    "GL": ("libgl1", "mesa-libGL"),
    "dbus-1": ("libdbus-1-3", "dbus-libs"),
    "fontconfig": ("libfontconfig1 fonts-dejavu-core", "fontconfig dejavu-sans-fonts"),
    "glib-2.0": ("libglib2.0-0", "glib2"),
    "xcb-cursor": ("libxcb-cursor0", "xcb-util-cursor"),
    "xcb-icccm": ("libxcb-icccm4", "xcb-util-wm"),
    "xcb-keysyms": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "xcb-shape": ("libxcb-shape0", "libxcb"),
    "xkbcommon-x11": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what meets the wrong Python
        sys.exit("Covary needs Python 3.11 or later.")
    task = arguments[0] if arguments else ""
    extra, commands = TASKS.get(task, ("", []))
    if sys.platform == "linux" and task not in ("fit", "predict", "export"):
        install_system_libraries()
    install_packages(extra)
    if not commands:
        return subprocess.call([PYTHON, str(ROOT / "main.py"), *arguments])
    return max(subprocess.call([*command, *arguments[1:]], cwd=ROOT) for command in commands)


def install_system_libraries() -> None:
    missing = [names for name, names in LIBRARIES.items() if not ctypes.util.find_library(name)]
    if not missing:
        return
    debian, fedora = (" ".join(names) for names in zip(*missing, strict=True))
    if shutil.which("apt-get"):
        line = f"apt-get update && apt-get install -y --no-install-recommends {debian}"
    elif shutil.which("dnf"):
        line = f"dnf install -y {fedora}"
    else:
        print(f"Qt may need system libraries, which Debian calls: {debian}", file=sys.stderr)
        return
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    allowed = not as_root or shutil.which("sudo")
    if not allowed or subprocess.call([*as_root, "sh", "-c", line]):
        sys.exit(f"Qt needs system libraries. Run this, then try again:\n\n  sudo sh -c '{line}'")


def install_packages(extra: str) -> None:
    """Only if pyproject.toml has changed since they were last installed."""
    wanted, stamp = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed-{extra}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting Covary up. This takes a minute, once.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    project = f".[{extra}]" if extra else "."
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", project], cwd=ROOT):
        sys.exit("The packages that Covary needs could not be installed.")
    stamp.write_bytes(wanted)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
