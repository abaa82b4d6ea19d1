"""Writing a file so that a failed run leaves the old one whole."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that takes the place of `path` if the block succeeds."""
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # A device or pipe, such as /dev/stdout, must be written to and never replaced.
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def require_replaceable(path: str | os.PathLike[str], check: Callable[[Any], object]) -> None:
    """Raise now if `path` cannot be written. `check` raises ValueError for a file that must not be lost."""
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {os.fspath(path)!r}: it is a folder")
    if not target.absolute().parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.is_file() and target.stat().st_size:
        try:
            check(path)
        except ValueError as error:
            raise ValueError(f"{error}. It was not overwritten: remove it, or name another file") from error
