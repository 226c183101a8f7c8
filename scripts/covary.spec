# PyInstaller's recipe for the self-contained app. Run by scripts/build_app.py.
import re
import runpy
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

ROOT = Path(SPECPATH).parent
VERSION = runpy.run_path(ROOT / "engine" / "version.py")["VERSION"]
ICON = None if sys.platform == "linux" else str(ROOT / "resources" / "icon.png")
TYPESETTERS = "ziamath", "ziafont", "latex2mathml"  # They read fonts and tables of symbols.

# Libraries that Covary's own dependencies import only for features that it never uses.
UNUSED_MODULES = [
    *"matplotlib pandas pyarrow sklearn openpyxl pytest mypy setuptools tkinter rich".split(),
    *"pygments yaml sqlite3 ssl _ssl _hashlib curses readline xmlrpc pydoc_data".split(),
    *(f"scipy.{name}" for name in "stats integrate interpolate signal ndimage io cluster".split()),
    *(f"PySide6.Qt{name}" for name in "Network Qml Quick DBus Sql Xml PrintSupport".split()),
]
UNUSED_FILES = re.compile(
    r"Qt6?(Qml|Quick|Network|Pdf|VirtualKeyboard|EglFS|EglFs)|Qt/translations|PySide6/translations"
    r"|plugins/(egldevice|generic|tls|networkinfo|platforminputcontexts/.*keyboard|platformthemes/.*gtk)"
    r"|platforms/.*(eglfs|linuxfb|minimal|vkkhr|vnc)|imageformats/(?!.*(svg|ico))|opengl32sw"
    r"|^lib(gtk|gdk|atk|atspi|cairo|pango|epoxy|pixman|thai|datrie|fribidi|gio|jpeg|gbm|krb5|k5|gssapi)"
    r"|pyqtgraph/(examples|colors/maps)"
)


def used(entries):
    return [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]


found = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(ROOT / "resources"), "resources"),
        (str(ROOT / "build" / "licences"), "licences"),
        *(file for name in TYPESETTERS for file in collect_data_files(name)),
        *copy_metadata("latex2mathml"),
        # python-docx finds its templates by way of this folder, so it must exist.
        *collect_data_files("docx", include_py_files=True, subdir="parts"),
    ],
    hiddenimports=["ziamath.fonts", "ziafont.fonts"],
    excludes=UNUSED_MODULES,
)

details = None
if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")), 0)
    names = {"ProductName": "Covary", "FileDescription": "Covary", "ProductVersion": VERSION}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in names.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [1033, 1200])])
    details = info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language]
    )

code = PYZ(found.pure)
programs = [
    EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=ICON, version=details)
    # Windows needs a second program for the commands: one without a console cannot print.
    for name, console in [("Covary", False), *[("covary-cli", True)] * (sys.platform == "win32")]
]
folder = COLLECT(*programs, used(found.binaries), used(found.datas), name="Covary")
if sys.platform == "darwin":
    BUNDLE(folder, name="Covary.app", icon=ICON, version=VERSION, bundle_identifier="app.covary.Covary")
