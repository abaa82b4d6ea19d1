"""Finding the header, the row names and the first row of data among a file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lassocert.files.table import ReadOptions

SAMPLE_ROWS = 200

_NUMBER = re.compile(r"[-+\u2212]?(\d[\d.,\u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?|\.")  # R prints 0 as ".".
_NOT_FINITE = {"NA", "NaN", "nan", "Inf", "-Inf", "inf", "-inf"}
_INDEX_NAMES = {"", "Unnamed: 0"}

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    width: int
    names: tuple[str, ...] | None
    first_row: int
    """Counted from 1."""
    row_names: int | None
    empty: frozenset[int]
    """Columns with no name and, so far, no value."""
    notes: tuple[str, ...]


def is_number(cell: str) -> bool:
    """Whether a cell is meant as a number, under any decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def extent(row: Row) -> int:
    """The length of a row without its empty cells at the end."""
    return next((j + 1 for j in reversed(range(len(row))) if row[j]), 0)


def find_layout(rows: Sequence[Row], source: str, options: ReadOptions) -> Layout:
    """`rows` are the first rows of the file, their cells stripped of spaces."""
    if options.header_row is not None and options.header_row > len(rows):
        raise ValueError(f"{source} has no row {options.header_row} to be its header")
    header_row = _header_row(rows, source) if options.header_row is None else options.header_row
    first_row = options.first_row or header_row + 1
    if first_row <= header_row:
        raise ValueError(f"--rows starts at {first_row}, but row {header_row} of {source} is the header")
    if options.header_row is None and not header_row and not options.first_row:
        first_row = next(i for i, row in enumerate(rows, 1) if _has_numbers(row))
    body = [row for row in rows[first_row - 1 : options.last_row] if any(row)]
    if not body:
        raise ValueError(f"{source} has no rows of data")
    width = Counter(map(len, body)).most_common(1)[0][0]

    notes = []
    if any(map(any, rows[: (header_row or first_row) - 1])):
        notes.append(f"the text above row {header_row or first_row} is taken as a title")
    header = _header_cells(rows[header_row - 1], body, width, source) if header_row else [""] * width
    width = len(header)
    empty = frozenset(j for j in range(width) if not header[j] and not any(_column(body, j)))
    if not header_row:
        notes.append(f"there is no header, so the columns are x0 to x{width - 1}")
        return Layout(width, None, first_row, None, empty, tuple(notes))
    first = min(set(range(width)) - empty)
    row_names = first if header[first] in _INDEX_NAMES and _are_labels(_column(body, first)) else None
    if row_names is not None:
        notes.append("the first column has no name, and is taken as row names")
    names = tuple(name or f"x{j}" for j, name in enumerate(header))
    return Layout(width, names, first_row, row_names, empty, tuple(notes))


def _header_row(rows: Sequence[Row], source: str) -> int:
    """The header's number, or 0. It is the fullest row of the text that stands just above the numbers."""
    numeric = [i for i, row in enumerate(rows) if _has_numbers(row)]
    if not numeric:
        where = f" in its first {SAMPLE_ROWS} rows; see --header-row" * (len(rows) >= SAMPLE_ROWS)
        raise ValueError(f"{source} has no rows of numbers{where}")
    width = Counter(extent(rows[i]) for i in reversed(numeric)).most_common(1)[0][0]
    start, *later = (i for i in numeric if 2 * extent(rows[i]) > width)

    above = [i for i in range(start) if 2 * extent(rows[i]) > width]
    plain = [i for i in above if not _is_comment(rows[i])]
    if plain:
        block = [i for rank, i in enumerate(reversed(plain)) if i == plain[-1] - rank]
        # The cell over row names may be empty, so it is not counted.
        first = min(next(j for j, cell in enumerate(rows[i]) if cell) for i in (*block, start))
        filled = {i: sum(map(bool, rows[i][first + 1 :])) for i in block}
        fullest = sorted(i + 1 for i in block if filled[i] == max(filled.values()))
        if len(fullest) > 1:
            raise ValueError(
                f"{source}: row {fullest[0]} or row {fullest[-1]} could be the header, as neither holds a"
                " number; say which with"
                f" --header-row, and where the data start with --rows {start + 1}:"
            )
        return fullest[0]
    if later and _names_the_next(rows[start], rows[later[0]]):
        return start + 1
    if above and len(_uncommented(rows[above[-1]])) == len(rows[start]):
        return above[-1] + 1  # NumPy's savetxt writes the header as a comment.
    if width > 2 and list(rows[start]) == [str(j) for j in range(width)]:
        raise ValueError(
            f"{source}: row {start + 1} is 0, 1, 2, ..., which could be data or pandas' column names;"
            f" pass --header-row {start + 1}, or --header-row 0 if there is no header"
        )
    return 0


def _names_the_next(row: Row, following: Row) -> bool:
    """For a header in which some names are numbers, such as wavelengths or years."""
    pairs = list(zip(row, following, strict=False))
    over_row_names = not row[0] and bool(following[0]) and _are_labels([following[0]])
    return over_row_names or any(_is_text(cell) and is_number(below) for cell, below in pairs)


def _header_cells(row: Row, body: Sequence[Row], width: int, source: str) -> list[str]:
    cells = _uncommented(row)
    if len(cells) == width - 1 and any(extent(row) == width for row in body):
        labels = _column(body, 0)
        # R's write.table puts no cell over the row names. A lone column of 1,5 must not pass for that.
        if _are_labels(labels) and (width > 2 or not any(map(is_number, labels))):
            return ["", *cells]
    if len(cells) < Counter(map(extent, body)).most_common(1)[0][0]:
        raise ValueError(
            f"{source}: the header has {len(cells)} fields and the rows below it have {width}; if the wrong"
            " row or mark was taken, pass --header-row or --separator"
        )
    return cells + [""] * (width - len(cells))


def _are_labels(cells: Sequence[str]) -> bool:
    """Row names are text or distinct whole numbers."""
    numbers = [cell for cell in cells if is_number(cell)]
    return len(numbers) < len(cells) or (all(map(str.isdigit, numbers)) and len(set(cells)) == len(cells))


def _column(rows: Sequence[Row], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row)]


def _has_numbers(row: Row) -> bool:
    return not _is_comment(row) and (any(map(_NUMBER.fullmatch, row)) or not _NOT_FINITE.isdisjoint(row))


def _is_text(cell: str) -> bool:
    return bool(cell) and not is_number(cell) and cell not in _NOT_FINITE


def _is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith("#") and not row[0].endswith(("!", "#N/A"))


def _uncommented(row: Row) -> list[str]:
    return [re.sub(r"^#\s", "", row[0]), *row[1:]] if row else []
