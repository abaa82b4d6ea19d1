"""Excel workbooks, through calamine."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lassocert.files.frames import SheetTable
from lassocert.files.layout import SAMPLE_ROWS, find_layout
from lassocert.files.names import NameIndex, listed, shown
from lassocert.files.table import ReadOptions, reading
from lassocert.support.extras import require

MOST_CELLS = 100_000_000
MOST_UNPACKED_BYTES = 4_000_000_000

_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')


class WorkbookTable(SheetTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        calamine = require("python_calamine", "files")
        _require_modest(path)
        with reading(str(path), "a workbook"), path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if options.part is not None:
            names = [names[NameIndex(names, str(path)).require(options.part, "sheet")]]
        with reading(str(path), "a workbook"):
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in names
            }
        if len(names) > 1:
            names = [name for name in names if any(float in map(type, row) for row in sheets[name])]
        if len(names) != 1:
            raise ValueError(f"{path} has the sheets {listed(list(sheets))}; choose one with --sheet")
        self._rows = sheets[names[0]][: options.last_row]
        head = self._rows[: SAMPLE_ROWS + max(options.header_row or 0, options.first_row or 0)]
        layout = find_layout([[_text(cell).strip() for cell in row] for row in head], str(path), options)
        super().__init__(str(path), layout, options)
        if len(sheets) > 1:
            self.notes.append(f"only the sheet {shown(names[0])} holds numbers, and it is the one read")

    def read(self, numeric: Sequence[int]) -> pl.DataFrame:
        columns, wanted = {}, set(numeric)
        for j, cells in enumerate(zip(*self._rows[self.first_row - 1 :], strict=True)):
            if j in wanted and all(type(cell) is float or cell == "" for cell in cells):
                columns[str(j)] = pl.Series(
                    [None if cell == "" else cell for cell in cells], dtype=pl.Float64
                )
            else:
                columns[str(j)] = pl.Series([self._cell(cell) for cell in cells], dtype=pl.String)
        return pl.DataFrame(columns)

    def _cell(self, cell: Any) -> str:
        """A true number among text is spelled with no decimal mark, so that it means the same under both."""
        if type(cell) is not float or cell.is_integer():
            return _text(cell)
        digits, _, exponent = f"{cell:.16e}".partition("e")
        return f"{digits.replace('.', '')}e{int(exponent or 16) - 16}"


def _text(cell: Any) -> str:
    return str(int(cell)) if type(cell) is float and cell.is_integer() else str(cell)


def _require_modest(path: Path) -> None:
    """Calamine allocates every cell of a sheet's rectangle, however few are filled."""
    with reading(str(path), "a workbook"), zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        starts = [archive.open(name).read(4096) for name in archive.namelist() if "worksheets/" in name]
    if unpacked > MOST_UNPACKED_BYTES:
        raise ValueError(f"{path} unpacks to {unpacked:,} bytes; the limit is {MOST_UNPACKED_BYTES:,}")
    for letters, rows in (match.groups() for match in map(_DIMENSION.search, starts) if match):
        cells = int(rows) * sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
        if cells > MOST_CELLS:
            raise ValueError(
                f"{path} has a sheet that reaches cell {(letters + rows).decode()}, which makes {cells:,}"
                f" cells; the limit is {MOST_CELLS:,}"
            )
