"""Tables that are read into a Polars frame, and the check of every cell that is used."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
import polars as pl

from lassocert.files import numerals
from lassocert.files.layout import Layout, is_number
from lassocert.files.names import listed, shown
from lassocert.files.table import ReadOptions, Table

_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}


class FrameTable(Table):
    first_row = 1
    decimal: str | None = None
    """The mark that the user stated."""
    doubtful_marks = ","
    """Those that may group thousands when nothing in the file says otherwise."""
    row_advice = ""

    @abstractmethod
    def read(self, numeric: Sequence[int]) -> pl.DataFrame:
        """A frame whose column `str(j)` is column j. Those in `numeric` may come as floats or as text."""

    def load(self, *groups: Sequence[int]) -> list[Any]:
        wanted = [column for group in groups for column in group]
        matrix = self.numbers(*self.records(wanted), wanted)
        return np.split(matrix, np.cumsum([len(group) for group in groups[:-1]], dtype=int), axis=1)

    def records(self, numeric: Sequence[int]) -> tuple[pl.DataFrame, np.ndarray]:
        """The rows that hold data, and the number of each in the file."""
        frame = self.read(numeric)
        return frame, np.arange(frame.height) + self.first_row

    def numbers(self, frame: pl.DataFrame, rows: np.ndarray, wanted: Sequence[int]) -> np.ndarray:
        """The wanted columns in Fortran order, or an error at the first cell that is no number."""
        if not frame.height:
            raise ValueError(f"{self.source} has no rows of data")
        frame = frame[list(map(str, wanted))]
        if pl.String in set(map(type, frame.dtypes)):
            frame = pl.DataFrame(list(map(numerals.truths_as_floats, frame.iter_columns())))
        texts = [k for k, kind in enumerate(frame.dtypes) if type(kind) is pl.String]
        if texts:
            matrix = np.empty(frame.shape, order="F")
            cells = numerals.tidied(pl.concat(map(frame.to_series, texts)))
            floats = numerals.as_floats(cells, self._mark(cells, rows, [wanted[k] for k in texts]))
            matrix[:, texts] = floats.to_numpy().reshape(len(texts), -1).T
            for k in set(range(frame.width)).difference(texts):
                matrix[:, k] = frame.to_series(k).to_numpy()
        else:
            matrix = frame.to_numpy(order="fortran", writable=True)
        finite = np.isfinite(matrix)
        if not finite.all():
            self._refuse(finite, frame, rows, wanted)
        return matrix

    def place(self, row: int, column: int) -> str:
        return f"{self.source}, row {row}, column {shown(self.name(column))}"

    def _mark(self, cells: pl.Series, rows: np.ndarray, columns: Sequence[int]) -> str:
        if self.decimal is not None:
            return self.decimal
        proved = numerals.decimal_mark(cells)
        doubtful = numerals.could_be_thousands(cells, {".": ",", ",": ".", None: self.doubtful_marks}[proved])
        if doubtful.any():
            first = int(doubtful.arg_true()[0])
            column, row = divmod(first, len(rows))
            raise ValueError(
                f"{self.place(rows[row], columns[column])}: {shown(cells[first])} could have decimals or"
                " thousands; pass --decimal point or --decimal comma"
            )
        return proved or "."

    def _refuse(
        self, finite: np.ndarray, frame: pl.DataFrame, rows: np.ndarray, wanted: Sequence[int]
    ) -> NoReturn:
        row = int(np.argmin(finite.all(axis=1)))
        k = int(np.argmin(finite[row]))
        cell = frame[row, k]
        text = "" if cell is None else str(cell).strip()
        fault = f"{shown(text)} is not a finite number" if text else "the value is missing"
        if len(wanted) > 1 and not finite[:, k].any():
            wordy = [self.name(wanted[j]) for j in np.flatnonzero(~finite.any(axis=0)).tolist()]
            advice = f"; there are no numbers in {listed(wordy)}: recode, or leave out with --ignore"
        elif len(wanted) > 1 and not finite[row].any():
            advice = f"; no cell of this row is a number{self.row_advice}"
        elif is_number(text) and {".", ","} & set(text) and "e" not in text.lower():
            advice = " under the decimal mark of the other cells"
        else:
            count = finite.size - np.count_nonzero(finite)
            advice = f" (the first of {count:,} such cells)" if count > 1 else ""
        raise ValueError(f"{self.place(rows[row], wanted[k])}: {fault}{advice}")


class SheetTable(FrameTable):
    """A table laid out for people: it may have a title, row names, blank rows and a row of totals."""

    row_advice = ", and --rows FIRST:LAST chooses the rows"

    def __init__(self, source: str, layout: Layout, options: ReadOptions) -> None:
        super().__init__(source, layout.width, layout.names)
        self.layout, self.options = layout, options
        self.first_row, self.decimal = layout.first_row, options.decimal
        self.not_data = layout.empty | ({layout.row_names} if layout.row_names is not None else set())
        self.notes += layout.notes

    def records(self, numeric: Sequence[int]) -> tuple[pl.DataFrame, np.ndarray]:
        frame, rows = super().records(numeric)
        blank = np.ones(frame.height, bool)
        for column in frame.iter_columns():
            blank &= _is_blank(column)
            if not blank.any():
                break
        else:
            if inner := int(np.count_nonzero(np.trim_zeros(blank))):
                self.notes.append(f"{inner:,} blank row{'s' * (inner > 1)} among the data passed over")
            frame, rows = frame.filter(pl.Series(~blank)), rows[~blank]
        for empty in self.layout.empty:
            if not (blank := _is_blank(frame[str(empty)])).all():
                raise ValueError(
                    f"{self.source}, row {rows[np.argmin(blank)]}: field {empty + 1} has a value, in a column"
                    " that is otherwise empty and has no name"
                )
        if frame.height and numeric and self.options.last_row is None:
            self._refuse_totals(frame.row(-1), rows[-1])
        return frame, rows

    def _refuse_totals(self, cells: Sequence[Any], row: int) -> None:
        for cell in cells:
            if isinstance(cell, str) and cell.strip(" :").casefold() in _SUMMARIES:
                raise ValueError(
                    f"{self.source}, row {row}: {shown(cell)} looks like a summary of the rows above; pass"
                    f" --rows :{row - 1} to leave it out, or --rows :{row} to keep it"
                )


def _is_blank(column: pl.Series) -> np.ndarray:
    if column.dtype == pl.String:
        return (column.str.strip_chars().fill_null("") == "").to_numpy()
    return column.is_null().to_numpy()
