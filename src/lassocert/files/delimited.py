"""CSV and its kin. Polars reads the body: its decimal conversion is correctly rounded, and the fastest."""

import codecs
import contextlib
import csv
import io
import mmap
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import polars as pl

from lassocert.files import numerals
from lassocert.files.frames import SheetTable
from lassocert.files.layout import SAMPLE_ROWS, extent, find_layout, is_number
from lassocert.files.names import shown
from lassocert.files.table import ReadOptions, open_text, require_within_limits

_SEPARATORS = ("\t", ";", "|", ",")
_LONG_LINE, _LONG_LINES_SAMPLED = 1000, 4
_CHARACTERS_SAMPLED = 30_000
_CELLS_SAMPLED = 50
_SEPARATOR_LINE = re.compile(r"sep=(.)\s*")  # Excel's way to declare it.
_QUOTED = re.compile(r'(?<![^\s;|,])"((?:[^"]++|"")*+)"(?![^\s;|,])')
_R_PRINTED_TITLE = re.compile(r"\d+ x \d+ sparse Matrix of class")


class DelimitedTable(SheetTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.options = path, options
        with self._text() as file:
            lines = _head(file, max(options.header_row or 0, options.first_row or 0))
            declared = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
            if declared or (lines and _R_PRINTED_TITLE.match(lines[0])):
                lines[0] = "\n"
            self.separator = options.separator or (declared[1] if declared else _separator(lines))
            if not self.separator.isascii():
                raise ValueError(f"{path}: the separator {self.separator!r} is not an ASCII character")
            # A quoted cell may span lines, so as many rows can reach further into the file.
            sampled = list(islice(self._numbered_rows(chain(lines, file), 1), len(lines)))
            endings = file.newlines
        self._has_bare_returns = "\r" in (endings if type(endings) is tuple else [endings])
        rows, ends = [row for _, row, _ in sampled], [end for *_, end in sampled]
        super().__init__(str(path), find_layout(rows, str(path), options), options)
        require_within_limits(self.source, 0, self.width)
        for number, row in enumerate(rows[: self.first_row - 1], 1):
            for cell in row:
                if "\n" in cell:
                    self._refuse_swallowed_rows(cell, number)
        self._lines_above = (0, *ends)[self.first_row - 1]
        self._is_padded = any(f'{self.separator} "' in line for line in lines[self._lines_above :])
        if self.separator == ";":
            self.doubtful_marks = ",."
        sample = [cell for row in rows[self.first_row - 1 :] for cell in row[:_CELLS_SAMPLED]]
        self._sample = sample if any(mark in "".join(sample) for mark in self.doubtful_marks) else []

    def read(self, numeric: Sequence[int]) -> pl.DataFrame:
        body = self._body()
        frame = None
        mark = self.decimal or (numerals.decimal_mark(pl.Series(self._sample)) if self._sample else None)
        if mark is None and self.separator != ";":
            mark = "."
        # Even when told of decimal commas, Polars would take the thousands in 1.234 for decimals.
        if numeric and (mark == "." or (mark == "," and not self._has_point(body))):
            with contextlib.suppress(pl.exceptions.PolarsError):
                frame = self._parse(body, set(numeric), decimal_comma=mark == ",")
        if frame is None:
            try:
                frame = self._parse(body, set(), decimal_comma=False)
            except pl.exceptions.PolarsError:
                frame = self._parse(self._rewritten(), set(), decimal_comma=False)
        for texts in frame.select(pl.col(pl.String)).iter_columns():
            for row in texts.str.contains("\n", literal=True).arg_true():
                self._refuse_swallowed_rows(texts[row], self.first_row + row)
        last = max(set(range(self.width)) - self.layout.empty)
        if last not in numeric and frame[str(last)].has_nulls():
            self._rewritten()  # Polars pads a short row, which would shift its cells unseen.
        return frame

    def _parse(self, body: Path | bytes, numeric: set[int], decimal_comma: bool) -> pl.DataFrame:
        floats, text = pl.Float64(), pl.String()
        return pl.read_csv(
            body,
            has_header=False,
            schema={str(j): floats if j in numeric else text for j in range(self.width)},
            separator=self.separator,
            skip_lines=self._lines_above if isinstance(body, Path) else 0,
            decimal_comma=decimal_comma,
            glob=False,
        )

    def _body(self) -> Path | bytes:
        """The file itself if Polars can read it as it stands."""
        if self.separator == " " or self._is_padded or self.options.last_row is not None:
            return self._rewritten()
        if self._has_bare_returns or codecs.lookup(self.options.encoding).name != "utf-8":
            with self._text() as file:
                return "".join(islice(file, self._lines_above, None)).encode()
        return self.path.resolve()

    def _rewritten(self) -> bytes:
        """The rows of data as strict CSV. Python's reader is slower, but forgives more and counts rows."""
        output = io.StringIO()
        writer = csv.writer(output, delimiter=self.separator, lineterminator="\n")
        least = max(set(range(self.width)) - self.layout.empty) + 1
        with self._text() as file:
            for number, row, _ in self._numbered_rows(islice(file, self._lines_above, None), self.first_row):
                if any(row) and (len(row) < least or extent(row) > self.width):
                    raise ValueError(
                        f"{self.source}, row {number}: found {len(row)} field{'s' * (len(row) > 1)} and"
                        f" expected {least}; if it is not data, choose the rows with --rows FIRST:LAST"
                    )
                writer.writerow(row[: self.width] + [""] * (self.width - len(row)))
                if number == self.options.last_row:
                    break
        return output.getvalue().encode()

    def _numbered_rows(self, lines: Iterable[str], first: int) -> Iterator[tuple[int, list[str], int]]:
        """Each row's number, its cells and the line on which it ends."""
        number = first - 1
        try:
            for number, (row, end) in enumerate(_rows(lines, self.separator), first):
                yield number, row, end
        except csv.Error as error:
            raise ValueError(f"{self.path}, row {number + 1}: {error}; is a quote open?") from error

    def _refuse_swallowed_rows(self, cell: str, row: int) -> None:
        """A quote that is left open runs on to the next one, and takes the rows between for its text."""
        if cell.count(self.separator) < self.width - 1:
            return
        pieces = cell.replace("\n", self.separator).split(self.separator)
        if sum(is_number(piece.strip(' \r"')) for piece in pieces) >= min(2, self.width - 1):
            raise ValueError(
                f"{self.source}, row {row}: the quoted cell {shown(cell)} runs on over what looks like"
                " another row of data; close its quote, or double a quote that is part of the text"
            )

    def _has_point(self, body: Path | bytes) -> bool:
        if isinstance(body, bytes):
            return b"." in body
        with body.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            start = sum(len(content.readline()) for _ in range(self._lines_above))
            return content.find(b".", start) >= 0

    def _text(self) -> contextlib.AbstractContextManager[TextIO]:
        return open_text(self.path, self.options.encoding)


def _head(file: TextIO, beyond: int) -> list[str]:
    """Of a wide file, a few rows say as much as many."""
    lines, long_lines, size = list(islice(file, beyond)), 0, 0
    for line in islice(file, SAMPLE_ROWS):
        lines.append(line)
        long_lines, size = long_lines + (len(line) > _LONG_LINE), size + len(line)
        if long_lines >= _LONG_LINES_SAMPLED and size > _CHARACTERS_SAMPLED:
            break
    return lines


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row's stripped cells, and the line on which it ends."""
    if separator == " ":
        lines = (re.sub(r"^# ", "#\u00a0", line.replace("\t", " ").strip()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield list(map(str.strip, row)), reader.line_num


def _separator(lines: Sequence[str]) -> str:
    """Of the marks that set numbers apart, the one that cuts the most lines alike. Failing those, spaces."""
    lines = _QUOTED.sub(_stand_in, "".join(lines)).replace('"', "").split("\n")
    tail = [line[:_LONG_LINE] for line in lines if any(map(str.isdigit, line))][-20:]

    def sets_numbers_apart(mark: str) -> bool:
        split = sum(len(row) > 1 and any(map(is_number, row)) for row, _ in _rows(tail, mark))
        return split > 0 and 2 * split >= len(tail)

    def lines_cut_alike(mark: str) -> int:
        return max(Counter(line.count(mark) for line in lines if mark in line).values())

    last_resort = " " if sets_numbers_apart(" ") else _SEPARATORS[0]
    return max(filter(sets_numbers_apart, _SEPARATORS), key=lines_cut_alike, default=last_resort)


def _stand_in(quoted: re.Match[str]) -> str:
    """Marks and line breaks between quotes say nothing of the separator."""
    return "0" if is_number(quoted[1].strip()) else "text"
