"""Turning cells of text into correctly rounded floats, under either decimal mark."""

import polars as pl

_OTHER = {".": ",", ",": "."}
_TRUTHS = {"true": 1.0, "false": 0.0}


def truths_as_floats(cells: pl.Series) -> pl.Series:
    """A column of TRUE and FALSE, as R, pandas and Excel write indicators. Any other comes back as it is."""
    if cells.dtype != pl.String or (cells[0] or "").strip().lower() not in _TRUTHS:
        return cells
    words = cells.str.strip_chars().str.to_lowercase()
    return words.replace_strict(_TRUTHS, default=None) if words.is_in(list(_TRUTHS)).all() else cells


def decimal_mark(cells: pl.Series) -> str | None:
    """The mark that the cells prove: "0,5" and "1.234,5" show a comma, but "1,234" shows nothing."""
    shown = {
        mark: (
            cells.str.contains(rf"^[-+]?[\d{other}\s]*[{mark}]\d+([eE][-+]?\d+)?$")
            & ~cells.str.contains(rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+$")
        ).sum()
        for mark, other in _OTHER.items()
    }
    return max(shown, key=lambda mark: shown[mark]) if any(shown.values()) else None


def could_be_thousands(cells: pl.Series, marks: str) -> pl.Series:
    return cells.str.contains(rf"^[-+]?[1-9]\d{{0,2}}[{marks}]\d{{3}}$").fill_null(False)


def tidied(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.replace_all("\u2212", "-", literal=True)


def as_floats(cells: pl.Series, mark: str) -> pl.Series:
    """Null where a cell is no number. Digits may be grouped in threes, by the other mark or by a space."""
    group = rf"[{_OTHER[mark]}\s]"
    floats = _cast(cells, mark)
    if floats.null_count():
        grouped = cells.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+([{mark}]\d*)?$")
        floats = _cast(cells.str.replace_all(group, "").zip_with(grouped.fill_null(False), cells), mark)
    return floats


def _cast(cells: pl.Series, mark: str) -> pl.Series:
    if mark == ",":
        cells = cells.str.replace_many([",", "."], [".", ","])
    return cells.cast(pl.Float64, strict=False)
