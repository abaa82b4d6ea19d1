"""What every reader offers: the columns' names first, and their values on request."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

MOST_COLUMNS = 20_000_000
MOST_ROWS = 2_000_000_000
MOST_SPARSE_ROWS = 100_000_000
"""Lower, because a sparse file of a few bytes can declare them."""
MOST_VALUES_IN_MEMORY = 4_000_000_000


@dataclass(frozen=True)
class ReadOptions:
    """What a file may leave open. Rows count from 1, as an editor or a spreadsheet shows them."""

    format: str | None = None
    part: str | None = None
    """The sheet of a workbook, or the array of a .npz or .mat file."""
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    """0 says that there is no header."""
    first_row: int | None = None
    last_row: int | None = None


class Table(ABC):
    """Rows by columns of numbers, in a file that has been opened but not yet read."""

    def __init__(self, source: str, width: int, names: Sequence[str] | None = None) -> None:
        self.source = source
        self.width = width
        self.names = names
        self.not_data: frozenset[int] = frozenset()
        """Columns that hold row names, or nothing."""
        self.vectors: dict[str, Any] = {}
        """Named arrays stored beside the table. One can be the target or the weights."""
        self.notes: list[str] = []
        """All that reading has decided or passed over, for the user to see."""

    def name(self, column: int) -> str:
        return f"x{column}" if self.names is None else self.names[column]

    @abstractmethod
    def load(self, *groups: Sequence[int]) -> list[Any]:
        """One matrix of finite floats for each group of columns, from one pass over the file."""


def require_within_limits(
    source: str, rows: int, columns: int, values_in_memory: int = 0, *, sparse: bool = False
) -> None:
    """Refuse a size that a file declares, before anything of that size is allocated."""
    for count, limit, what in (
        (rows, MOST_SPARSE_ROWS if sparse else MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (values_in_memory, MOST_VALUES_IN_MEMORY, "values"),
    ):
        if count > limit:
            raise ValueError(f"{source} declares {count:,} {what}; the limit is {limit:,}")


@contextmanager
def reading(source: str, kind: str) -> Iterator[None]:
    """Around a call to another library's reader, which may raise anything at a damaged file."""
    try:
        yield
    except (KeyboardInterrupt, GeneratorExit, MemoryError):
        raise
    except BaseException as error:  # A panic in a reader written in Rust is not an Exception.
        reason = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise ValueError(f"{source} cannot be read as {kind}: {reason}") from error


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding) as file:
            yield file
    except UnicodeError as error:
        raise ValueError(
            f"{path} is not {encoding} text; name its encoding with --encoding, such as cp1252 or utf-16"
        ) from error
