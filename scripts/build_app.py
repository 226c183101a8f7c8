"""Build the self-contained app in `dist`, with PyInstaller. Run by `scripts/run.py build`."""

import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

import PyInstaller.__main__
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
BUILD, DIST = ROOT / "build", ROOT / "dist"


def requirements(name, found):
    """Every distribution that `name` needs at run time, by name."""
    for line in distribution(name).requires or ():
        needed = Requirement(line)
        if needed.name not in found and (
            not needed.marker or needed.marker.evaluate({"extra": ""})
        ):
            found[needed.name] = distribution(needed.name)
            requirements(needed.name, found)
    return found


def gather_licences(folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "scripts" / "licences", folder)
    shutil.copy(ROOT / "LICENSE", folder / "Covary.txt")
    shutil.copy(ROOT / "resources" / "data" / "README.md", folder / "Example data.md")
    python = next(
        filter(
            Path.exists,
            (Path(sys.base_prefix, "LICENSE.txt"), Path(shutil.__file__).with_name("LICENSE.txt")),
        )
    )
    shutil.copy(python, folder / "Python.txt")
    for name, package in sorted(requirements("covary", {}).items()):
        about = package.metadata
        terms = about["License-Expression"] or about["License"] or "See the project's home page."
        files = [
            f
            for f in package.files or ()
            if ".dist-info" in f.parts[0]
            and f.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))
        ]
        texts = [
            f"{name} {package.version}",
            terms,
            *(about.get_all("Project-URL") or ()),
            *(f.read_text("utf-8") for f in files),
        ]
        (folder / f"{name}.txt").write_text("\n\n".join(texts), encoding="utf-8")


def main():
    gather_licences(BUILD / "licences")
    spec = str(ROOT / "scripts" / "covary.spec")
    PyInstaller.__main__.run(
        [spec, "--noconfirm", "--log-level=WARN", f"--workpath={BUILD}", f"--distpath={DIST}"]
    )
    app = DIST / ("Covary.app" if sys.platform == "darwin" else "Covary")
    size = sum(file.stat().st_size for file in app.rglob("*") if not file.is_symlink())
    print(f"Built {app} ({size / 1e6:.0f} MB).")


if __name__ == "__main__":
    main()
