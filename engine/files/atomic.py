"""Writing a file so that it is either complete or untouched."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from .. import progress
from ..messages import InputError, quoted

Stamp = tuple[int, int, int]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:40]}.{token_hex(4)}.part"
    try:
        with suppress(FileNotFoundError):
            path.stat()  # Fails on a loop of links, which `exists` takes for a free name.
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(
                f"{quoted(path.name)} is read-only or not a file. Nothing was written."
            )
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        progress.report()  # The last chance to cancel.
        draft.replace(target)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"{quoted(path.name)} could not be written: {reason}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Under any of their names: links and other spellings count too."""
    for source in inputs:
        with suppress(OSError):  # Reading or writing says what is wrong with a path.
            if output.samefile(source):
                raise InputError(
                    f"That would overwrite {quoted(source.name)}, which this work is read from. "
                    "Choose another name."
                )


def stamp_of(path: Path) -> Stamp | None:
    """Changes whenever the file does. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong with it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{quoted(name)} could not be read: {error.strerror or error}.") from error
    except InputError as error:
        error.args = (f"{quoted(name)}: {error}",)
        raise
