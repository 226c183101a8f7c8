"""On Linux: an entry in the applications menu, which also opens project files."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from engine.files.atomic import write_text
from engine.files.stored.examples import RESOURCES
from engine.files.stored.project_file import SUFFIX

IS_POSSIBLE = sys.platform == "linux"
MIME_TYPE = "application/x-covary-project"

_ENTRY = """\
[Desktop Entry]
Type=Application
Name=Covary
Comment=Drag, fit and export Gaussian generative models
Exec={command} %f
Icon=covary
Terminal=false
Categories=Education;Math;
MimeType={mime_type};
"""
_MIME = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{MIME_TYPE}">
    <comment>Covary project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="covary"/>
    <glob pattern="*{SUFFIX}"/>
  </mime-type>
</mime-info>
"""


def install() -> None:
    """For this user only."""
    share = Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    )
    script = [] if getattr(sys, "frozen", False) else [str(RESOURCES.parent / "main.py")]
    command = " ".join(map(_quoted, [sys.executable, *script]))
    for place, text in {
        "applications/covary.desktop": _ENTRY.format(command=command, mime_type=MIME_TYPE),
        "mime/packages/covary.xml": _MIME,
        "icons/hicolor/scalable/apps/covary.svg": (RESOURCES / "icon.svg").read_text("utf-8"),
    }.items():
        (share / place).parent.mkdir(parents=True, exist_ok=True)
        write_text(share / place, text)
    for tool, folder in (
        ("update-mime-database", "mime"),
        ("update-desktop-database", "applications"),
    ):
        if shutil.which(tool):
            subprocess.run([tool, share / folder], check=False, capture_output=True)


def _quoted(argument: str) -> str:
    """By the rules of desktop entries, which escape once for the shell and once for the file."""
    escaped = re.sub(r'(["`$\\])', r"\\\1", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'
